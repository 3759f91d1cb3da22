//! A run that may not be over.

use std::sync::Arc;

use crewlab_model::Report;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{Case, Run, Schedule, Subject};

/// A run as far as it has come. Its JSON is that of a [`Run`] or, with a pause, has `model`, `passed`,
/// `verdicts` and `paused_at`.
#[derive(Debug)]
pub struct RunSoFar {
    /// The model. Its timeline ends at the pause.
    pub subject: Arc<dyn Subject>,
    /// The faults.
    pub schedule: Schedule,
    /// What they have given.
    pub progress: Progress,
}

/// Whether a run is over.
#[derive(Debug)]
pub enum Progress {
    /// It is.
    Over(Box<Run>),
    /// It waits in a save, and so has no receipt.
    Paused {
        /// The instant reached.
        at: u64,
        /// The verdicts and costs up to then.
        report: Report,
    },
}

impl RunSoFar {
    /// The verdicts and costs so far.
    pub fn report(&self) -> &Report {
        match &self.progress {
            Progress::Over(run) => &run.report,
            Progress::Paused { report, .. } => report,
        }
    }
}

impl From<Case> for RunSoFar {
    fn from(Case { subject, schedule, run }: Case) -> Self {
        Self { subject, schedule, progress: Progress::Over(Box::new(run)) }
    }
}

impl Serialize for RunSoFar {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.progress {
            Progress::Over(run) => run.serialize(serializer),
            Progress::Paused { at, report } => {
                let (model, verdicts) = (self.subject.kind().name, &report.verdicts);
                json!({"model": model, "passed": false, "verdicts": verdicts, "paused_at": at})
                    .serialize(serializer)
            }
        }
    }
}
