//! Parts searched apart, against the same parts searched together.

use crewlab_engine::{Schedule, activation_key};
use crewlab_experiment::{CellId, EventBody, Fault, FaultKind, Limits, Names, Tick};
use crewlab_explore::{Conclusion, Exploration};
use crewlab_grade::Contract;
use crewlab_habitat::{Bounds, Habitat};
use crewlab_model::{Model, Outcome};
use crewlab_testkit::{editing_world, world};
use crewlab_trace::{Activation, Frame};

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
        let [mut west, mut east] = [seed, !seed].map(|seed| world(seed).to_experiment());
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

/// A generated world with few links and few cells that can move, so that its parts lie among each other.
fn loosened(seed: u64) -> Habitat {
    let world = if seed.is_multiple_of(4) { editing_world(seed) } else { world(seed) };
    let keeps = |id: u16, one_in: u64| activation_key(seed, 0, CellId(id)).is_multiple_of(one_in);
    cases::changed(&Habitat::new(world, Contract::default(), Names::default()).unwrap(), |world| {
        world.queue_capacity = 1000;
        world.all_cells_mut().for_each(|cell| cell.mobile &= keeps(cell.id.0, 2));
        world.links.retain(|link| keeps(link.id.0, 4));
        world.events.retain(|it| !matches!(it.event, EventBody::LinkEnabled { .. }));
    })
}

/// Every turn of a run but for its place in the total of work, and the work after loading.
fn turns(habitat: &Habitat) -> (Vec<(Tick, Activation)>, u64) {
    let frames = habitat.engine().record(&Schedule::NONE).frames;
    let alone = |it: &Activation| Activation {
        work_before: 0,
        work_after: it.work_after - it.work_before,
        ..*it
    };
    let turns =
        frames.iter().flat_map(|it| it.activations.iter().map(|turn| (it.tick, alone(turn))));
    let work = |frame: Option<&Frame>| frame.unwrap().costs.work();
    (turns.collect(), work(frames.last()) - work(frames.first()))
}

#[test]
fn parts_that_lie_among_each_other_run_as_they_do_in_the_whole() {
    let mut divided = 0;
    for (seed, whole) in (0..300).map(|seed| (seed, loosened(seed))) {
        let parts = whole.parts();
        if parts.is_empty() {
            continue;
        }
        let (mut together, work) = turns(&whole);
        let (apart, works): (Vec<_>, Vec<_>) = parts.iter().map(turns).unzip();
        let mut apart = apart.concat();
        for turns in [&mut together, &mut apart] {
            turns.sort_by_key(|(tick, turn)| (*tick, turn.cell));
        }
        assert_eq!(apart, together, "world {seed}");
        assert!(work <= works.iter().sum(), "world {seed}");
        let service = |habitat: &Habitat| habitat.judge(&[]).unwrap()[0];
        assert_eq!(Outcome::worst(parts.iter().map(service)), service(&whole), "world {seed}");
        divided += 1;
    }
    assert!(divided > 30, "{divided}");
}

#[test]
#[ignore = "second tier: a thousand searches"]
fn parts_that_lie_among_each_other_agree_under_faults() {
    for (seed, whole) in
        (0..).map(|seed| (seed, loosened(seed))).filter(|it| !it.1.parts().is_empty()).take(25)
    {
        let habitat = cases::promising(whole.experiment().clone(), 4, 0..4);
        for (turn, &kind) in (0..).zip(FaultKind::ALL) {
            let mut bounds = Bounds::new([kind], 2);
            (bounds.max_delay, bounds.any_order) = (1, (seed + turn) % 3 == 0);
            compare(&habitat, &bounds, &format!("world {seed}"));
        }
    }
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
