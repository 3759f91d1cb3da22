use crewlab_experiment::{Experiment, Names};
use crewlab_grade::Contract;
use crewlab_habitat::Habitat;
use crewlab_habitat::save::Guard;
use crewlab_testkit::{crews, seeded, worlds_with_faults};
use crewlab_trace::Status;
use proptest::prelude::*;
use serde_json::json;

use super::*;

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn however_a_run_is_cut_and_moved_it_ends_as_an_unbroken_one(
        (world, faults) in worlds_with_faults(4),
        steps in prop::collection::vec(1..9_u32, 0..4),
    ) {
        let (shelf, horizon) = (Shelf::new(), world.ticks);
        let habitat = Habitat::new(world, Contract::default(), Names::default())?;
        let mut cold = habitat.start_run(&faults, &mut ())?;
        let mut here = shelf.at("start");
        let mut saved = ours().init(&here, &habitat, &faults).unwrap();
        for step in steps.into_iter().chain([horizon]) {
            if saved.is_finished() {
                break;
            }
            let until = horizon.min(saved.tick() + step);
            saved = ours().advance(&here, until, &Guard::default()).unwrap();
            cold.advance(until, &mut ());
            prop_assert_eq!(&saved.state, &cold.view().snapshot());
            prop_assert_eq!(&saved.report, &cold.report());

            let bundle = ours().export(&here).unwrap();
            here = shelf.at(&until.to_string());
            prop_assert_eq!(facts(&ours().import(&bundle, &here).unwrap()), facts(&saved));
            prop_assert_eq!(ours().export(&here)?, bundle);
        }
        let unbroken = habitat.run_through(&faults, &mut ())?.receipt();
        prop_assert_eq!(Some(ours().receipt(&here).unwrap()), unbroken);
    }
}

#[test]
fn a_repeated_request_gets_its_first_answer_and_writes_nothing() {
    let shelf = Shelf::new();
    let save = shelf.at("a");
    let started = ours().init(&save, &workshop(), &[]).unwrap();
    let first = ours().advance(&save, 8, &guard("first", 0)).unwrap();
    ours().advance(&save, 40, &guard("second", 2)).unwrap();
    let before = history(&save);

    assert_eq!(json!(ours().init(&save, &workshop(), &[]).unwrap()), json!(started));
    assert_eq!(json!(ours().advance(&save, 8, &guard("first", 0)).unwrap()), json!(first));
    assert_eq!(json!(ours().recover(&save, &guard("first", 1)).unwrap()), json!(first));
    let unguarded = ours().advance(&save, 40, &Guard::default()).unwrap();
    assert_eq!(unguarded.request_id.as_deref(), Some("second"));
    assert_eq!(history(&save), before);
}

#[test]
fn each_refusal_has_its_own_code_and_binds_nothing() {
    let shelf = Shelf::new();
    let save = shelf.played("a", &workshop(), &[8]);
    let before = history(&save);
    for (until, id, revision, expected) in [
        (9, "leg-8", 0, "request_id_reused"),
        (9, "next", 0, "stale_revision"),
        (8, "next", 2, "until_out_of_range"),
        (41, "next", 2, "until_out_of_range"),
    ] {
        assert_eq!(code(ours().advance(&save, until, &guard(id, revision))), expected);
    }
    assert_eq!(code(ours().recover(&save, &Guard::default())), "nothing_pending");
    assert_eq!(code(ours().receipt(&save)), "save_not_finished");
    assert_eq!(code(ours().init(&save, &habitat_of(crews::squads(3, 9)), &[])), "different_save");
    assert_eq!(history(&save), before);

    assert!(ours().advance(&save, 40, &guard("next", 2)).unwrap().is_finished());
    assert_eq!(code(ours().advance(&save, 40, &guard("more", 4))), "save_finished");
}

#[test]
fn a_pending_advance_shows_the_past_travels_and_ends_as_if_never_interrupted() {
    let shelf = Shelf::new();
    let whole = ours().advance(&shelf.played("whole", &workshop(), &[8]), 20, &guard("cut", 2));
    let whole = json!(whole.unwrap());
    let save = shelf.played("a", &workshop(), &[8]);
    interrupt(&save, "cut", 20);

    let waiting = json!(ours().status(&save).unwrap());
    let shown = ["revision", "advances", "tick", "pending_until"].map(|key| &waiting[key]);
    assert_eq!(shown, [3, 2, 8, 20]);
    assert_eq!(code(ours().advance(&save, 30, &guard("other", 3))), "request_pending");
    assert_eq!(code(theirs().recover(&save, &guard("cut", 2))), "stale_revision");

    let bundle = ours().export(&save).unwrap();
    let copy = |name| {
        assert_eq!(json!(ours().import(&bundle, &shelf.at(name)).unwrap()), waiting);
        shelf.at(name)
    };
    let [b, c, d] = ["b", "c", "d"].map(copy);
    assert_eq!(json!(ours().advance(&save, 20, &guard("cut", 2)).unwrap()), whole);
    assert_eq!(json!(ours().recover(&b, &guard("cut", 3)).unwrap()), whole);
    assert_eq!(json!(ours().recover(&c, &guard("cut", 2)).unwrap()), whole);
    assert_eq!(json!(ours().recover(&d, &Guard::default()).unwrap()), whole);

    assert_eq!(json!(ours().import(&bundle, &b).unwrap()), waiting);
    assert_eq!(history(&b).revision(), 4);
    assert_eq!(code(theirs().import(&bundle, &b)), "save_exists");
}

#[test]
fn a_save_whose_fuel_does_not_cover_loading_is_born_finished() {
    let shelf = Shelf::new();
    let habitat = habitat_of(Experiment { fuel: 10, ..crews::workshop() });
    let saved = ours().init(&shelf.at("a"), &habitat, &[]).unwrap();
    assert_eq!((saved.tick(), saved.status), (0, Some(Status::FuelExhausted)));
    assert_eq!(code(ours().advance(&shelf.at("a"), 1, &Guard::default())), "save_finished");
    let bundle = ours().export(&shelf.at("a")).unwrap();
    assert_eq!(facts(&ours().import(&bundle, &shelf.at("b")).unwrap()), facts(&saved));
}

#[test]
fn a_very_long_run_is_verified_or_imported_only_when_allowed() {
    let shelf = Shelf::new();
    let habitat =
        habitat_of(Experiment { fuel: u64::MAX, ticks: 10_000_000, ..crews::squads(200, 9) });
    let save = shelf.played("a", &habitat, &[2]);
    let bundle = ours().export(&save).unwrap();
    assert_eq!(code(ours().verify(&save)), "run_too_long");
    assert_eq!(code(ours().verify_bundle(&bundle)), "run_too_long");
    assert_eq!(code(ours().import(&bundle, &shelf.at("b"))), "run_too_long");
    let mut patient = ours();
    patient.allow_long_run = true;
    assert_eq!(patient.verify_bundle(&bundle).unwrap().0.tick(), 2);
    assert_eq!(patient.import(&bundle, &shelf.at("b")).unwrap().tick(), 2);
}
