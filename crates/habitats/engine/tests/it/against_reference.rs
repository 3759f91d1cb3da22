//! The engine gives the same frames as the naive stepper, however a run is cut short.

use std::collections::BTreeSet;

use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::{Experiment, Fault, Limits, Program, canonical_len};
use crewlab_rules::{Action, Relative, Rule};
use crewlab_testkit::terse::always;
use crewlab_testkit::{crews, editing_world, schedule, world};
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

/// A child that is as long as a body can be once it turns `left`, and too long to turn `right`.
fn overgrown() -> Experiment {
    let mut world = Experiment { ticks: 140, ..crews::editing_workshop() };
    let body = &mut world.construction.as_mut().unwrap().blueprints[0].body;
    let mut rules = body.cell.program.rules().to_vec();
    rules[2].action = Action::Turn { direction: Relative::Back };
    let test = crewlab_testkit::terse::remembers;
    rules.extend(vec![Rule::new([test(0, 0); 8], Action::Wait); 10]);
    rules[12].when.truncate(7);
    // Each digit of a value is one byte more.
    for (digits, at) in (0..2).flat_map(|digits| (0..79).map(move |at| (digits, at))) {
        body.cell.program = Program::new(rules.clone());
        if canonical_len(body) < Limits::BODY_BYTES {
            rules[3 + at / 8].when[at % 8] = test(0, [10, 100][digits]);
        }
    }
    assert_eq!(canonical_len(body), Limits::BODY_BYTES);
    world
}

fn compare_generated(seeds: std::ops::Range<u64>) {
    // Few random crews part company just as a child is ready, so this one is designed to.
    let mut deserted = crews::workshop();
    deserted.cells[1].program = always(Action::Move { direction: Relative::Left });
    let mut seen: BTreeSet<_> = happenings(&agreed(&deserted, &[])).collect();
    let mut restless = crews::editing_workshop();
    let flip: Program =
        "when blueprint 1 is ready do edit rule 3 of 1 from m0 then flip m0".parse().unwrap();
    restless.cells[2].program = Program::new([flip.rules(), crews::builder(1, 1).rules()].concat());
    for designed in [restless, overgrown()] {
        seen.extend(happenings(&agreed(&designed, &[])));
    }
    let editing = seeds.clone().step_by(4).map(|seed| (seed / 4, editing_world(seed)));
    for (seed, world) in seeds.map(|seed| (seed, world(seed))).chain(editing) {
        let faults = schedule(&world, seed, (seed % 2 * 12) as usize);
        seen.extend(happenings(&agreed(&world, &faults)));
    }
    // Thirteen actions, seven fates of a signal, and every failure but `fuel_exhausted`.
    assert_eq!(seen.len(), 13 + 7 + 31, "{seen:?}");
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

#[test]
fn they_agree_wherever_a_budget_ends_in_an_edit() {
    let world = Experiment { fuel: 99_999, ..crews::editing_workshop() };
    let whole = agreed(&world, &[]);
    let mut turns = whole.frames.iter().flat_map(|frame| &frame.activations);
    let edit = turns.find(|turn| matches!(turn.action, Action::EditDirection { .. })).unwrap();
    let price = edit.work_after - edit.work_before;
    assert!(edit.success && price > 1500);
    for paid in (1..12).chain([price / 2, price * 5 / 6]).chain(price - 3..=price) {
        agreed(&Experiment { activation_fuel: paid as u32, ..world.clone() }, &[]);
        agreed(&Experiment { fuel: edit.work_before + paid, ..world.clone() }, &[]);
    }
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
