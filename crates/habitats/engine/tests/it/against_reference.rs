//! The engine gives the same frames as the naive stepper, however a run is cut short.

use std::collections::BTreeSet;

use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::{Experiment, Fault, Limits};
use crewlab_rules::{Action, Relative};
use crewlab_testkit::terse::always;
use crewlab_testkit::{crews, schedule, world};
use crewlab_trace::RunResult;

use crate::reference;

#[track_caller]
pub(crate) fn agreed(world: &Experiment, faults: &[Fault]) -> RunResult {
    let valid = world.clone().validate(Limits::CREWLAB).unwrap();
    let ours = Engine::new(&valid).record(&Schedule::new(&valid, faults).unwrap());
    let expected = reference::run(world, faults);
    let json = || String::from_utf8(world.canonical_bytes()).unwrap();
    for (ours, expected) in ours.frames.iter().zip(&expected.frames) {
        assert_eq!(ours, expected, "{} under {faults:?}", json());
    }
    assert_eq!(ours, expected, "{} under {faults:?}", json());
    ours
}

/// The kinds of thing that happened, so that a test can show what it covered.
fn happenings(result: &RunResult) -> impl Iterator<Item = String> {
    result.frames.iter().flat_map(|frame| {
        let signals = frame.signals.iter().map(|entry| entry.outcome.to_string());
        signals.chain(frame.activations.iter().map(|turn| match turn.error {
            Some(error) => error.to_string(),
            None => format!("{:?}", turn.action).split(' ').next().unwrap().to_owned(),
        }))
    })
}

fn compare_generated(seeds: std::ops::Range<u64>) {
    // Few random crews part company just as a child is ready, so this one is designed to.
    let mut deserted = crews::workshop();
    deserted.cells[1].program = always(Action::Move { direction: Relative::Left });
    let mut seen: BTreeSet<_> = happenings(&agreed(&deserted, &[])).collect();
    for seed in seeds {
        let world = world(seed);
        let faults = schedule(&world, seed, (seed % 2 * 12) as usize);
        seen.extend(happenings(&agreed(&world, &faults)));
    }
    // Twelve actions, seven fates of a signal, and every failure but `fuel_exhausted`.
    assert_eq!(seen.len(), 12 + 7 + 26, "{seen:?}");
}

#[test]
fn generated_worlds_agree_and_between_them_do_everything() {
    compare_generated(0..600);
}

/// Every amount of fuel from just short of loading to just past the whole run.
fn compare_every_fuel(mut world: Experiment) {
    world.fuel = 9999;
    let whole = agreed(&world, &[]);
    for fuel in (whole.costs.loading - 2..whole.costs.work() + 3).chain([0, 1]) {
        agreed(&Experiment { fuel, ..world.clone() }, &[]);
    }
}

fn shortened(mut world: Experiment, ticks: u32) -> Experiment {
    world.ticks = world.ticks.min(ticks);
    world.events.iter_mut().for_each(|event| event.tick = 1 + event.tick % world.ticks);
    world
}

#[test]
fn they_agree_at_every_amount_of_fuel() {
    (0..12).for_each(|seed| compare_every_fuel(shortened(world(seed).to_experiment(), 3)));
}

fn compare_every_activation_fuel(world: &Experiment) {
    let whole = agreed(&Experiment { activation_fuel: 1024, ..world.clone() }, &[]);
    let turns = whole.frames.iter().flat_map(|frame| &frame.activations);
    let dearest = turns.map(|turn| turn.work_after - turn.work_before).max().unwrap();
    for activation_fuel in 1..=dearest as u32 {
        agreed(&Experiment { activation_fuel, ..world.clone() }, &[]);
    }
}

#[test]
fn they_agree_at_every_amount_of_activation_fuel() {
    (0..12).for_each(|seed| compare_every_activation_fuel(&world(seed)));
    compare_every_activation_fuel(&crews::workshop());
}

/// A large grid keeps its cells in a table, and a long run sorts each tick afresh.
#[test]
fn they_agree_on_large_grids_and_long_runs() {
    for seed in 0..40 {
        let world = Experiment { width: 200, height: 90, ..world(seed).to_experiment() };
        agreed(&Experiment { ticks: 20_000, fuel: 12_000, ..world }, &[]);
    }
    agreed(&Experiment { ticks: 1000, fuel: 60_000, ..crews::squads(33, 40) }, &[]);
}

#[test]
#[ignore = "second tier: compares some 50,000 runs"]
fn they_agree_on_many_more_worlds_and_budgets() {
    compare_generated(600..6000);
    (12..60).for_each(|seed| compare_every_activation_fuel(&world(seed)));
    (12..24).for_each(|seed| compare_every_fuel(shortened(world(seed).to_experiment(), 8)));
    compare_every_fuel(shortened(crews::workshop(), 24));
}
