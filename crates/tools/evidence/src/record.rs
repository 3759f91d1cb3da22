//! One statement by one producer. These types are its stored form.

use std::fmt;

use crewlab_model::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Time;

/// The producer that holds the key.
pub(crate) const VERIFIER: &str = "kernel";
/// What the name of every other producer starts with.
pub(crate) const AGENT_PREFIX: &str = "agent:";
/// What starts the claim of a record in which the verifier faults the reporter.
pub(crate) const INTEGRITY_PREFIX: &str = "integrity:";

/// How much a record establishes, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Kind {
    /// It was not settled. This satisfies nothing.
    Unknown,
    /// It does not hold. This satisfies nothing.
    Failed,
    /// Someone saw it hold.
    EmpiricallyValidated,
    /// The verifier worked it out itself, and it holds.
    Attested,
    /// The verifier covered every fault schedule within stated bounds, and it holds in all.
    ProvedWithinModel,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Unknown => "UNKNOWN",
            Self::Failed => "FAILED",
            Self::EmpiricallyValidated => "EMPIRICALLY_VALIDATED",
            Self::Attested => "ATTESTED",
            Self::ProvedWithinModel => "PROVED_WITHIN_MODEL",
        })
    }
}

/// What one producer says of one claim about one artifact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// How much it establishes.
    pub kind: Kind,
    /// What it is about, such as `explore:lossy`.
    pub claim: String,
    /// The digest of the artifact.
    pub subject: String,
    /// How the result was come by.
    pub procedure: String,
    /// The hash of what was run.
    pub inputs_hash: String,
    /// What came of it.
    pub result: Map<String, Value>,
    /// What it takes for granted. A gate can be told that one no longer holds.
    pub assumptions: Vec<String>,
    /// When it was worked out.
    pub derived_at: Time,
    /// `kernel` for the verifier, or `agent:` and a name.
    pub producer: String,
}

/// A reason for a gate to deny.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Objection {
    /// A stable word for it, such as `vacuous_repair`.
    pub code: String,
    /// What was found, for a person.
    pub explanation: String,
}

impl Record {
    /// Whether the claim holds. WORLDLINE attests that a result was reproduced, be it good or bad,
    /// so the result is read as well as the kind, and the worse of the two counts.
    pub fn outcome(&self) -> Outcome {
        let by_kind = match self.kind {
            Kind::Unknown => Outcome::Unknown,
            Kind::Failed => Outcome::Fail,
            _ => Outcome::Pass,
        };
        let by_result = [self.verdict(), self.tests(), self.minimality(), self.transfer()];
        Outcome::worst(by_result.into_iter().flatten().chain([by_kind]))
    }

    /// Whether the holder of the key produced it.
    pub fn is_verifiers(&self) -> bool {
        self.producer == VERIFIER
    }

    /// What its producer says of it for a person, if anything.
    pub fn explanation(&self) -> &str {
        self.result.get("explanation").and_then(Value::as_str).unwrap_or_default()
    }

    /// Whether only the verifier may produce its kind, and did not.
    pub(crate) fn is_overreach(&self) -> bool {
        self.kind >= Kind::Attested && !self.is_verifiers()
    }

    pub(crate) fn objections(&self) -> Vec<Objection> {
        let listed = self.result.get("objections").map(Vec::deserialize);
        listed.and_then(Result::ok).unwrap_or_default()
    }

    fn verdict(&self) -> Option<Outcome> {
        match self.result.get("result")?.as_str()?.to_ascii_uppercase().as_str() {
            "FAIL" => Some(Outcome::Fail),
            "UNKNOWN" => Some(Outcome::Unknown),
            _ => None,
        }
    }

    fn tests(&self) -> Option<Outcome> {
        let count = |key| self.result.get(key).and_then(Value::as_u64);
        if count("failures").max(count("errors")) > Some(0) {
            return Some(Outcome::Fail);
        }
        (count("tests") == Some(0) || count("passed") == Some(0)).then_some(Outcome::Unknown)
    }

    fn minimality(&self) -> Option<Outcome> {
        self.result.get("one_minimal_verified")?.as_bool().map(Outcome::of)
    }

    fn transfer(&self) -> Option<Outcome> {
        let reproduced = |challenge: &Value| challenge["reproduced"] == true;
        let controls = self.result.get("controls")?.as_array()?;
        let primary = self.result.get("primary")?;
        Some(Outcome::of(reproduced(primary) && !controls.iter().any(reproduced)))
    }
}
