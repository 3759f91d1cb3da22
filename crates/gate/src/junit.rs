//! An exploration as JUnit.

use crewlab_evidence::junit;
use crewlab_family::Exploration;
use crewlab_model::Verdict;

use crate::explore::{has_held, verdicts_of};

/// A JUnit suite called `name`, in which a verdict passes only if it was proved or, where a service
/// decides and nothing can be proved, if it held in every schedule within the bounds.
pub fn junit_of_exploration(name: &str, found: &Exploration) -> String {
    let mut verdicts = verdicts_of(found);
    for (verdict, tally) in verdicts.iter_mut().zip(&found.verdicts) {
        if !found.self_contained && found.is_covered() && has_held(found, tally) {
            let (all, passing) =
                (if tally.unknown.is_zero() { "all " } else { "" }, &tally.passing);
            let story =
                format!("held in {all}{passing:#} schedules, which is no proof of a service");
            *verdict = Verdict::pass(&tally.id, story);
        }
    }
    junit::write(name, &verdicts)
}

#[cfg(test)]
mod tests {
    use crewlab_explore::Method;

    use super::*;

    #[test]
    fn against_a_service_only_a_sometimes_verdict_may_be_unknown_in_some_schedules() {
        for sometimes in [true, false] {
            let mut found = Exploration::new(Method::Enumerated, 1.into(), ["met".to_owned()]);
            (found.covered, found.self_contained) = (Some(1.into()), false);
            let met = &mut found.verdicts[0];
            (met.passing, met.unknown, met.sometimes) = (2.into(), 1.into(), sometimes);
            let suite = junit_of_exploration("s", &found.conclude());
            assert_eq!(suite.contains("is not proved"), !sometimes, "{suite}");
        }
    }
}
