//! The one verdict type.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of one check. The order is from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The check held.
    Pass,
    /// The run does not settle it: it is unfinished, vacuous, or lacks the data.
    Unknown,
    /// The check is broken.
    Fail,
}

impl Outcome {
    /// `Pass` if `held`, else `Fail`.
    pub fn of(held: bool) -> Self {
        if held { Self::Pass } else { Self::Fail }
    }

    /// The worst of `outcomes`; `Pass` when there are none.
    pub fn worst(outcomes: impl IntoIterator<Item = Self>) -> Self {
        outcomes.into_iter().max().unwrap_or(Self::Pass)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Unknown => "unknown",
            Self::Fail => "fail",
        })
    }
}

/// One named check of one run, with the reason for its result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// A stable name, such as `custody`.
    pub id: String,
    /// Whether it held.
    pub result: Outcome,
    /// What happened, where and when, for a person. The wording may change between releases.
    pub explanation: String,
    /// The instant that settled it, in the model's unit of time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    /// If the run ended with something still owed, the instant at which that falls due.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<u64>,
    /// The names of the cells, events or agreements that show it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub witness: Vec<String>,
}

impl Verdict {
    /// A verdict with no witness yet.
    pub fn new(id: impl Into<String>, result: Outcome, explanation: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            result,
            explanation: explanation.into(),
            at: None,
            due: None,
            witness: Vec::new(),
        }
    }

    /// A check that held.
    pub fn pass(id: impl Into<String>, explanation: impl Into<String>) -> Self {
        Self::new(id, Outcome::Pass, explanation)
    }

    /// A check that is broken.
    pub fn fail(id: impl Into<String>, explanation: impl Into<String>) -> Self {
        Self::new(id, Outcome::Fail, explanation)
    }

    /// A check that the run does not settle.
    pub fn unknown(id: impl Into<String>, explanation: impl Into<String>) -> Self {
        Self::new(id, Outcome::Unknown, explanation)
    }

    /// Names the instant that settled it.
    #[must_use]
    pub fn at(mut self, instant: u64) -> Self {
        self.at = Some(instant);
        self
    }

    /// Names what shows it.
    #[must_use]
    pub fn witnessed_by<W: Into<String>>(mut self, witness: impl IntoIterator<Item = W>) -> Self {
        self.witness.extend(witness.into_iter().map(Into::into));
        self
    }
}
