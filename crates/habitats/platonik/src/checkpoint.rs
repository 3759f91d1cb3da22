//! The record of a paused run.

use crewlab_engine::{Recorder, View};
use crewlab_experiment::Experiment;
use crewlab_trace::{Frame, RunResult};
use serde::{Deserialize, Serialize};

use crate::Hash;

/// An experiment, its frames so far, and their hashes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    /// `platonik-checkpoint-v1`.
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
    /// Labels and hashes frames that are already in hand.
    pub fn new(experiment: Experiment, frames: Vec<Frame>) -> Self {
        Self {
            schema: "platonik-checkpoint-v1".to_owned(),
            experiment_hash: Hash::of(&experiment),
            prefix_hash: Hash::of(&frames),
            experiment,
            frames,
        }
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
    /// A copy of all that `recorder` saw of the run that has come to `view`. It depends on the tick
    /// reached, and not on earlier pauses.
    pub fn new(recorder: &Recorder, view: View<'_>) -> Self {
        if view.is_over() {
            return Self::Finished(Box::new(recorder.clone().into_result(view)));
        }
        let experiment = view.experiment().to_experiment();
        Self::Paused(Box::new(Checkpoint::new(experiment, recorder.frames().to_vec())))
    }

    /// The hash that the evidence of this finished run has.
    pub(crate) fn finished_hash(result: &RunResult) -> Hash {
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
}
