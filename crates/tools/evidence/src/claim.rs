//! A result that has been worked out, before anyone has put a name to it.

use std::collections::BTreeMap;

use crewlab_model::Outcome;
use crewlab_source::canonical;
use serde_json::{Map, Value, json};

use crate::record::VERIFIER;
use crate::{Artifact, Kind, Objection, Record, Time};

/// A result. The reporter and the verifier each make one, and the two must agree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claim {
    /// What it is about, such as `explore:lossy`.
    pub name: String,
    /// Whether it holds.
    pub outcome: Outcome,
    /// The kind that it earns when the verifier finds that it holds.
    pub strength: Kind,
    /// What happened, for a person. Wording is never compared.
    pub explanation: String,
    /// Why it does not hold, where that is more than a failed verdict.
    pub objections: Vec<Objection>,
    /// The digest of each thing that was run, by its role.
    pub inputs: BTreeMap<String, String>,
    /// The rest of the result, which must come out the same for everyone.
    pub facts: Map<String, Value>,
    /// What it takes for granted.
    pub assumptions: Vec<String>,
}

impl Claim {
    /// A claim with no inputs or facts yet, worth [`Kind::Attested`].
    pub fn new(name: impl Into<String>, outcome: Outcome) -> Self {
        Self {
            name: name.into(),
            outcome,
            strength: Kind::Attested,
            explanation: String::new(),
            objections: Vec::new(),
            inputs: BTreeMap::new(),
            facts: Map::new(),
            assumptions: Vec::new(),
        }
    }

    /// Adds an objection, which makes the claim at best `outcome`.
    pub fn object(&mut self, outcome: Outcome, code: &str, explanation: impl Into<String>) {
        self.outcome = self.outcome.max(outcome);
        self.objections.push(Objection { code: code.to_owned(), explanation: explanation.into() });
    }

    /// Adds a fact.
    pub fn note(&mut self, key: &str, value: impl Into<Value>) {
        self.facts.insert(key.to_owned(), value.into());
    }

    /// The claim in the name of `producer`. Anyone but the verifier has at most seen it hold.
    pub(crate) fn record(&self, producer: &str, artifact: &Artifact, now: Time) -> Record {
        let (procedure, strength) = match producer {
            VERIFIER => ("kernel.recompute", self.strength),
            _ => ("crewlab.report", self.strength.min(Kind::EmpiricallyValidated)),
        };
        let (kind, word) = match self.outcome {
            Outcome::Pass => (strength, "PASS"),
            Outcome::Fail => (Kind::Failed, "FAIL"),
            Outcome::Unknown => (Kind::Unknown, "UNKNOWN"),
        };
        let mut result = self.facts.clone();
        result.insert("result".into(), word.into());
        result.insert("explanation".into(), self.explanation.clone().into());
        if !self.objections.is_empty() {
            result.insert("objections".into(), json!(self.objections));
        }
        if !self.inputs.is_empty() {
            result.insert("inputs".into(), json!(self.inputs));
        }
        Record {
            kind,
            claim: self.name.clone(),
            subject: artifact.digest().to_owned(),
            procedure: procedure.to_owned(),
            inputs_hash: canonical::hash(&json!([self.facts.get("check"), self.inputs])),
            result,
            assumptions: self.assumptions.clone(),
            derived_at: now,
            producer: producer.to_owned(),
        }
    }
}
