//! The record of a finished run.

use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::{
    Experiment, Limits, Tick, ValidExperiment, canonical_bytes, check_version,
};
use crewlab_source::{Diagnostic, Source};
use crewlab_trace::{RunResult, protocol};
use serde::{Deserialize, Serialize};

use crate::error::within_experiment;
use crate::{Claim, Hash, Refusal};

/// An experiment, its whole result, and their hashes. One that was read says nothing until it is
/// [verified](Self::verify).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    /// [`Receipt::SCHEMA`].
    pub schema: String,
    /// The same as the result's.
    pub protocol: String,
    /// The hash of `experiment`.
    pub experiment_hash: Hash,
    /// The hash of `result`.
    pub result_hash: Hash,
    /// What was run.
    pub experiment: Experiment,
    /// What came of it.
    pub result: RunResult,
}

/// What Platonik prints of a receipt that verifies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// `platonik-verification-v1`.
    pub schema: &'static str,
    /// Always true.
    pub verified: bool,
    /// Whether the run served its beacons.
    pub passed: bool,
    /// The receipt's.
    pub protocol: String,
    /// The receipt's.
    pub experiment_hash: Hash,
    /// The receipt's.
    pub result_hash: Hash,
    /// The result's.
    pub ticks_completed: Tick,
    /// The sum of the result's costs.
    pub work: u64,
}

impl Receipt {
    /// What a receipt calls itself.
    pub const SCHEMA: &str = "platonik-receipt-v1";

    /// Runs `experiment` once, and records it.
    pub fn issue(experiment: &ValidExperiment) -> Self {
        Self::new(experiment.to_experiment(), Engine::new(experiment).record(&Schedule::NONE))
    }

    /// Labels and hashes a result that is already in hand.
    pub fn new(experiment: Experiment, result: RunResult) -> Self {
        Self {
            schema: Self::SCHEMA.to_owned(),
            protocol: result.protocol.clone(),
            experiment_hash: Hash::of(&experiment),
            result_hash: Hash::of(&result),
            experiment,
            result,
        }
    }

    /// Reads a receipt in any layout.
    ///
    /// # Errors
    /// `invalid_json`, or `unsupported_version` for a later version of the habitat format.
    pub fn from_json(source: &Source) -> Result<Self, Diagnostic> {
        source.json().map_err(|misread| unsupported_version(source).unwrap_or(misread))
    }

    /// The file that Platonik would write: canonical JSON and a newline.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = canonical_bytes(self);
        bytes.push(b'\n');
        bytes
    }

    /// Checks it in full, with one fresh run. A true record of a run that failed verifies.
    ///
    /// # Errors
    /// The first check that fails.
    pub fn verify(&self, limits: Limits) -> Result<Verification, Refusal> {
        self.claim(limits)?.replay(&mut ())?;
        Ok(self.verification())
    }

    /// What to print of it, once its [`claim`](Self::claim) has been replayed.
    pub fn verification(&self) -> Verification {
        Verification {
            schema: "platonik-verification-v1",
            verified: true,
            passed: self.result.outcome.passed,
            protocol: self.protocol.clone(),
            experiment_hash: self.experiment_hash,
            result_hash: self.result_hash,
            ticks_completed: self.result.ticks_completed,
            work: self.result.costs.work(),
        }
    }

    /// The checks of [`verify`](Self::verify) that need no run, for a caller that wants to observe
    /// the replay.
    ///
    /// # Errors
    /// The first check that fails.
    pub fn claim(&self, limits: Limits) -> Result<Claim<'_>, Refusal> {
        check_label("schema", &self.schema, Self::SCHEMA)?;
        let experiment = self.experiment.clone().validate(limits).map_err(Refusal::Experiment)?;
        check_hash("experiment_hash", self.experiment_hash, &self.experiment)?;
        check_label("protocol", &self.protocol, &protocol(experiment.version))?;
        check_hash("result_hash", self.result_hash, &self.result)?;
        Claim::new(&experiment, &self.result)
    }
}

fn check_label(key: &'static str, found: &str, expected: &str) -> Result<(), Refusal> {
    if found == expected {
        Ok(())
    } else {
        Err(Refusal::Label { key, expected: expected.to_owned() })
    }
}

fn check_hash(key: &'static str, found: Hash, covered: &impl Serialize) -> Result<(), Refusal> {
    if found == Hash::of(covered) { Ok(()) } else { Err(Refusal::Hash { key }) }
}

fn unsupported_version(source: &Source) -> Option<Diagnostic> {
    #[derive(Deserialize)]
    struct Head {
        experiment: Versioned,
    }
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let refusal = check_version(source.json::<Head>().ok()?.experiment.version).err()?;
    Some(source.locate_json(within_experiment(&refusal)))
}
