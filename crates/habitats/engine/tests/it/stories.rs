//! Designed worlds, with results that were worked out from the rules.

use crewlab_engine::{Engine, Schedule, activation_key};
use crewlab_experiment::*;
use crewlab_rules::{Action, Condition, Rule};
use crewlab_testkit::crews::{builder, workshop};
use crewlab_testkit::terse::{always, beacon, cell, courier, link, say, source};
use crewlab_trace::{Failure, RunResult, SignalOutcome, Status};

use crate::against_reference::agreed;

#[test]
fn the_activation_key_is_splitmix64() {
    // The first output of SplitMix64 from the seed 0, as its authors publish it.
    assert_eq!(activation_key(0, 0, CellId(0)), 0xe220_a839_7b1d_cdaf);
    assert_eq!(activation_key(1 << 32 | 7, 1, CellId(7)), 0xe220_a839_7b1d_cdaf);
}

fn errand() -> Experiment {
    let mut world = Experiment::new(3, 3, 4);
    world.sources.push(source(1, (0, 0), 1, [true]));
    world.beacons.push(Beacon { drain_every: 1, ..beacon(1, (1, 0), true) });
    world.cells.push(cell(1, (0, 0), courier()));
    Experiment { fuel: 999, ..world }
}

#[test]
fn fuel_ends_in_the_step_that_it_cannot_pay_for() {
    // Loading checks four things. Then: the tick 1; the activation 1, its first rule 5, and the
    // pickup 3; the beacon 2; the audit 3.
    let loaded = errand().canonical_bytes().len() as u64 + 4;
    for (spare, frames, rule, carries, drained) in [
        (0, 2, None, false, 0),
        (6, 2, Some(None), false, 0),
        (9, 2, Some(Some(0)), false, 0),
        (10, 2, Some(Some(0)), true, 0),
        (12, 2, Some(Some(0)), true, 1),
        (15, 3, Some(Some(0)), true, 1),
    ] {
        let result = agreed(&Experiment { fuel: loaded + spare, ..errand() }, &[]);
        let state = &result.final_state;
        assert_eq!((result.status, result.frames.len()), (Status::FuelExhausted, frames));
        assert_eq!(result.frames[1].activations.first().map(|turn| turn.rule), rule);
        assert_eq!((state.cells[0].cargo.is_some(), state.beacons[0].drained), (carries, drained));
    }
}

fn errors(result: &RunResult, cell: u16) -> Vec<Failure> {
    let turns = result.frames.iter().flat_map(|frame| &frame.activations);
    let mut errors: Vec<_> =
        turns.filter(|turn| turn.cell.0 == cell).filter_map(|turn| turn.error).collect();
    errors.dedup();
    errors
}

#[test]
fn an_activation_stop_undoes_the_action_but_not_the_run() {
    let result = agreed(&Experiment { activation_fuel: 8, ..errand() }, &[]);
    assert_eq!(errors(&result, 1), [Failure::ActivationLimit]);
    assert_eq!((result.ticks_completed, result.final_state.cells[0].cargo), (4, None));
    assert!(!result.outcome.passed);
    let tied = errand().canonical_bytes().len() as u64 - 2 + 4 + 1 + 8;
    let result = agreed(&Experiment { activation_fuel: 8, fuel: tied, ..errand() }, &[]);
    assert_eq!(errors(&result, 1), [Failure::FuelExhausted]);
}

/// One caller with `links` slow links to one neighbour.
fn flood(links: u16, ticks: Tick) -> Experiment {
    let mut world = Experiment::new(3, 3, ticks);
    world.beacons.push(beacon(1, (2, 2), true));
    world.cells.extend([cell(1, (0, 0), always(say(true))), cell(2, (1, 0), Program::idle())]);
    world.links.extend((0..links).map(|id| Link { delay: 16, ..link(id, 1, 2) }));
    world
}

#[test]
fn a_full_queue_refuses_signals_but_spends_their_ids() {
    let result = agreed(&flood(30, 6), &[]);
    let full = |tick: usize| {
        result.frames[tick].signals.iter().filter(|e| e.outcome == SignalOutcome::Full).count()
    };
    assert_eq!([full(4), full(5), full(6)], [0, 22, 30]);
    assert_eq!((result.final_state.pending.len(), result.final_state.next_signal), (128, 181));
    assert_eq!(errors(&result, 1), [Failure::NoSignalQueued]);
}

#[test]
#[ignore = "second tier: sends over a million signals"]
fn a_million_signals_can_be_in_flight() {
    let mut world = Experiment::new(3, 200, 18);
    (world.fuel, world.activation_fuel, world.queue_capacity) = (u64::MAX, 1024, 1_000_000);
    world.beacons.push(beacon(1, (2, 2), true));
    for row in 0..200 {
        world.cells.extend([
            cell(row, (0, row), always(say(true))),
            cell(200 + row, (1, row), Program::idle()),
        ]);
        world
            .links
            .extend((0..325).map(|at| Link { delay: 16, ..link(325 * row + at, row, 200 + row) }));
    }
    let engine = Engine::new(&world.validate(Limits::CREWLAB).unwrap());
    let end = engine.run(&Schedule::NONE, &mut ());
    assert_eq!(engine.view(&end).pending().len(), 1_000_000);
}

#[test]
fn the_workshop_builds_its_keeper_and_passes() {
    let (world, result) = (workshop(), agreed(&workshop(), &[]));
    let builds = canonical_len(&world.blueprints()[0].body).div_ceil(32) as u32 + 1;
    let births = &result.final_state.construction.as_ref().unwrap().births;
    assert_eq!((births[0].parent, births[0].tick), (CellId(3), 1 + builds + 1));
    let acts = |tick: u32| result.frames[tick as usize].activations.len();
    assert_eq!((acts(births[0].tick), acts(births[0].tick + 1)), (3, 4));
    assert!(result.outcome.passed, "{:?}", result.final_state);
}

fn site(world: &mut Experiment, stocks: &[(u16, u16)], children: Vec<Cell>) {
    let stock = |(id, &(x, y)): (u16, _)| Stock {
        id: StockId(id),
        position: Point::new(x, y),
        units: vec![TokenId(id.into())],
    };
    let blueprint =
        |(id, cell)| Blueprint { id: BlueprintId(id), body: Body { cell, links: vec![] } };
    let (stocks, blueprints) =
        ((1..).zip(stocks).map(stock).collect(), (1..).zip(children).map(blueprint).collect());
    world.construction = Some(Construction { stocks, blueprints });
    world.beacons.push(beacon(1, (2, 2), true));
}

#[test]
fn of_two_builders_the_first_to_begin_owns_the_assembly() {
    let eager = |stock| {
        let gather = Action::GatherMaterial { stock: StockId(stock) };
        let build = Action::Build { blueprint: BlueprintId(1) };
        Program::new([
            Rule::new([Condition::HasMaterial { value: false }], gather),
            Rule::new([], build),
        ])
    };
    for seed in 0..4 {
        let mut world = Experiment { seed, ..Experiment::new(3, 3, 3) };
        world.cells.extend([cell(1, (0, 0), eager(1)), cell(2, (2, 0), eager(2))]);
        site(&mut world, &[(0, 0), (2, 0)], vec![cell(3, (1, 0), Program::idle())]);
        let result = agreed(&world, &[]);
        let [first, second] = [0, 1].map(|at| result.frames[2].activations[at].cell);
        assert_eq!(result.final_state.construction.as_ref().unwrap().assemblies[0].parent, first);
        assert_eq!(errors(&result, second.0), [Failure::AssemblyOwnedByOther]);
    }
}

#[test]
fn a_built_cell_can_build() {
    let mut world = Experiment::new(3, 3, 50);
    world.cells.push(cell(1, (0, 0), builder(1, 1)));
    site(
        &mut world,
        &[(0, 0), (1, 0)],
        vec![cell(2, (1, 0), builder(2, 2)), cell(3, (2, 0), Program::idle())],
    );
    let births = agreed(&world, &[]).final_state.construction.unwrap().births;
    let lineage: Vec<_> =
        births.iter().map(|birth| (birth.parent.0, birth.body.cell.id.0)).collect();
    assert_eq!(lineage, [(1, 2), (2, 3)]);
}

#[test]
fn born_links_send_in_order_of_birth_and_not_of_declaration() {
    let mut world = Experiment::new(4, 3, 40);
    world.cells.extend([
        cell(1, (0, 0), builder(1, 1)),
        cell(2, (3, 1), builder(2, 2)),
        cell(3, (2, 0), always(say(true))),
    ]);
    site(
        &mut world,
        &[(0, 0), (3, 1)],
        vec![cell(4, (1, 0), courier()), cell(5, (3, 0), Program::idle())],
    );
    for (id, blueprint) in (4..).zip(&mut world.construction.as_mut().unwrap().blueprints) {
        blueprint.body.cell.mobile = false;
        blueprint.body.links.push(link(id, 3, id));
    }
    let pending = agreed(&world, &[]).final_state.pending;
    assert_eq!(pending.iter().map(|signal| signal.link.0).collect::<Vec<_>>(), [5, 4]);
}
