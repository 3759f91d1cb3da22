//! What any check demands beyond passing verdicts, so that an artifact cannot ease its own test.

use crewlab_evidence::{Claim, Task};
use crewlab_family::gate::{Job, pin_line, self_judged};
use crewlab_model::{Outcome, Verdict};
use itertools::Itertools;

/// The files that an artifact is judged by are the policy's own, or are pinned.
pub(super) fn require_own_criteria(job: &Job, claim: &mut Claim) {
    let check = &job.check;
    let (task, file) = check.task();
    let criteria = [
        ("contract", check.contract.as_deref()),
        ("invariants", check.invariants.as_deref()),
        ("mapping", check.service.as_ref().map(|service| &*service.mapping)),
        ("schedule", check.schedule.as_deref().filter(|_| task == Task::Run)),
        ("genome", Some(file).filter(|_| task == Task::Challenge)),
        ("plan", Some(file).filter(|_| task == Task::Study && !check.pin.contains_key("record"))),
    ];
    for (role, written) in criteria {
        // An input is missing only from a check that stopped early, and so does not hold anyway.
        let was_read = claim.inputs.contains_key(role);
        if was_read && written.is_some_and(|written| job.is_free(written, &[role])) {
            let fix = format!("keep it beside the policy, or add {}", pin_line(claim, role));
            self_judged(claim, &format!("the {role}"), &fix);
        }
    }
}

/// A scenario lists its own invariants and a world its own promises, so each could shed one.
pub(super) fn require_verdicts(required: &[String], judged: &[Verdict], claim: &mut Claim) {
    let shed =
        required.iter().filter(|id| judged.iter().all(|verdict| verdict.id != **id)).join(", ");
    if !shed.is_empty() {
        claim.object(Outcome::Fail, "invariant_weakened", format!("it is not held to {shed}"));
    }
}
