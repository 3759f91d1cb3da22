//! What any check demands beyond passing verdicts, so that an artifact cannot ease its own test.

use crewlab_evidence::{Check, Claim, Task};
use crewlab_model::{Outcome, Verdict};
use itertools::Itertools;

/// Whether the file at `written` is the reporter's to write.
pub(super) fn is_reporters(written: &str) -> bool {
    written.contains("{artifact}") || written.contains("{work}")
}

/// Whether it is the reporter's, and none of `roles` is pinned.
pub(super) fn is_free(check: &Check, written: &str, roles: &[&str]) -> bool {
    is_reporters(written) && roles.iter().all(|role| !check.pin.contains_key(*role))
}

/// Fails the claim, because the reporter chooses `what`.
pub(super) fn self_judged(claim: &mut Claim, what: &str, fix: &str) {
    claim.object(Outcome::Fail, "self_judged", format!("the reporter chooses {what}; {fix}"));
}

/// The line of a policy that pins `role` to what it is now.
pub(super) fn pin_line(claim: &Claim, role: &str) -> String {
    format!("`pin: {{{role}: \"{}\"}}`", claim.inputs.get(role).map_or("", |digest| digest))
}

/// The files that an artifact is judged by are the policy's own, or are pinned.
pub(super) fn require_own_yardsticks(check: &Check, claim: &mut Claim) {
    let (task, file) = check.task();
    let yardsticks = [
        ("contract", check.contract.as_deref()),
        ("invariants", check.invariants.as_deref()),
        ("mapping", check.service.as_ref().map(|service| &*service.mapping)),
        ("schedule", check.schedule.as_deref().filter(|_| task == Task::Run)),
        ("genome", Some(file).filter(|_| task == Task::Challenge)),
        ("plan", Some(file).filter(|_| task == Task::Study && !check.pin.contains_key("record"))),
    ];
    for (role, written) in yardsticks {
        // An input is missing only from a check that stopped early, and so does not hold anyway.
        let was_read = claim.inputs.contains_key(role);
        if was_read && written.is_some_and(|written| is_free(check, written, &[role])) {
            let fix = format!("keep it beside the policy, or add {}", pin_line(claim, role));
            self_judged(claim, &format!("the {role}"), &fix);
        }
    }
}

/// A scenario lists its own invariants and a world its own promises, so each could shed one.
pub(super) fn require_verdicts<'a>(
    required: impl Iterator<Item = &'a str>,
    judged: &[Verdict],
    claim: &mut Claim,
) {
    let shed = required.filter(|&id| judged.iter().all(|verdict| verdict.id != id)).join(", ");
    if !shed.is_empty() {
        claim.object(Outcome::Fail, "invariant_weakened", format!("it is not held to {shed}"));
    }
}
