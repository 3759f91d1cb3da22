use crewlab_experiment::{CellId, Experiment, Fault, Names};
use crewlab_grade::Contract;
use crewlab_habitat::Habitat;
use crewlab_habitat::save::Guard;
use crewlab_testkit::{crews, schedule, seeded, worlds_with_faults};
use proptest::prelude::*;

use super::*;

#[test]
fn any_earlier_tick_can_be_shown_and_no_later_one() {
    let shelf = Shelf::new();
    let save = shelf.played("a", &workshop(), &[8, 20]);
    let mut cold = workshop().start_run(&[], &mut ()).unwrap();
    for (tick, revision) in [(0, 0), (7, 0), (8, 2), (13, 2), (20, 4)] {
        cold.advance(tick, &mut ());
        let then = ours().status_at(&save, tick).unwrap();
        assert_eq!((then.revision, then.state), (revision, cold.view().snapshot()));
    }
    assert_eq!(code(ours().status_at(&save, 21)), "tick_not_reached");
}

#[test]
fn the_tick_in_which_fuel_ended_is_the_last_that_can_be_shown() {
    let shelf = Shelf::new();
    let loading = workshop().experiment().canonical_len();
    let habitat = habitat_of(Experiment { fuel: loading + 400, ticks: 40, ..crews::workshop() });
    let save = shelf.played("a", &habitat, &[40]);
    let last = ours().status(&save).unwrap().tick();
    assert!((1..39).contains(&last));
    assert!(ours().status_at(&save, last).unwrap().is_finished());
    assert_eq!(code(ours().status_at(&save, last + 1)), "tick_not_reached");
}

#[test]
fn the_log_and_the_trajectory_list_every_stop() {
    let shelf = Shelf::new();
    let save = shelf.played("a", &workshop(), &[8, 20]);
    interrupt(&save, "cut", 30);
    let (log, _) = ours().log(&save).unwrap();
    let rows: Vec<_> = log
        .iter()
        .map(|it| (it.revision, &*it.request_id, it.until, it.tick, it.pending))
        .collect();
    let done = [(0, "init", 0, 0, false), (2, "leg-8", 8, 8, false), (4, "leg-20", 20, 20, false)];
    assert_eq!((&rows[..3], &rows[3..]), (&done[..], &[(5, "cut", 30, 20, true)][..]));

    let bundle = ours().export(&save).unwrap();
    let stops = ours().trajectory(&bundle).unwrap();
    assert!(stops.iter().map(|stop| stop.costs.work()).eq(log[..3].iter().map(|it| it.work)));
}

#[test]
fn a_branch_keeps_the_faults_that_struck_and_cannot_change_them() {
    let shelf = Shelf::new();
    let (habitat, save) = (workshop(), shelf.at("a"));
    let cell: CellId = habitat.experiment().cells[0].id;
    let crash = |tick| Fault::Crash { cell, tick };
    ours().init(&save, &habitat, &[crash(3), crash(15)]).unwrap();
    ours().advance(&save, 20, &Guard::default()).unwrap();

    let faults_of = |name: &str, later: Option<&[Fault]>| {
        let branch = ours().branch(&save, 10, later, &shelf.at(name)).map_err(|it| it.code())?;
        assert_eq!(ours().status(&shelf.at(name)).unwrap().faults, branch.faults);
        Ok(branch.faults)
    };
    assert_eq!(faults_of("kept", None), Ok(vec![crash(3), crash(15)]));
    assert_eq!(faults_of("calm", Some(&[])), Ok(vec![crash(3)]));
    assert_eq!(faults_of("later", Some(&[crash(10)])), Ok(vec![crash(3), crash(10)]));
    assert_eq!(faults_of("later", Some(&[crash(3), crash(10)])), Ok(vec![crash(3), crash(10)]));
    assert_eq!(faults_of("past", Some(&[crash(9)])), Err("fault_in_the_past"));
    assert_eq!(faults_of("calm", None), Err("different_save"));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_branch_stands_as_a_save_that_had_its_faults_from_the_start(
        (world, faults) in worlds_with_faults(4),
        seed: u64,
        share in 0..=4_u32,
    ) {
        let (shelf, horizon) = (Shelf::new(), world.ticks);
        let habitat = Habitat::new(world.clone(), Contract::default(), Names::default())?;
        let mut end = ours().init(&shelf.at("a"), &habitat, &faults)?;
        if !end.is_finished() {
            end = ours().advance(&shelf.at("a"), horizon, &Guard::default())?;
        }
        let tick = end.tick() * share / 4;
        let mut later = schedule(&world, seed, 6);
        later.retain(|fault| fault.tick() >= tick);
        let branch = ours().branch(&shelf.at("a"), tick, Some(&later), &shelf.at("b")).unwrap();
        prop_assert_eq!(facts(&branch), facts(&ours().verify(&shelf.at("b"))?));
    }
}
