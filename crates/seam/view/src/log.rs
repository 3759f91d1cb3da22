//! The replay of a model that has no picture of its own.

use crewlab_model::{Moment, TimeUnit};
use crewlab_source::{Diagnostic, grouped};
use serde::Serialize;

use crate::script::LOG_SCRIPT;
use crate::{Replay, ReplayData, SAMPLES_MAX, Script, Span};

const MOMENTS_MAX: u64 = 100_000;

#[derive(Serialize)]
struct Log {
    first: u64,
    last: u64,
    log: Vec<Moment>,
}

impl ReplayData for Log {
    const SCRIPT: Script = LOG_SCRIPT;
}

impl Replay {
    /// A run as the list of its `moments`, which come in order of time.
    ///
    /// # Errors
    /// When the run has none of `span`, or a page cannot hold it.
    pub fn of_moments(
        moments: impl Iterator<Item = Moment>,
        unit: TimeUnit,
        faults: Vec<String>,
        span: Span,
    ) -> Result<Self, Diagnostic> {
        let (mut log, mut end) = (Vec::new(), 0);
        for moment in moments {
            end = moment.at;
            if end > span.last {
                break;
            }
            log.extend(span.contains(end).then_some(moment));
            if log.len() as u64 > MOMENTS_MAX {
                let message = format!("a page holds at most {} events", grouped(MOMENTS_MAX));
                return Err(span.too_large(message, (end - span.first) / 2));
            }
        }
        let Span { first, last } = span.until(end)?;
        let samples = log.len() as u64 * (SAMPLES_MAX / MOMENTS_MAX);
        Ok(Self::new(Log { first, last, log }, unit, faults, samples))
    }
}
