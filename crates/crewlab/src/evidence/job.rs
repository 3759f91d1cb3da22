//! One check being worked out, within its time.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crewlab_evidence::{Check, Claim};
use crewlab_explore::{Limits, Stop};
use crewlab_model::Outcome;
use crewlab_source::Diagnostic;

use super::stage::Stage;
use crate::Result;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(super) struct Job {
    pub(super) check: Check,
    pub(super) stage: Arc<Stage>,
    /// With the check's own deadline.
    pub(super) limits: Limits,
}

impl Job {
    pub(super) fn start(check: &Check, stage: &Arc<Stage>, limits: &Limits) -> Self {
        let limits = limits.clone().time(check.time_limit());
        Self { check: check.clone(), stage: stage.clone(), limits }
    }

    /// What `work` gives, unless it is late. A small artifact can ask for days of work that nothing
    /// can interrupt, so late work is left to its thread, and ends with the process.
    pub(super) fn in_time<T: Send + 'static>(
        &self,
        claim: &mut Claim,
        work: impl FnOnce(&Self, &mut Claim) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (job, mut draft, (sender, receiver)) = (self.clone(), claim.clone(), mpsc::channel());
        let worker = move || drop(sender.send((work(&job, &mut draft), draft)));
        thread::Builder::new().spawn(worker).map_err(|error| {
            Diagnostic::error("threads_unavailable", format!("cannot start the check: {error}"))
        })?;
        while self.limits.interruption().is_none() {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok((result, draft)) => {
                    *claim = draft;
                    return result.map(Some);
                }
                Err(RecvTimeoutError::Disconnected) => panic!("the check has panicked"),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        self.give_up("run_unfinished", claim);
        Ok(None)
    }

    pub(super) fn give_up(&self, code: &str, claim: &mut Claim) {
        let why = match self.limits.interruption() {
            Some(Stop::Cancelled) => "it was interrupted",
            _ => "it ran out of time",
        };
        claim.object(Outcome::Unknown, code, why);
    }
}
