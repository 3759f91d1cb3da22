//! What must not allocate.

use allocation_counter::measure;
use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::{Experiment, Limits};
use crewlab_testkit::{crews, world};

fn engine(world: Experiment) -> Engine {
    Engine::new(&world.validate(Limits::CREWLAB).unwrap())
}

fn engines() -> impl Iterator<Item = Engine> {
    let vast = Experiment { width: 4096, height: 4096, ..crews::squads(10, 300) };
    let designed = [crews::workshop(), crews::squads(200, 100), vast].map(engine);
    designed.into_iter().chain((0..40).map(|seed| Engine::new(&world(seed))))
}

#[test]
fn once_one_tick_has_run_no_other_allocates() {
    for engine in engines() {
        let mut state = engine.start(&mut ());
        engine.step(&mut state, &mut ());
        let counted = measure(|| engine.advance(&mut state, u32::MAX, &Schedule::NONE, &mut ()));
        assert!(engine.is_over(&state));
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn copying_into_a_state_and_restarting_one_allocate_nothing() {
    for engine in engines() {
        let (mut state, end) = (engine.start(&mut ()), engine.run(&Schedule::NONE, &mut ()));
        let counted = measure(|| {
            state.clone_from(&end);
            engine.restart(&mut state, &mut ());
        });
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn a_state_does_not_grow_with_the_grid_or_the_sparks() {
    let engine = engine(Experiment { width: 4096, height: 4096, ..crews::squads(10, 100_000) });
    let state = engine.start(&mut ());
    let copied = measure(|| drop(state.clone()));
    assert!((1..2048).contains(&copied.bytes_total), "{} bytes", copied.bytes_total);
}
