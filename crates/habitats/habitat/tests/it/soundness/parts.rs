//! Parts searched apart, against the same parts searched together.

use crewlab_experiment::{Fault, FaultKind, Limits};
use crewlab_explore::{Conclusion, Exploration};
use crewlab_habitat::{Bounds, Habitat};

use super::cases;
use crate::fixture;

/// Gives the search apart, and whether it took fewer states.
fn compare(habitat: &Habitat, bounds: &Bounds, case: &str) -> (Exploration<Fault>, bool) {
    let search = |is_apart: bool| {
        let model = habitat.within(bounds).unwrap();
        let explorer = model.explorer().all(true).counterexamples(1);
        if is_apart {
            model.search(&explorer).unwrap()
        } else {
            model.annotate(explorer.merge_states().unwrap())
        }
    };
    let (apart, together) = (search(true), search(false));
    let gist = |found: &Exploration<Fault>| {
        let results: Vec<_> = found.verdicts.iter().map(|tally| tally.result).collect();
        (
            found.result,
            results,
            found.counterexamples.first().map(|it| it.faults()),
            found.unused.clone(),
        )
    };
    assert_eq!(gist(&apart), gist(&together), "{case}: {bounds:?}");
    // Together, duplicates that race for a port are also tried in each order with those of other parts.
    if !bounds.kinds.contains(&FaultKind::Duplicate) && !bounds.any_order {
        assert_eq!(
            (&apart.schedules, &apart.failing, &apart.verdicts),
            (&together.schedules, &together.failing, &together.verdicts),
            "{case}: {bounds:?}"
        );
    }
    let is_smaller = apart.states < together.states;
    (apart, is_smaller)
}

fn sweep(seeds: std::ops::Range<u64>) {
    let (mut smaller, mut broken_by_faults) = (0, 0);
    for seed in seeds {
        let [mut west, mut east] =
            [seed, !seed].map(|seed| crewlab_testkit::world(seed).to_experiment());
        (west.ticks, west.fuel, east.ticks) = (32, u64::MAX, 32);
        let Ok(world) = crewlab_testkit::side_by_side(&[&west, &east]).validate(Limits::CREWLAB)
        else {
            continue;
        };
        let cells = [0, 1, west.cells.len(), west.cells.len() + 1];
        let habitat = cases::promising(world, 4, cells.into_iter());
        let habitat =
            if seed % 5 == 4 { cases::with_spare_fuel(&habitat, seed % 7) } else { habitat };
        for (turn, &kind) in (0..).zip(FaultKind::ALL) {
            let mut bounds = Bounds::new([kind], 2);
            (bounds.max_delay, bounds.any_order) = (1, seed % 5 != 4 && (seed + turn) % 4 == 0);
            let (found, is_smaller) = compare(&habitat, &bounds, &format!("worlds {seed}"));
            smaller += usize::from(is_smaller);
            let mut tallies = found.verdicts.iter();
            broken_by_faults +=
                usize::from(tallies.any(|it| !it.failing.is_zero() && !it.passing.is_zero()));
        }
    }
    assert!(smaller > 0 && broken_by_faults > 0, "{smaller} {broken_by_faults}");
}

#[test]
fn generated_worlds_side_by_side_agree() {
    sweep(0..6);
}

#[test]
#[ignore = "second tier: a thousand searches"]
fn many_generated_worlds_side_by_side_agree() {
    sweep(6..50);
}

fn two_lanes() -> Habitat {
    cases::changed(&fixture("ports/ports-calm"), |world| world.ticks = 30)
}

#[test]
fn the_lanes_of_a_ports_world_are_two_parts() {
    assert_eq!(two_lanes().parts().len(), 2);
    let (found, is_smaller) = compare(&two_lanes(), &Bounds::new([FaultKind::Drop], 2), "ports");
    assert!(is_smaller && found.result == Conclusion::Broken);
}

#[test]
fn parts_that_fit_alone_may_not_fit_together() {
    let bounds = Bounds::new([FaultKind::Duplicate], 1);
    assert_eq!(compare(&two_lanes(), &bounds, "ample").0.result, Conclusion::Proved);
    let thirsty = cases::with_spare_fuel(&two_lanes(), 1);
    assert_eq!(compare(&thirsty, &bounds, "fuel").0.result, Conclusion::Broken);
    let cramped = cases::changed(&two_lanes(), |world| world.queue_capacity = 3);
    let alone = |part: &Habitat| {
        part.prove(&Bounds::new([FaultKind::Drop], 0), &Default::default()).unwrap().result
    };
    assert!(cramped.parts().iter().all(|part| alone(part) == Conclusion::Proved));
    assert_eq!(compare(&cramped, &bounds, "queue").0.result, Conclusion::Broken);
}
