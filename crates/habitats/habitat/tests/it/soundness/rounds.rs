//! A search with no bound on faults merges states between rounds. One with a bound does not.

use crewlab_experiment::FaultKind::{Crash, Delay, Drop, Flip, Outage};
use crewlab_explore::{Conclusion, MaxFaults};
use crewlab_habitat::{Bounds, Habitat};
use crewlab_model::Stepwise;

use super::cases;

/// Whether the search had rounds, and what it found.
fn compare(habitat: &Habitat, mut bounds: Bounds) -> (bool, Conclusion) {
    (bounds.max_delay, bounds.per_message) = (2, Some(1));
    let [with, without] = [MaxFaults::Any, MaxFaults::UpTo(1000)].map(|most| {
        bounds.max_faults = most;
        let bounded = habitat.within(&bounds).unwrap();
        let found = bounded.explorer().all(true).counterexamples(1).merge_states().unwrap();
        let fewest = found.counterexamples.first().map(|it| it.faults());
        ((bounded.rounds() > 1, found.result), found.schedules, found.verdicts, fewest)
    });
    assert_eq!(with, without, "{bounds:?} in {:?}", habitat.experiment().to_experiment());
    with.0
}

#[test]
fn rounds_change_no_count_and_no_verdict() {
    let mut seen = Vec::new();
    for seed in 0..40 {
        let habitat = cases::generated(seed);
        let habitat = if seed % 4 == 2 { cases::extended(&habitat, seed) } else { habitat };
        for (kinds, last) in [(vec![Delay], 3), (vec![Drop, Delay, Flip, Outage, Crash], 1)] {
            let mut bounds = Bounds::new(kinds, 0);
            bounds.links = habitat.experiment().all_links().map(|link| link.id).take(3).collect();
            bounds.reliable_after = Some(last);
            seen.push(compare(&habitat, bounds));
        }
    }
    assert!(seen.contains(&(true, Conclusion::Proved)), "{seen:?}");
    assert!(seen.contains(&(true, Conclusion::Broken)), "{seen:?}");
}

#[test]
fn rounds_keep_what_a_contract_knows_of_messages() {
    let ports = cases::changed(&crate::fixture("ports/ports-calm"), |world| world.ticks = 26);
    let mut bounds = Bounds::new([Delay], 0);
    bounds.reliable_after = Some(4);
    assert!(compare(&ports, bounds).0);
}
