use crewlab_audit::{Watcher, audit_result};
use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::Limits;
use crewlab_testkit::{crews, seeded, worlds_with_faults};
use crewlab_trace::Status;
use proptest::prelude::*;

use crate::workshop::{experiment, record, valid};

#[test]
fn fuel_may_end_at_any_unit_of_a_tick() {
    let frames = record(&valid(), &[]).frames;
    // Tick 6 has expiries, an event, arrivals, turns and drains.
    for fuel in frames[5].costs.work()..frames[6].costs.work() {
        let mut experiment = experiment();
        experiment.fuel = fuel;
        let experiment = experiment.validate(Limits::CREWLAB).unwrap();
        let run = record(&experiment, &[]);
        assert_eq!((run.status, run.frames.len()), (Status::FuelExhausted, 7));
        assert_eq!(audit_result(&experiment, &[], &run), Ok(()), "fuel {fuel}");
    }
}

#[test]
fn a_crew_of_65_000_is_audited_as_it_runs() {
    let experiment = crews::squads(65_000, 3).validate(Limits::CREWLAB).unwrap();
    let (engine, mut watcher) = (Engine::new(&experiment), Watcher::new(&experiment, &[]));
    let end = engine.run(&Schedule::NONE, &mut watcher);
    assert_eq!(engine.view(&end).ticks_completed(), 3);
    assert_eq!(watcher.check(engine.view(&end)), Ok(()));
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_recorded_run_is_lawful((experiment, faults) in worlds_with_faults(12)) {
        let run = record(&experiment, &faults);
        prop_assert_eq!(audit_result(&experiment, &faults, &run), Ok(()));
    }

    #[test]
    fn every_run_is_lawful_at_a_pause_and_at_its_end(
        (experiment, faults) in worlds_with_faults(12),
        pause in 0..20_u32,
    ) {
        let (engine, schedule) = (Engine::new(&experiment), Schedule::new(&experiment, &faults)?);
        let mut watcher = Watcher::new(&experiment, &faults);
        let mut state = engine.start(&mut watcher);
        for until in [pause, experiment.ticks] {
            engine.advance(&mut state, until, &schedule, &mut watcher);
            prop_assert_eq!(watcher.check(engine.view(&state)), Ok(()));
        }
    }
}
