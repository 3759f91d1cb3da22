//! The record of a paused run.

use crewlab_experiment::{Experiment, Limits, ValidExperiment};
use crewlab_trace::{Frame, RunResult};
use serde::{Deserialize, Serialize};

use crate::claim::{check_experiment, check_hash, check_label};
use crate::{Claim, Hash, Refusal};

/// An experiment, its frames so far, and their hashes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    /// [`Checkpoint::SCHEMA`].
    pub schema: String,
    /// The hash of `experiment`.
    pub experiment_hash: Hash,
    /// The hash of `frames`.
    pub prefix_hash: Hash,
    /// What is being run.
    pub experiment: Experiment,
    /// Complete frames, from tick 0 to some tick before the last.
    pub frames: Vec<Frame>,
}

impl Checkpoint {
    /// What a checkpoint calls itself.
    pub const SCHEMA: &str = "platonik-checkpoint-v1";

    /// Labels and hashes frames that are already in hand.
    pub fn new(experiment: Experiment, frames: Vec<Frame>) -> Self {
        Self {
            schema: Self::SCHEMA.to_owned(),
            experiment_hash: Hash::of(&experiment),
            prefix_hash: Hash::of(&frames),
            experiment,
            frames,
        }
    }

    /// Makes every check that needs no run. [`Claim::replay`] makes the last, and gives the state
    /// to resume from.
    ///
    /// # Errors
    /// The first check that fails.
    pub fn claim(&self, limits: Limits) -> Result<Claim<'_>, Refusal> {
        self.claim_for(&check_experiment(&self.experiment, self.experiment_hash, limits)?)
    }

    fn claim_for(&self, experiment: &ValidExperiment) -> Result<Claim<'_>, Refusal> {
        check_label("schema", &self.schema, Self::SCHEMA)?;
        check_hash("prefix_hash", self.prefix_hash, &self.frames)?;
        Claim::paused(experiment, &self.frames)
    }
}

/// How far a run has come. Its [`Hash::of`] is a grade's `evidence_hash`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case", deny_unknown_fields)]
pub enum Evidence {
    /// It can go on.
    Paused(Box<Checkpoint>),
    /// Its last tick has run, or its fuel has ended.
    Finished(Box<RunResult>),
}

impl Evidence {
    /// The hash that the evidence of this finished run has.
    pub fn finished_hash(result: &RunResult) -> Hash {
        #[derive(Serialize)]
        struct Finished<'a> {
            kind: &'static str,
            value: &'a RunResult,
        }
        Hash::of(&Finished { kind: "finished", value: result })
    }

    /// The frames so far.
    pub fn frames(&self) -> &[Frame] {
        match self {
            Self::Paused(checkpoint) => &checkpoint.frames,
            Self::Finished(result) => &result.frames,
        }
    }

    /// Makes every check that needs no run, of evidence that is said to be about `experiment`.
    ///
    /// # Errors
    /// The first check that fails.
    pub fn claim(&self, experiment: &ValidExperiment) -> Result<Claim<'_>, Refusal> {
        match self {
            Self::Paused(checkpoint) if checkpoint.experiment != **experiment => {
                Err(Refusal::Differs { path: "experiment".to_owned() })
            }
            Self::Paused(checkpoint) => {
                check_hash("experiment_hash", checkpoint.experiment_hash, experiment)?;
                checkpoint.claim_for(experiment)
            }
            Self::Finished(result) => Claim::finished(experiment, result),
        }
    }
}
