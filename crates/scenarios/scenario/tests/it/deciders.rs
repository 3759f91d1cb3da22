//! Asking an outside decider again.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crewlab_scenario::{Decider, Invariants, Received, Rule, Scenario, ScenarioModel};
use crewlab_source::Source;

/// Says yes to two events, but for one slip.
#[derive(Debug)]
struct Slips {
    at: usize,
    asked: AtomicUsize,
}

impl Decider for Slips {
    fn decides(&self, _: &Rule) -> bool {
        true
    }

    fn reads(&self, _: &str) -> bool {
        true
    }

    fn decide(&self, _: &Rule, known: &[Received<'_>]) -> Result<bool, String> {
        Ok((known.len() == 2) != (self.asked.fetch_add(1, Ordering::Relaxed) == self.at))
    }
}

#[test]
fn one_answer_that_changes_is_found_wherever_it_falls() {
    let text = "{id: a, seed: 1, clock: {horizon_ns: 9}, roles: [{id: r}],
        injects: [{id: x, at_ns: 1, source_id: s, kind: k}, {id: y, at_ns: 2, source_id: s, kind: k}],
        actors: [{id: b, role: r, decision_rules: [
            {id: c, at_ns: 5, window_ns: 5, when: exists(kind='k'), then: go, otherwise: stay}]}]}";
    let scenario = Scenario::read(&Source::new("a.yaml", text)).unwrap();
    for at in 0..20 {
        let model = ScenarioModel::new(scenario.clone(), Invariants::default()).unwrap();
        let model = model.decided_by(Arc::new(Slips { at, asked: 0.into() }));
        let subsets = model.subsets(&scenario.rules()[0], |_| false);
        assert_eq!((subsets.sample_size(), subsets.find_map("", |_| None::<()>)), (None, None));
        // Four subsets, each asked about once and then three times more.
        assert_eq!(model.ask_again(|questions| questions - 1).is_err(), at < 16, "{at}");
    }
}
