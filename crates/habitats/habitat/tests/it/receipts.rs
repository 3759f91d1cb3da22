//! Issuing, storing and verifying.

use crewlab_experiment::{Fault, Limits, LinkId, Names, Tick};
use crewlab_grade::Contract;
use crewlab_habitat::{Error, Habitat, verify};
use crewlab_model::{Digest, Model, Outcome, Report};
use crewlab_receipt::Receipt;
use crewlab_source::Diagnose;
use crewlab_testkit::{seeded, worlds_with_faults};
use proptest::prelude::*;

use crate::fixture;

fn receipt(habitat: &Habitat, faults: &[Fault]) -> Receipt {
    habitat.run_through(faults, &mut ()).unwrap().receipt().unwrap()
}

/// The same claim about another input, with its closing digest recomputed.
fn about(claim: &Receipt, input: Vec<u8>, report: &Report) -> Receipt {
    let faults: Vec<Fault> = claim.schedule().unwrap();
    Receipt::new(Habitat::MODEL, input, &faults, report, claim.points().to_vec()).unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_run_verifies_and_no_pause_changes_it((world, faults) in worlds_with_faults(6), pause in 0..40 as Tick) {
        let habitat = Habitat::new(world, Contract::default(), Names::default()).unwrap();
        let (whole, report) = Receipt::issue(Habitat::MODEL, habitat.to_bytes(), &habitat, &faults).unwrap();
        let mut run = habitat.start_run(&faults, &mut ()).unwrap();
        run.advance(pause, &mut ());
        prop_assert_eq!(run.receipt().is_some(), run.is_over());
        run.advance(Tick::MAX, &mut ());
        prop_assert_eq!(run.receipt(), Some(whole.clone()));
        prop_assert_eq!(habitat.judge(&faults).unwrap(), run.outcomes());

        let replayed = verify(&Receipt::from_bytes(&whole.to_bytes()).unwrap()).unwrap();
        prop_assert_eq!(replayed.habitat().experiment(), habitat.experiment());
        prop_assert_eq!(replayed.report(), report);
    }
}

#[test]
fn a_ports_receipt_is_small_and_verifies() {
    let claim = receipt(&fixture("ports/ports-lost-replies"), &[]);
    assert!(claim.to_bytes().len() <= 4096);
    assert_eq!(verify(&claim).unwrap().report().outcome(), Outcome::Pass);
}

#[test]
fn names_travel_but_change_no_work_and_no_event() {
    let named = fixture("ports/ports-calm");
    let bare = Habitat::new(named.experiment().clone(), named.contract().clone(), Names::default())
        .unwrap();
    let (with, without) = (receipt(&named, &[]), receipt(&bare, &[]));
    assert_eq!((with.points(), with.costs()), (without.points(), without.costs()));
    assert_eq!(verify(&with).unwrap().habitat().names().of(LinkId(40)), "west-ask");
}

#[test]
fn a_receipt_with_any_byte_changed_or_its_tail_cut_off_is_refused() {
    let bytes = receipt(&fixture("ports/ports-calm"), &[]).to_bytes();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert!(
            Receipt::from_bytes(&changed).is_err() && Receipt::from_bytes(&bytes[..at]).is_err()
        );
    }
}

#[test]
fn a_forger_who_recomputes_the_digest_is_caught_by_the_replay() {
    let habitat = fixture("ports/ports-calm");
    let lost = [Fault::Outage { link: LinkId(44), tick: 0, ticks: 128 }];
    let (calm, broken) = (receipt(&habitat, &[]), receipt(&habitat, &lost));
    let passing = habitat.run_through(&[], &mut ()).unwrap().report();
    let refusal = |forged: Receipt| verify(&forged).unwrap_err().to_string();

    assert!(
        refusal(about(&broken, habitat.to_bytes(), &passing)).contains("`acknowledgment` = pass")
    );
    let events = refusal(about(&calm, fixture("ports/ports-swapped").to_bytes(), &passing));
    assert!(events.contains("between instants 0 and 4"), "{events}");
}

#[test]
fn a_damaged_input_never_panics() {
    let bytes = fixture("teaching/alternating-bit").to_bytes();
    for at in 0..bytes.len() {
        assert!(Habitat::from_bytes(&bytes[..at]).is_err());
        for mask in [1, 0x80] {
            let mut changed = bytes.clone();
            changed[at] ^= mask;
            if let Ok(habitat) = Habitat::from_bytes(&changed) {
                habitat.start_run(&[], &mut ()).unwrap().advance(3, &mut ());
            }
        }
    }
    assert!(matches!(Habitat::from_bytes(&[99]), Err(Error::Version { version: 99, .. })));
}

#[test]
fn a_few_bytes_that_ask_for_billions_of_activations_are_refused_at_once() {
    let small = fixture("ports/ports-calm");
    let mut world = crewlab_testkit::crews::squads(200, 10_000_000);
    world.fuel = u64::MAX;
    let long = Habitat::new(
        world.validate(Limits::CREWLAB).unwrap(),
        Contract::default(),
        Names::default(),
    )
    .unwrap();
    let forged = about(&receipt(&small, &[]), long.to_bytes(), &Report::new(Vec::new()));
    assert_eq!(verify(&forged).unwrap_err().diagnostics()[0].code, "run_too_long");
}

#[test]
fn beacons_and_links_count_towards_a_long_run() {
    use crewlab_experiment::{Link, LinkId};
    use crewlab_testkit::terse::beacon;
    let length = |beacons: u16, links: u16| {
        let mut world = crewlab_testkit::crews::squads(8, 10_000_000);
        (world.fuel, world.width, world.height) = (u64::MAX, 300, 300);
        world.beacons.extend((0..beacons).map(|n| beacon(1000 + n, (n, 299), true)));
        let first = world.links[0];
        world.links.extend((0..links).map(|n| Link { id: LinkId(1000 + n), ..first }));
        let world = world.validate(Limits::CREWLAB).unwrap();
        Habitat::new(world, Contract::default(), Names::default()).unwrap().check_length().is_ok()
    };
    assert_eq!([length(50, 50), length(200, 0), length(0, 200)], [true, false, false]);
}

/// Between them these hold every condition, action, event, fault and fact. They must never change.
#[test]
fn receipts_of_the_first_release_still_verify() {
    let golden: [(&[u8], &str); 2] = [
        (
            include_bytes!("golden/strict-ports.bin"),
            "blake3:41b4a3eaaeb83bf37a4cbea9504e247740e8dd1f8035d3e56cf65b8da42aeefc",
        ),
        (
            include_bytes!("golden/every-word.bin"),
            "blake3:737377a7578c847b6efd36040d42f1fd7f74b047a56bb0a0106983e02ae586d2",
        ),
    ];
    for (bytes, experiment) in golden {
        let run = verify(&Receipt::from_bytes(bytes).unwrap()).unwrap();
        assert_eq!(
            Digest::of(&run.habitat().experiment().canonical_bytes()).to_string(),
            experiment
        );
        assert_eq!(run.receipt().unwrap().to_bytes(), bytes);
    }
}
