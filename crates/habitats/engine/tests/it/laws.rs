//! What holds of every run.

use std::collections::BTreeMap;
use std::hash::Hasher;

use crewlab_engine::{Engine, Recorder, Schedule, State};
use crewlab_experiment::{CellId, Experiment, Fault, Limits, Program, ValidExperiment};
use crewlab_rules::{Action, Rule};
use crewlab_testkit::{crews, program, schedule, seeded, world, worlds, worlds_with_faults};
use crewlab_trace::{RunResult, Snapshot, Status};
use proptest::prelude::*;

fn record(world: &ValidExperiment, faults: &[Fault]) -> RunResult {
    Engine::new(world).record(&Schedule::new(world, faults).unwrap())
}

/// Every spark and token, wherever it is.
fn matter(state: &Snapshot) -> impl Eq + std::fmt::Debug + use<> {
    let mut sparks: Vec<_> = (state.sources.iter().flat_map(|source| source.sparks.clone()))
        .chain(state.depots.iter().flat_map(|depot| depot.sparks.clone()))
        .chain(state.cells.iter().flat_map(|cell| cell.cargo))
        .chain(state.delivered.iter().map(|delivery| delivery.spark))
        .collect();
    let mut tokens: Vec<_> = state.cells.iter().flat_map(|cell| cell.material).collect();
    if let Some(built) = &state.construction {
        tokens.extend(built.stocks.iter().flat_map(|stock| &stock.units));
        tokens.extend(built.assemblies.iter().map(|assembly| assembly.material));
        tokens.extend(built.births.iter().map(|birth| birth.material));
    }
    sparks.sort();
    tokens.sort();
    (sparks, tokens)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn matter_is_conserved((world, faults) in worlds_with_faults(8)) {
        let result = record(&world, &faults);
        for frame in &result.frames {
            prop_assert_eq!(matter(&frame.state), matter(&result.frames[0].state));
        }
    }

    #[test]
    fn work_never_exceeds_fuel((world, faults) in worlds_with_faults(8), fuel in 0..7000_u64) {
        let world = Experiment { fuel, ..world.to_experiment() }.validate(Limits::CREWLAB).unwrap();
        let result = record(&world, &faults);
        prop_assert!(result.costs.work() <= fuel);
        prop_assert!(result.status != Status::FuelExhausted || result.costs.work() == fuel);
        for turn in result.frames.iter().flat_map(|frame| &frame.activations) {
            prop_assert!(turn.work_after - turn.work_before <= world.activation_fuel.into());
        }
    }

    #[test]
    fn stopping_at_every_tick_changes_nothing((world, faults) in worlds_with_faults(8)) {
        let (engine, schedule) = (Engine::new(&world), Schedule::new(&world, &faults).unwrap());
        let mut recorder = Recorder::default();
        let (mut state, mut spare) = (engine.start(&mut recorder), engine.start(&mut ()));
        for until in 0..=world.ticks + 1 {
            engine.advance(&mut state, until, &schedule, &mut recorder);
            spare.clone_from(&state);
            std::mem::swap(&mut state, &mut spare);
        }
        prop_assert_eq!(recorder.into_result(engine.view(&state)), engine.record(&schedule));
    }

    #[test]
    fn faults_struck_one_by_one_do_what_their_schedule_does((world, mut faults) in worlds_with_faults(12)) {
        faults.sort_by_key(Fault::tick);
        let (engine, mut recorder) = (Engine::new(&world), Recorder::default());
        let mut state = engine.start(&mut recorder);
        while !engine.is_over(&state) {
            faults.iter().for_each(|fault| _ = engine.strike(&mut state, fault, &mut ()));
            engine.step(&mut state, &mut recorder);
        }
        prop_assert_eq!(recorder.into_result(engine.view(&state)), record(&world, &faults));
    }

    #[test]
    fn swapping_programs_is_loading_the_edited_experiment(world in worlds(), seeds in any::<[u64; 4]>()) {
        let (mut engine, mut edited) = (Engine::new(&world), world.to_experiment());
        for seed in seeds {
            let program = program(&world, seed);
            let chosen = edited.all_cells_mut().enumerate().filter(|(at, _)| seed >> at & 1 == 1);
            let ids: Vec<CellId> = chosen.map(|(_, cell)| { cell.program = program.clone(); cell.id }).collect();
            engine.set_program(&ids, &program).unwrap();
            engine.run(&Schedule::NONE, &mut ());
        }
        prop_assert_eq!(&engine.to_experiment(), &edited);
        let edited = edited.validate(Limits::CREWLAB).unwrap();
        prop_assert_eq!(engine.record(&Schedule::NONE), record(&edited, &[]));
    }
}

#[test]
fn a_program_that_would_be_invalid_changes_nothing() {
    let world = crews::workshop().validate(Limits::CREWLAB).unwrap();
    let mut engine = Engine::new(&world);
    let long = Program::new(vec![crews::builder(1, 1).rules()[1].clone(); 32]);
    let too_long = Program::new(vec![Rule::new([], Action::Wait); 33]);
    for (cell, program, code) in [
        (4, long, "too_large"),
        (2, too_long, "too_many"),
        (2, crews::builder(1, 9), "unknown_id"),
        (9, Program::idle(), "unknown_id"),
    ] {
        let refusal = engine.set_program(&[CellId(1), CellId(cell)], &program).unwrap_err();
        assert_eq!(refusal.0[0].code, code);
    }
    assert_eq!(engine.record(&Schedule::NONE), record(&world, &[]));
}

struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        0
    }
}

fn key(engine: &Engine, state: &State) -> Vec<u8> {
    let mut key = Bytes(Vec::new());
    engine.view(state).write_key(&mut key);
    key.0
}

/// What the rest of a run does and costs, without the things that a key may leave out.
fn future(engine: &Engine, mut state: State) -> impl Eq + std::fmt::Debug + use<> {
    let (committed, mut recorder) = (engine.view(&state).work_committed(), Recorder::default());
    engine.advance(&mut state, u32::MAX, &Schedule::NONE, &mut recorder);
    let ticks = recorder.frames().iter().map(|frame| {
        let turns = frame
            .activations
            .iter()
            .map(|turn| (turn.cell, turn.rule, turn.error, turn.position_after));
        let cells = frame
            .state
            .cells
            .iter()
            .map(|cell| (cell.memory, cell.evidence, cell.cargo, cell.material));
        let queue =
            frame.state.pending.iter().map(|s| (s.link, s.bit, s.deliver_tick, s.receipt_spark));
        (turns.collect::<Vec<_>>(), cells.collect::<Vec<_>>(), queue.collect::<Vec<_>>())
    });
    (ticks.collect::<Vec<_>>(), engine.view(&state).service(), state.work() - committed)
}

#[test]
fn states_with_equal_keys_have_equal_futures() {
    let mut merged = 0;
    for seed in 0..40 {
        let engine = Engine::new(&world(seed));
        let mut seen = BTreeMap::<Vec<u8>, State>::new();
        for faults in (0..6).map(|draw| schedule(engine.experiment(), draw, 10)) {
            let mut state = engine.start(&mut ());
            while !engine.is_over(&state) {
                faults.iter().for_each(|fault| _ = engine.strike(&mut state, fault, &mut ()));
                let first = seen.entry(key(&engine, &state)).or_insert_with(|| state.clone());
                if engine.view(first).snapshot() != engine.view(&state).snapshot()
                    || state.tick().is_multiple_of(8)
                {
                    merged += usize::from(first.work() != state.work());
                    assert_eq!(future(&engine, first.clone()), future(&engine, state.clone()));
                }
                engine.step(&mut state, &mut ());
            }
        }
    }
    assert!(merged > 20, "only {merged} states merged with one that had cost something else");
}
