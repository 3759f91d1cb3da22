//! Reading a stored search by today's rules.

use crewlab_experiment::Fault;
use crewlab_explore::{Count, Exploration, Unsettled};
use crewlab_model::{Chain, Model};
use serde_json::Value;

use crate::Habitat;

/// A stored search may hold any number of counterexamples, and each costs a run.
const RUNS_MAX: usize = 1000;

impl Habitat {
    /// What a stored search of this habitat comes to today.
    ///
    /// The first release did not mark `sometimes` promises, and took a deadline after the last tick
    /// for a failure. A counterexample of that kind becomes an unsettled schedule. If its verdict
    /// has no other, the schedules that were said to fail it are unknown.
    pub fn reconsider(&self, mut found: Exploration<Value>) -> Exploration<Value> {
        let ids = self.verdict_ids();
        for tally in &mut found.verdicts {
            let place = ids.iter().position(|id| *id == tally.id);
            tally.sometimes = place.is_some_and(|place| self.is_sometimes(place));
        }
        let (mut owed, mut runs) = (Vec::new(), 0..RUNS_MAX);
        found.counterexamples.retain_mut(|example| {
            let Some(report) = runs.next().and_then(|_| {
                let faults: Vec<Fault> =
                    serde_json::from_value(example.schedule.clone().into()).ok()?;
                self.run(&faults, &mut Chain::off()).ok()
            }) else {
                return true;
            };
            for verdict in report.verdicts.iter().filter(|verdict| verdict.due.is_some()) {
                if example.fails.extract_if(.., |id| *id == verdict.id).count() > 0 {
                    let mut open = Unsettled::shown_by(example.schedule.clone(), verdict);
                    open.story.clone_from(&example.story);
                    owed.push(open);
                }
            }
            let Some(failed) = example.fails.first().and_then(|id| report.verdict(id)) else {
                return false;
            };
            if !example.fails.contains(&example.verdict) {
                (example.verdict, example.explanation) =
                    (failed.id.clone(), failed.explanation.clone());
            }
            true
        });
        for tally in &mut found.verdicts {
            if owed.iter().any(|open| open.verdict.as_ref() == Some(&tally.id))
                && !found.counterexamples.iter().any(|example| example.fails.contains(&tally.id))
            {
                tally.unknown += &std::mem::take(&mut tally.failing);
            }
        }
        if found.verdicts.iter().all(|tally| tally.failing.is_zero()) {
            found.failing = Count::default();
        }
        if !owed.is_empty()
            || found.verdicts.iter().any(|it| it.is_unsettled()) && found.unsettled.is_empty()
        {
            found.tolerance.clear();
        }
        found.unsettled.extend(owed);
        found.reconsider()
    }
}
