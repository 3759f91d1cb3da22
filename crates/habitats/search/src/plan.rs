//! All that decides a search's course, beside its task.

use std::str::FromStr;

use crewlab_explore::MaxFaults;
use crewlab_habitat::Bounds;
use crewlab_source::{Diagnostic, suggest};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// How to search. Start from [`Plan::default`] and set what you need.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Plan {
    /// Decides every random choice.
    pub seed: u64,
    /// How many populations search apart from each other. A shard takes whole islands.
    pub islands: u32,
    /// How the cases are varied; by default, in every way but [`Variation::Sparks`].
    pub vary: Vec<Variation>,
    /// The faults that the crew must be proved to survive in every case. Each smaller number of
    /// faults is searched too, which gives the price of each one.
    pub tolerance: Option<Bounds>,
}

/// A way to change a case, so that a crew cannot lean on an accident of it. A changed case counts
/// only if the starting programs win it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Variation {
    /// Cells act in other orders.
    Seeds,
    /// Links are up to three ticks slower, and some that are off are on.
    Links,
    /// The map is turned by quarters.
    Turns,
    /// One message, drawn at random, is dropped, delayed or duplicated.
    Faults,
    /// Some sparks have the other bit, so a crew that computes meets other data.
    Sparks,
}

impl Variation {
    /// Every one.
    pub const ALL: &[Self] = &[Self::Seeds, Self::Links, Self::Turns, Self::Faults, Self::Sparks];

    /// What the command line calls it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Seeds => "seeds",
            Self::Links => "links",
            Self::Turns => "turns",
            Self::Faults => "faults",
            Self::Sparks => "sparks",
        }
    }
}

impl FromStr for Variation {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|known| known.word().eq_ignore_ascii_case(word.trim()));
        found.copied().ok_or_else(|| suggest(word, Self::ALL.iter().map(|known| known.word())))
    }
}

impl Default for Plan {
    fn default() -> Self {
        let vary = vec![Variation::Seeds, Variation::Links, Variation::Turns, Variation::Faults];
        Self { seed: 0, islands: 1, vary, tolerance: None }
    }
}

impl Plan {
    /// The limit on [`islands`](Self::islands).
    pub const ISLANDS_MAX: u32 = 1024;

    /// The greatest number of faults in a [`tolerance`](Self::tolerance), short of `any`.
    pub const FAULTS_MAX: u32 = 8;

    /// This plan with its lists in order, so that equal plans are equal.
    pub(crate) fn checked(mut self) -> Result<Self, Diagnostic> {
        let refuse =
            |message, hint| Err(Diagnostic::error("invalid_plan", message).with_hint(hint));
        if !(1..=Self::ISLANDS_MAX).contains(&self.islands) {
            let hint = format!("use 1 to {}", Self::ISLANDS_MAX);
            return refuse(format!("a search cannot have {} islands", self.islands), hint);
        }
        if let Some(bounds) = &mut self.tolerance {
            if let MaxFaults::UpTo(faults) = bounds.max_faults
                && faults > Self::FAULTS_MAX
            {
                let hint = format!("use at most {}, or `any`", Self::FAULTS_MAX);
                return refuse(format!("a tolerance of {faults} faults is too many"), hint);
            }
            tidy(&mut bounds.kinds);
            tidy(&mut bounds.links);
            tidy(&mut bounds.cells);
        }
        tidy(&mut self.vary);
        Ok(self)
    }

    /// The most faults of each tier, weakest first.
    pub(crate) fn tiers(&self) -> Vec<MaxFaults> {
        match self.tolerance.as_ref().map_or(0.into(), |bounds| bounds.max_faults) {
            MaxFaults::UpTo(most) => (0..=most).map(MaxFaults::UpTo).collect(),
            MaxFaults::Any => vec![0.into(), MaxFaults::Any],
        }
    }

    /// What a crew of the tier with `max_faults` must be proved against, if anything.
    pub(crate) fn bounds(&self, max_faults: MaxFaults) -> Option<Bounds> {
        let mut bounds = self.tolerance.clone().filter(|_| max_faults != 0.into())?;
        bounds.max_faults = max_faults;
        Some(bounds)
    }

    pub(crate) fn in_words(&self, max_faults: MaxFaults) -> String {
        let Some(bounds) = self.bounds(max_faults) else { return "no faults".to_owned() };
        let kinds = bounds.kinds.iter().join(", ");
        match max_faults {
            MaxFaults::UpTo(most) => format!("any {most} of {kinds}"),
            MaxFaults::Any => format!("any number of {kinds}"),
        }
    }
}

fn tidy<T: Ord>(list: &mut Vec<T>) {
    list.sort();
    list.dedup();
}
