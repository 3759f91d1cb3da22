//! Runs in which some cells are driven from outside.

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{CellId, Fault, LinkId, Names};
use crewlab_grade::Contract;
use crewlab_habitat::{Drive, Habitat, verify};
use crewlab_model::{Model, Outcome};
use crewlab_receipt::Receipt;
use crewlab_rules::{Action, Rule};
use crewlab_source::Diagnose;
use crewlab_testkit::{seeded, worlds_with_faults};
use crewlab_trace::Activation;
use proptest::prelude::*;

use crate::fixture;

const REQUESTERS: [CellId; 2] = [CellId(10), CellId(11)];

fn ports() -> Drive {
    Drive::new(&fixture("ports/ports-calm"), &REQUESTERS).unwrap()
}

/// Asks until it hears the bit that it ordered, from its senses alone.
fn ask(senses: &[u8]) -> u8 {
    match (senses[0], senses[4]) {
        (1, _) => 0,
        (_, heard) if heard == 1 + senses[2] => 1,
        _ => 2,
    }
}

fn play(drive: &mut Drive, policy: fn(&[u8]) -> u8) -> Receipt {
    while drive.outcome().is_none() {
        drive.step(&Vec::from_iter(drive.senses().iter().map(|senses| policy(senses)))).unwrap();
    }
    drive.finish().unwrap().receipt().unwrap()
}

fn code<T: std::fmt::Debug>(result: Result<T, crewlab_habitat::Error>) -> &'static str {
    result.unwrap_err().diagnostics()[0].code
}

#[test]
fn a_driver_passes_or_fails_by_what_it_chooses_and_its_receipt_says_the_same() {
    let mut drive = ports();
    assert_eq!(
        drive.driven_cells()[0].actions,
        ["wait", "take adapter into answer then set state to confirmed", "send wanted to adapter"]
    );
    for (policy, outcome) in [(ask as fn(&[u8]) -> u8, Outcome::Pass), (|_| 2, Outcome::Fail)] {
        drive.reset(Some(7), &[Fault::Outage { link: LinkId(40), tick: 0, ticks: 9 }]).unwrap();
        let replayed = verify(&play(&mut drive, policy)).unwrap();
        assert_eq!((drive.outcome(), replayed.report().outcome()), (Some(outcome), outcome));
        assert_eq!(replayed.view().snapshot(), drive.view().snapshot());
        assert_eq!((replayed.habitat().experiment().seed, replayed.faults().len()), (7, 1));
        assert!(!replayed.habitat().is_self_contained());
    }
}

#[test]
fn the_stored_form_of_a_driven_run_never_changes() {
    let golden = include_bytes!("golden/driven.bin");
    let replayed = verify(&Receipt::from_bytes(golden).unwrap()).unwrap();
    assert_eq!(replayed.habitat().engine().driven(), REQUESTERS);
    assert_eq!(replayed.report().outcome(), Outcome::Pass);
    assert_eq!(replayed.receipt().unwrap().to_bytes(), golden);
}

#[test]
fn a_receipt_with_any_choice_changed_is_refused() {
    let mut drive = ports();
    let (claim, report) = (play(&mut drive, ask), drive.finish().unwrap().report());
    let length = claim.input().len();
    // The choices, and before them their count, the two cells and the count of those.
    for at in (length - 261..length).filter(|at| length - at > 250 || at % 31 == 0) {
        for value in [0, 1, 2, 3, 11].into_iter().filter(|&value| value != claim.input()[at]) {
            let (mut input, points) = (claim.input().to_vec(), claim.points().to_vec());
            input[at] = value;
            let forged = Receipt::new::<Fault>(Habitat::MODEL, input, &[], &report, points);
            assert!(verify(&forged.unwrap()).is_err(), "{value} at {at} of {length}");
        }
    }
}

#[test]
fn what_is_refused_changes_nothing() {
    let habitat = fixture("construction/construction-calm");
    let (first, child) =
        (habitat.experiment().cells[0].id, habitat.experiment().blueprints()[0].body.cell.id);
    for cells in [&[][..], &[first, first], &[child], &[CellId(999)]] {
        assert_eq!(code(Drive::new(&habitat, cells)), "invalid_drive");
    }
    let mut drive = ports();
    for actions in [&[2][..], &[2, 3], &[2, 2, 2]] {
        assert_eq!(code(drive.step(actions)), "invalid_action");
    }
    assert!(drive.reset(Some(7), &[Fault::Drop { link: LinkId(999), tick: 1 }]).is_err());
    assert_eq!(code(drive.finish()), "run_not_over");
    assert_eq!(play(&mut drive, ask), play(&mut ports(), ask));
    assert_eq!(code(drive.step(&[0, 0])), "run_over");
}

/// Every turn of a run, in order.
struct Turns(Vec<(u32, Activation)>);

impl Observer for Turns {
    fn activation(&mut self, turn: &Activation, _: Effect, view: View<'_>) {
        self.0.push((view.tick(), *turn));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    /// Only the work differs, since a driver pays for no conditions.
    #[test]
    fn a_driver_that_chooses_as_the_programs_do_leaves_the_same_world((world, faults) in worlds_with_faults(6)) {
        let habitat = Habitat::new(world.clone(), Contract::default(), Names::default()).unwrap();
        let mut turns = Turns(Vec::new());
        let own = habitat.run_through(&faults, &mut turns).unwrap();
        let cells = Vec::from_iter(world.cells.iter().map(|cell| cell.id).step_by(2));
        let Ok(mut drive) = Drive::new(&habitat, &cells) else { return Ok(()) };
        drive.reset(None, &faults).unwrap();
        while drive.outcome().is_none() {
            let (tick, menus) = (drive.view().tick() + 1, drive.habitat().experiment());
            let actions = Vec::from_iter(cells.iter().map(|&id| {
                let turn = turns.0.iter().find(|(at, turn)| *at == tick && turn.cell == id);
                let Some(rule) = turn.and_then(|(_, turn)| turn.rule) else { return 0 };
                let deed = Rule { when: vec![], ..world.cell(id).unwrap().program.rules()[usize::from(rule)] };
                let at = menus.cell(id).unwrap().program.rules().iter().position(|it| *it == deed);
                if deed == Rule::new([], Action::Wait) { 0 } else { at.unwrap() as u8 + 1 }
            }));
            drive.step(&actions).unwrap();
            for (driven, values) in drive.driven_cells().iter().zip(drive.senses()) {
                prop_assert_eq!(driven.senses.len(), values.len());
                prop_assert!(driven.senses.iter().zip(values).all(|(sense, &value)| u16::from(value) < sense.values));
            }
        }
        let replayed = verify(&drive.finish().unwrap().receipt().unwrap()).unwrap();
        prop_assert_eq!(replayed.view().snapshot(), drive.view().snapshot());
        prop_assert_eq!(Some(replayed.report().outcome()), drive.outcome());
        if own.view().status() == crewlab_trace::Status::Complete && drive.view().is_complete() {
            prop_assert_eq!(own.view().snapshot(), drive.view().snapshot());
        }
    }
}
