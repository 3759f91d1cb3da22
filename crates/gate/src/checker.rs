//! One check being worked out, within its time.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crewlab_evidence::{Check, Claim};
use crewlab_explore::{Limits, Stop};
use crewlab_family::gate::Job;
use crewlab_family::{Options, Registry, Result};
use crewlab_model::Outcome;
use crewlab_source::Diagnostic;

use crate::stage::Stage;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(super) struct Checker {
    pub(super) check: Check,
    pub(super) stage: Arc<Stage>,
    pub(super) registry: Registry,
    /// No flags, and the host of the gate's own user.
    pub(super) options: Options,
    /// With the check's own deadline.
    pub(super) limits: Limits,
}

impl Checker {
    /// The check as a family sees it, with these flags.
    pub(super) fn job(&self, options: Options) -> Job {
        let (check, stage, limits) = (self.check.clone(), self.stage.clone(), self.limits.clone());
        Job { check, stage, options, limits }
    }

    /// What `part` gives, unless it is late. A small artifact can ask for days of work that nothing
    /// can interrupt, so late work is left to its thread, and ends with the process.
    pub(super) fn in_time<T: Send + 'static>(
        &self,
        claim: &mut Claim,
        part: impl FnOnce(&mut Claim) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (mut draft, (sender, receiver)) = (claim.clone(), mpsc::channel());
        let worker = move || drop(sender.send((part(&mut draft), draft)));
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
