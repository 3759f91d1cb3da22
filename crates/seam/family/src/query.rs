//! What a user asks a search to cover, in words that fit any model.

use std::str::FromStr;

use crewlab_explore::{Explorer, Limits, MaxFaults, Model, Sampling, Shard};
use crewlab_source::suggest;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, Kind, Result, Scope};

/// How many schedules a sampling search draws unless told.
const DRAWS_DEFAULT: u64 = 10_000;

/// The space to search, and how. Start from [`Query::default`] and set what you need: whatever is
/// left empty takes the model's own default. Each field is the `explore` flag of the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Query {
    /// The kinds of fault to try, or `all`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<String>,
    /// The most faults in one schedule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_faults: Option<MaxFaults>,
    /// The greatest delay: ticks, or a scenario's duration such as `60s`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_delay: Option<String>,
    /// The last tick at which a fault may strike.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reliable_after: Option<u32>,
    /// The value of each of the family's own flags that was given, by its name with underscores.
    #[serde(flatten)]
    pub bounds: Map<String, Value>,
    /// The verdicts to break or prove.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<String>,
    /// Cover the whole space even after a failure.
    pub all: bool,
    /// Work harder on the tolerance, and give it for a broken model too.
    pub tolerance: bool,
    /// The most counterexamples to keep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexamples: Option<usize>,
    /// Whether to cover the space or draw from it.
    pub strategy: Strategy,
    /// The seed of the draws.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The most schedules to draw or run; in a search that merges states, the most steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<u64>,
    /// The part of the space to search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// Whether a search covers its space or draws from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// Every schedule. Only this can prove.
    #[default]
    Exhaustive,
    /// Seeded draws that favour the likelier faults.
    Guided,
    /// Seeded, even draws.
    Random,
}

impl FromStr for Strategy {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match word.to_lowercase().as_str() {
            "exhaustive" => Ok(Self::Exhaustive),
            "guided" => Ok(Self::Guided),
            "random" => Ok(Self::Random),
            _ => Err("choose exhaustive, guided or random".into()),
        }
    }
}

impl Query {
    /// The keys of its JSON that are not a family's own.
    pub const KEYS: [&str; 12] = [
        "kinds",
        "max_faults",
        "max_delay",
        "reliable_after",
        "verdicts",
        "all",
        "tolerance",
        "counterexamples",
        "strategy",
        "seed",
        "budget",
        "shard",
    ];

    /// A bound that would be ignored is refused, since the result would speak of another space.
    pub(crate) fn check_for(&self, kind: Kind) -> Result<()> {
        let shared = [
            ("kinds", !self.kinds.is_empty()),
            ("max-delay", self.max_delay.is_some()),
            ("reliable-after", self.reliable_after.is_some()),
            ("tolerance", self.tolerance),
        ];
        let shared =
            shared.into_iter().filter(|(name, given)| *given && !kind.bounds.contains(name));
        let is_known = |name: &String| kind.flag(name).is_some_and(|it| it.scope == Scope::Search);
        let own = self.bounds.keys().map(|key| key.replace('_', "-")).filter(|it| !is_known(it));
        if let Some(name) = own.chain(shared.map(|(name, _)| name.to_owned())).next() {
            let flag = format!("--{name}");
            let message = format!("{flag} does not apply to a {kind}");
            return Err(Error::usage(message, format!("leave out {flag}")));
        }
        if self.seed.is_some() && self.strategy == Strategy::Exhaustive {
            return Err(Error::usage(
                "--seed is for guided and random draws, and this search is exhaustive",
                "leave out --seed, or add --strategy guided or --strategy random",
            ));
        }
        Ok(())
    }

    /// The value of the family's own flag `name`: a `bool`, a number, a `String` or a `Vec<String>`.
    /// Ask for an `Option` to tell whether it was given.
    ///
    /// # Errors
    /// `usage`, if it is not a `T`.
    pub fn bound<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let Some(value) = self.bounds.get(&name.replace('-', "_")) else { return Ok(T::default()) };
        T::deserialize(value).map_err(|_| {
            Error::usage(
                format!("--{name} cannot be {value}"),
                "`crewlab explore --help` says what can",
            )
        })
    }

    /// Sets on `explorer` all that is the same for every model. It keeps its own bound on the number
    /// of faults unless one is given.
    pub fn apply<'a, M: Model>(
        &self,
        mut explorer: Explorer<'a, M>,
        limits: &Limits,
    ) -> Explorer<'a, M> {
        if let Some(most) = self.max_faults {
            explorer = explorer.max_faults(most);
        }
        if let Some(most) = self.counterexamples {
            explorer = explorer.counterexamples(most);
        }
        let limits = match (self.strategy, self.budget) {
            (Strategy::Exhaustive, Some(budget)) => limits.clone().steps(budget),
            _ => limits.clone(),
        };
        explorer.all(self.all).verdicts(self.verdicts.clone()).shard(self.shard).limits(limits)
    }

    /// The draws asked for, unless the search is exhaustive.
    pub fn sampling(&self) -> Option<Sampling> {
        let (seed, draws) = (self.seed.unwrap_or(0), self.budget.unwrap_or(DRAWS_DEFAULT));
        match self.strategy {
            Strategy::Exhaustive => None,
            Strategy::Guided => Some(Sampling::guided(seed, draws)),
            Strategy::Random => Some(Sampling::random(seed, draws)),
        }
    }

    /// The kinds asked for, in the order of `known`; `None` if the default is wanted.
    ///
    /// # Errors
    /// `usage`, for a kind that is not known.
    pub fn kinds_among<K: Copy>(&self, known: &[(&str, K)]) -> Result<Option<Vec<K>>> {
        let words: Vec<String> = self.kinds.iter().map(|word| word.trim().to_lowercase()).collect();
        let names = || known.iter().map(|(name, _)| *name);
        if let Some(word) =
            words.iter().find(|word| *word != "all" && !names().any(|name| name == *word))
        {
            let hint = suggest(word, names().chain(["all"]));
            return Err(Error::usage(
                format!("there is no kind of fault called `{word}` here"),
                hint,
            ));
        }
        let wanted =
            known.iter().filter(|(name, _)| words.iter().any(|word| word == name || word == "all"));
        Ok((!words.is_empty()).then(|| wanted.map(|(_, kind)| *kind).collect()))
    }

    /// The greatest delay, for a model that counts in ticks.
    ///
    /// # Errors
    /// `usage`, unless it is 1 or more.
    pub fn max_delay_ticks(&self) -> Result<Option<u32>> {
        let parse = |text: &String| {
            text.trim().parse().ok().filter(|ticks| *ticks > 0).ok_or_else(|| {
                Error::usage(
                    format!("--max-delay `{text}` is not a number of ticks"),
                    "write 1 or more",
                )
            })
        };
        self.max_delay.as_ref().map(parse).transpose()
    }
}
