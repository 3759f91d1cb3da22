//! What a check demands beyond passing verdicts, so that an artifact cannot ease its own test.

use crewlab_evidence::{Check, Claim};
use crewlab_model::{Outcome, Verdict};
use crewlab_scenario::Drill;
use crewlab_source::Diagnostic;
use itertools::Itertools;

use crate::{Result, Schedule, Subject};

pub(super) fn drill_of<'a>(subject: &'a Subject, what: &str) -> Result<&'a Drill> {
    let message = || format!("{what} applies to a scenario, and this is a {}", subject.kind());
    Ok(subject.drill().ok_or_else(|| Diagnostic::error("invalid_policy", message()))?)
}

/// Whether the file at `written` is the reporter's to write, with no pin on what it declares.
pub(super) fn is_reporters(check: &Check, written: &str) -> bool {
    let is_pinned = ["file", "setting", written].iter().any(|role| check.pin.contains_key(*role));
    (written.contains("{artifact}") || written.contains("{work}")) && !is_pinned
}

/// A policy or a genome that names a built-in invariant means that one, whatever a reporter declares.
pub(super) fn require_built_ins(check: &Check, written: &str, drill: &Drill, claim: &mut Claim) {
    let redefined = drill.redefined().join(", ");
    if is_reporters(check, written) && !redefined.is_empty() {
        let why = format!("it gives its own meaning to the built-in {redefined}");
        claim.object(Outcome::Fail, "invariant_weakened", why);
    }
}

/// A scenario lists its own invariants and a world its own promises, so each could shed one.
pub(super) fn require_verdicts(
    check: &Check,
    subject: &Subject,
    judged: &[Verdict],
    claim: &mut Claim,
) {
    let required: Vec<&str> = match subject.drill() {
        Some(drill) if check.verdicts.is_empty() => drill.declared().ids().collect(),
        _ => check.verdicts.iter().map(String::as_str).collect(),
    };
    let shed =
        required.iter().filter(|&&id| judged.iter().all(|verdict| verdict.id != id)).join(", ");
    if !shed.is_empty() {
        claim.object(Outcome::Fail, "invariant_weakened", format!("it is not held to {shed}"));
    }
}

/// The true option comes from the decider itself, so one that is wrong throughout agrees with it.
pub(super) fn require_choices(check: &Check, subject: &Subject, claim: &mut Claim) -> Result<()> {
    if check.chooses.is_empty() {
        return Ok(());
    }
    let calm =
        drill_of(subject, "`chooses`")?.play(&[]).map_err(|why| Schedule::none().refusal(why))?;
    for (rule, wanted) in &check.chooses {
        let decision = calm.decisions().find(|decision| decision.rule().id == *rule);
        let chosen = decision.as_ref().and_then(|decision| decision.option()).unwrap_or("nothing");
        if chosen != wanted {
            let why = format!("with no fault, {rule} chooses {chosen} and not {wanted}");
            claim.object(Outcome::Fail, "wrong_decision", why);
        }
    }
    Ok(())
}
