//! What one arm has asked and been told.

use crewlab_model::Digest;
use serde::{Deserialize, Serialize};

use crate::entry::{Entry, Exchange, Finding, Stage, compact};
use crate::plan::Plan;

/// What an arm's calls come to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transcript {
    /// How many were answered.
    pub calls: u64,
    /// The runs that they were charged. A proof counts as one.
    pub runs: u64,
    /// The end of a hash chain over each call and its answer. Every answer gives it as it then stands,
    /// so an entrant can tell whether a record holds all that was said and nothing else.
    pub digest: Digest,
}

impl Transcript {
    pub(crate) fn of(plan: &Plan, ledger: &[Entry], arm: &str) -> Self {
        let (start, said) = (plan.digest.then(arm.as_bytes()), || exchanges(plan, ledger, arm));
        Self {
            calls: said().count() as u64,
            runs: runs(plan, ledger, arm),
            digest: said().fold(start, |digest, exchange| digest.then(&compact(exchange))),
        }
    }
}

/// A draft's calls asked about other cases, so they stay in the ledger and out of the transcript.
fn calls<'a>(
    plan: &Plan,
    ledger: &'a [Entry],
    arm: &str,
) -> impl Iterator<Item = &'a Entry> + use<'a> {
    let (plan, step) = (plan.digest, Stage::Call.of(arm));
    ledger.iter().filter(move |entry| entry.intent.plan == plan && entry.intent.step == step)
}

/// A call that was cut off has no answer, and is charged all the same.
pub(crate) fn runs(plan: &Plan, ledger: &[Entry], arm: &str) -> u64 {
    calls(plan, ledger, arm).fold(0, |sum, entry| sum.saturating_add(entry.executions))
}

pub(crate) fn exchanges<'a>(
    plan: &Plan,
    ledger: &'a [Entry],
    arm: &str,
) -> impl Iterator<Item = &'a Exchange> + use<'a> {
    calls(plan, ledger, arm).filter_map(|entry| match &entry.finding {
        Finding::Call(exchange) => Some(exchange),
        _ => None,
    })
}
