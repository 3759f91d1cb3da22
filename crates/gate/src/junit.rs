//! An exploration as JUnit.

use crewlab_evidence::junit;
use crewlab_explore::VerdictTally;
use crewlab_family::Exploration;
use crewlab_model::Verdict;

use crate::explore::verdicts_of;

/// A JUnit suite called `name`, in which a verdict passes only if it was proved or, where a service
/// decides and nothing can be proved, if it held in every schedule within the bounds.
pub fn junit_of_exploration(name: &str, found: &Exploration) -> String {
    let mut verdicts = verdicts_of(found);
    for (verdict, VerdictTally { id, passing, failing, unknown, .. }) in
        verdicts.iter_mut().zip(&found.verdicts)
    {
        let has_held = !passing.is_zero() && failing.is_zero() && unknown.is_zero();
        if !found.self_contained && found.is_covered() && has_held {
            let story =
                format!("held in all {passing:#} schedules, which is no proof of a service");
            *verdict = Verdict::pass(id, story);
        }
    }
    junit::write(name, &verdicts)
}
