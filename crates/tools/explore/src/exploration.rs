//! What a search found. These types are also its JSON form.

use std::fmt;

use crewlab_model::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Count, Counterexample, MaxFaults, Space, Stop, Unsettled};

/// The result of a search over schedules of faults `F`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exploration<F> {
    /// Broken, proved or undecided.
    pub result: Conclusion,
    /// What a stored search said, if today's rules give another result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Conclusion>,
    /// How it searched.
    pub method: Method,
    /// What it was asked to cover.
    pub space: Space,
    /// Every schedule of up to this many faults was covered; `None` if not even the one with none.
    pub covered: Option<MaxFaults>,
    /// Why it ended early, if it did.
    pub stopped: Option<Stop>,
    /// What kept growing, in a search that ended early, and how to bound it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// Why a space in which nothing fails is still not proved.
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub unsettled: Vec<Unsettled<F>>,
    /// Whether all decisions were made inside the process. If not, nothing can be proved.
    pub self_contained: bool,
    /// The distinct states of the deepest pass that finished, in a search that merges them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub states: Option<u64>,
    /// The schedules tried one by one, rejected ones included, in a search that runs them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    /// The schedules whose outcome is known, the one with no faults included.
    pub schedules: Count,
    /// Those of them that fail a verdict.
    pub failing: Count,
    /// How each verdict fared.
    pub verdicts: Vec<VerdictTally>,
    /// Failures that differ in cause, fewest faults first.
    pub counterexamples: Vec<Counterexample<F>>,
    /// The parts of the model that no run used, such as rules that never fired. A caller that knows
    /// the model fills this in.
    #[serde(default)]
    pub unused: Vec<String>,
    /// The most faults of each kind that the model always survives. A caller that knows the kinds
    /// fills this in, from [`tolerance_of`](Self::tolerance_of).
    #[serde(default)]
    pub tolerance: Vec<Tolerance>,
}

/// What a search settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Conclusion {
    /// A schedule fails a verdict, and an ordinary run has confirmed it.
    Broken,
    /// The whole space was covered, and no schedule in it fails a verdict or leaves one unsettled.
    Proved,
    /// No failure was found, but one may exist.
    Undecided,
}

/// How a search went about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Every schedule at once, merging equal states.
    Merged,
    /// Every schedule, one run each.
    Enumerated,
    /// Every state that a run can reach, in a model whose runs have no end and cannot be counted.
    Reached,
    /// Uniform draws.
    Random,
    /// Draws that follow up on what each fault stirs.
    Guided,
}

/// One verdict over all the schedules covered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VerdictTally {
    /// The verdict.
    pub id: String,
    /// `Fail` if a schedule fails it. `Pass` if every schedule in the whole space passes it, or for
    /// a [`sometimes`](Self::sometimes) verdict at least one. Otherwise `Unknown`.
    pub result: Outcome,
    /// The schedules that pass it.
    pub passing: Count,
    /// The schedules that fail it.
    pub failing: Count,
    /// The schedules that leave it unknown: vacuous, unmet or unfinished.
    pub unknown: Count,
    /// Whether it asks only that some schedule pass it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sometimes: bool,
}

impl VerdictTally {
    /// One that has counted nothing yet.
    pub(crate) fn new(id: String) -> Self {
        let [passing, failing, unknown] = Default::default();
        Self { id, result: Outcome::Unknown, passing, failing, unknown, sometimes: false }
    }

    /// Whether the schedules that leave it unknown stand in the way of a proof.
    pub fn is_unsettled(&self) -> bool {
        !self.unknown.is_zero() && (!self.sometimes || self.passing.is_zero())
    }
}

/// What one fault does on its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SingleFault<F> {
    /// The fault.
    pub fault: F,
    /// The verdicts that it fails.
    pub fails: Vec<String>,
    /// The verdicts that it leaves unsettled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsettled: Vec<String>,
}

/// How many faults of one kind a model always survives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tolerance {
    /// The kind of fault.
    pub kind: String,
    /// The most that it is proved to survive; `None` if it is not proved even without faults.
    pub survives: Option<MaxFaults>,
    /// Whether that is the limit: one more can break it, or it survives any number.
    pub exact: bool,
}

impl<F> Exploration<F> {
    /// A search of `verdicts` that has covered nothing yet. Fill it in, and then
    /// [`conclude`](Self::conclude).
    pub fn new(
        method: Method,
        max_faults: MaxFaults,
        verdicts: impl IntoIterator<Item = String>,
    ) -> Self {
        Self {
            result: Conclusion::Undecided,
            recorded: None,
            method,
            space: Space::new(max_faults),
            covered: None,
            stopped: None,
            advice: None,
            self_contained: true,
            states: None,
            runs: None,
            schedules: Count::default(),
            failing: Count::default(),
            verdicts: verdicts.into_iter().map(VerdictTally::new).collect(),
            counterexamples: Vec::new(),
            unsettled: Vec::new(),
            unused: Vec::new(),
            tolerance: Vec::new(),
        }
    }

    /// `Fail` if broken, `Pass` if proved, and otherwise `Unknown`.
    pub fn outcome(&self) -> Outcome {
        match self.result {
            Conclusion::Broken => Outcome::Fail,
            Conclusion::Proved => Outcome::Pass,
            Conclusion::Undecided => Outcome::Unknown,
        }
    }

    /// Whether it went through all of its space, and that was no mere shard.
    pub fn is_covered(&self) -> bool {
        self.covered >= Some(self.space.max_faults) && self.space.shard.is_none()
    }

    /// The verdicts that every run left unknown, such as a `sometimes` promise that none met.
    pub fn unmet(&self) -> impl Iterator<Item = &str> {
        let unmet = |tally: &&VerdictTally| {
            tally.passing.is_zero() && tally.failing.is_zero() && !tally.unknown.is_zero()
        };
        self.verdicts.iter().filter(unmet).map(|tally| tally.id.as_str())
    }

    /// What this search shows of the tolerance, if all its faults were of one `kind`.
    pub fn tolerance_of(&self, kind: impl Into<String>) -> Tolerance {
        let proved = self.covered.filter(|_| self.self_contained && self.space.shard.is_none());
        // It survives only as many faults as leave every verdict settled.
        let open = self.verdicts.iter().filter(|tally| tally.is_unsettled() && !tally.sometimes);
        let settled = open.map(|tally| {
            let shown = self.unsettled.iter().filter(|it| it.verdict.as_ref() == Some(&tally.id));
            MaxFaults::below(shown.filter_map(Unsettled::faults).min()? as u32)
        });
        let proved = settled.fold(proved, Ord::min);
        let (survives, exact) = match self.counterexamples.first() {
            None if !self.failing.is_zero() => (None, false),
            None => (proved, proved == Some(MaxFaults::Any)),
            Some(least) => {
                let below = MaxFaults::below(least.faults() as u32);
                (below.min(proved), below <= proved)
            }
        };
        Tolerance { kind: kind.into(), survives, exact }
    }

    /// Gives each schedule that it shows a story, of one `sentence` for each fault.
    pub fn narrate(&mut self, sentence: impl Fn(&F) -> String) {
        for found in &mut self.counterexamples {
            found.story = found.schedule.iter().map(&sentence).collect();
        }
        for open in &mut self.unsettled {
            open.story = open.schedule.iter().flatten().map(&sentence).collect();
        }
    }

    /// The same result with each fault as JSON.
    pub fn into_json(self) -> Exploration<Value>
    where
        F: Serialize,
    {
        serde_json::from_value(json!(self)).expect("a result reads back from its JSON form")
    }

    /// Draws the conclusions of a stored search anew, and keeps the result that it
    /// [`recorded`](Self::recorded) if that was another.
    #[must_use]
    pub fn reconsider(self) -> Self {
        let recorded = self.recorded.unwrap_or(self.result);
        let today = self.conclude();
        Self { recorded: (recorded != today.result).then_some(recorded), ..today }
    }

    /// Draws the conclusions from the counts. This is the only place that says `Proved`.
    #[must_use]
    pub fn conclude(mut self) -> Self {
        let whole = self.is_covered() && self.self_contained;
        for tally in &mut self.verdicts {
            let is_about = |verdict: &String| *verdict == tally.id;
            let is_open = tally.is_unsettled()
                || self.unsettled.iter().any(|open| open.verdict.as_ref().is_none_or(is_about));
            // Runs without end are not counted, so only a counterexample speaks against them.
            let is_met = !tally.passing.is_zero() || self.method == Method::Reached;
            let is_shown = self.counterexamples.iter().any(|found| is_about(&found.verdict));
            tally.result = if !tally.failing.is_zero() || is_shown {
                Outcome::Fail
            } else if whole && is_met && !is_open {
                Outcome::Pass
            } else {
                Outcome::Unknown
            };
        }
        self.counterexamples
            .sort_by(|one, other| (one.faults(), &one.cause).cmp(&(other.faults(), &other.cause)));
        let is_settled =
            self.unsettled.is_empty() && !self.verdicts.iter().any(VerdictTally::is_unsettled);
        self.result = if !self.counterexamples.is_empty() {
            Conclusion::Broken
        } else if whole && self.failing.is_zero() && is_settled {
            Conclusion::Proved
        } else {
            Conclusion::Undecided
        };
        self
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Broken => "broken",
            Self::Proved => "proved",
            Self::Undecided => "undecided",
        })
    }
}

impl Tolerance {
    /// A tolerance with these fields.
    pub fn new(kind: impl Into<String>, survives: Option<MaxFaults>, exact: bool) -> Self {
        Self { kind: kind.into(), survives, exact }
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.survives, self.exact) {
            (Some(most), true) => most.fmt(f),
            (Some(most), false) => f.pad(&format!("at least {most}")),
            (None, true) => f.pad("fails with no fault"),
            (None, false) => f.pad("unknown"),
        }
    }
}
