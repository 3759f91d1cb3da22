//! An exploration as JUnit.

use crewlab_evidence::junit;
use crewlab_explore::{Count, Method, VerdictTally};
use crewlab_family::Exploration;
use crewlab_model::{Outcome, Verdict};
use serde_json::json;

/// A JUnit suite called `name`, in which a verdict passes only if it was proved or, where a service
/// decides and nothing can be proved, if it held in every schedule within the bounds.
pub fn junit_of_exploration(name: &str, found: &Exploration) -> String {
    let is_covered = found.covered >= Some(found.space.max_faults) && found.space.shard.is_none();
    let mut verdicts = verdicts_of(found);
    for (verdict, VerdictTally { id, passing, failing, unknown, .. }) in
        verdicts.iter_mut().zip(&found.verdicts)
    {
        let has_held = !passing.is_zero() && failing.is_zero() && unknown.is_zero();
        if !found.self_contained && is_covered && has_held {
            let story =
                format!("held in all {passing:#} schedules, which is no proof of a service");
            *verdict = Verdict::pass(id, story);
        }
    }
    junit::write(name, &verdicts)
}

/// So many `schedules`; or, where runs have no end and are not counted, the states.
pub(super) fn extent(found: &Exploration, schedules: &Count) -> String {
    match found.states.filter(|_| found.method == Method::Reached) {
        Some(states) => format!("every order of steps, in {:#} states", Count::from(states)),
        None => format!("{schedules:#} schedules"),
    }
}

pub(super) fn verdicts_of(found: &Exploration) -> Vec<Verdict> {
    let verdict = |VerdictTally { id, result, passing, .. }: &VerdictTally| {
        let breaks = |shrunk_for_it: bool| {
            let mut known = found.counterexamples.iter().filter(|one| one.fails.contains(id));
            known.find(|one| (one.verdict == *id) == shrunk_for_it)
        };
        let story = match (result, breaks(true), breaks(false)) {
            (Outcome::Pass, ..) => format!("holds in {}", extent(found, passing)),
            (Outcome::Unknown, ..) if passing.is_zero() => "is not proved".to_owned(),
            (Outcome::Unknown, ..) => format!("is not proved; it held in {passing:#} schedules"),
            (_, Some(one), _) if one.schedule.is_empty() => one.explanation.clone(),
            (_, Some(one), _) => format!("{}, under {}", one.explanation, json!(one.schedule)),
            (_, None, Some(one)) => format!("fails under {}", json!(one.schedule)),
            (_, None, None) => "fails under some schedule".to_owned(),
        };
        Verdict::new(id, *result, story)
    };
    found.verdicts.iter().map(verdict).collect()
}
