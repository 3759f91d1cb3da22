//! Looking up how steps came out.

use std::collections::BTreeMap;

use crewlab_model::Digest;

use crate::entry::{Entry, Finding, Graded, Load, Proof, SavedRun, Stage, Step, Submitted, Winner};

/// The finished steps of one plan, by step.
pub(crate) struct Findings<'a>(BTreeMap<&'a Step, &'a Finding>);

macro_rules! lookups {
    ($($method:ident: $variant:ident($found:ty),)*) => {$(
        pub(crate) fn $method(&self, step: &Step) -> Option<&'a $found> {
            match self.get(step)? {
                Finding::$variant(found) => Some(found),
                _ => None,
            }
        }
    )*};
}

impl<'a> Findings<'a> {
    pub(crate) fn new(entries: &'a [Entry], plan: Digest) -> Self {
        let done =
            entries.iter().filter(|entry| entry.intent.plan == plan && entry.finding.is_final());
        Self(done.map(|entry| (&entry.intent.step, &entry.finding)).collect())
    }

    pub(crate) fn get(&self, step: &Step) -> Option<&'a Finding> {
        self.0.get(step).copied()
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.get(&Stage::Freeze.step()).is_some()
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    lookups! {
        trial: Trial(Graded),
        submitted: Submission(Submitted),
        proof: Proof(Proof),
        selection: Selection(Option<Winner>),
        saved_run: Trajectory(SavedRun),
        load: Capacity(Load),
    }

    /// What has been submitted to `arm`, in order.
    pub(crate) fn slots(&self, arm: &str) -> Vec<&'a Submitted> {
        (1..).map_while(|slot| self.submitted(&Stage::Submission.of(arm).slot(slot))).collect()
    }

    pub(crate) fn winner(&self, arm: &str) -> Option<&'a Winner> {
        self.selection(&Stage::Selection.of(arm))?.as_ref()
    }
}
