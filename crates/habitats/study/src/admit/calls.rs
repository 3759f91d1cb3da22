//! The transcripts: each answer follows from its call, and each entry from a call to submit it.

use super::{Objection, require};
use crate::answers::Answerer;
use crate::entry::{Call, Entry, Finding, Stage};
use crate::plan::Plan;
use crate::protocol::Arm;
use crate::transcript;

const CHANGED: &str = "changed_transcript";

/// Answers every call again, and gives how many there were.
pub(super) fn check(plan: &Plan, ledger: &[Entry]) -> Result<u64, Objection> {
    let (mut is_frozen, mut calls) = (false, 0);
    for (at, Entry { intent, executions, finding, .. }) in ledger.iter().enumerate() {
        is_frozen |= matches!(finding, Finding::Freeze(_));
        // The cases that a draft's calls were about are gone.
        if intent.step.stage != Stage::Call || (intent.plan != plan.digest && !is_frozen) {
            continue;
        }
        let arm = plan.protocol.arms.iter().find(|arm| intent.step == Stage::Call.of(&arm.name));
        let arm = arm.filter(|_| intent.plan == plan.digest).ok_or_else(|| {
            Objection::new(
                CHANGED,
                format!("{} is not a call of an arm of this study", intent.step),
            )
        })?;
        let place = || format!("entry {} of the ledger, a call of `{}`,", at + 1, arm.name);
        let runs = match finding {
            Finding::Call(recorded) => {
                let reply = Answerer::new(plan, arm, &ledger[..at]).answer(recorded.call.clone());
                require(reply.exchange == *recorded, CHANGED, || {
                    format!("{} has another answer", place())
                })?;
                calls += 1;
                reply.runs
            }
            _ => intent.reserved,
        };
        require(*executions == runs, "wrong_count", || {
            format!("{} takes {runs} runs, and is charged {executions}", place())
        })?;
    }
    for arm in &plan.protocol.arms {
        let (runs, allowed) =
            (transcript::runs(plan, ledger, &arm.name), plan.protocol.allowances.tries);
        require(runs <= allowed, "allowance_exhausted", || {
            format!("arm {} used {runs} runs of {allowed}", arm.name)
        })?;
        check_entries(plan, ledger, arm)?;
    }
    Ok(calls)
}

/// Once an arm has made a call, its slots hold just what it submitted, or are given up.
fn check_entries(plan: &Plan, ledger: &[Entry], arm: &Arm) -> Result<(), Objection> {
    let (mut has_called, mut owed) = (false, None);
    let reason = || format!("the entries of `{}` are not those that its calls submitted", arm.name);
    for Entry { intent, finding, .. } in ledger {
        if intent.plan != plan.digest || intent.step.name.as_ref() != Some(&arm.name) {
            continue;
        }
        match finding {
            Finding::Call(exchange) => {
                has_called = true;
                if let (Call::Submit { submission }, Some(_)) = (&exchange.call, exchange.slot) {
                    require(owed.replace(submission).is_none(), CHANGED, reason)?;
                }
            }
            Finding::Submission(submitted) => {
                let needs_no_call = !has_called || submitted.submission.files.is_empty();
                let is_owed = owed.take().map_or(needs_no_call, |it| *it == submitted.submission);
                require(is_owed, CHANGED, reason)?;
            }
            _ => {}
        }
    }
    require(owed.is_none(), CHANGED, reason)
}
