//! A study that is killed at each of its steps.

use std::fs;

use crewlab_save::{History, Journal};
use crewlab_study::Summary;

use crate::common::{Bench, ONCE, TWICE, case, file};

const KIND: &str = "study/1";

/// Each step's intent and entry.
pub(crate) fn steps(bench: &Bench) -> Vec<(Vec<u8>, Vec<u8>)> {
    let journal = Journal::open(&bench.path("ledger"), KIND).unwrap();
    let requests = journal.history().requests().iter();
    requests.map(|it| (it.command().into(), it.outcome().unwrap().into())).collect()
}

/// Gives `bench` the ledger that a process leaves if it dies in the last of `steps`.
pub(crate) fn kill_in_last(bench: &Bench, steps: &[(Vec<u8>, Vec<u8>)]) {
    let mut history = History::new(KIND, Vec::new());
    for (number, (intent, entry)) in (1..).zip(steps) {
        history.begin(format!("step-{number}").parse().unwrap(), intent.clone()).unwrap();
        if number < steps.len() {
            history.complete(entry.clone()).unwrap();
        }
    }
    let _ = fs::remove_dir_all(bench.path("ledger"));
    Journal::create(&bench.path("ledger"), history).unwrap();
}

fn position(steps: &[(Vec<u8>, Vec<u8>)], stage: &str) -> usize {
    steps.iter().position(|(intent, _)| String::from_utf8_lossy(intent).contains(stage)).unwrap()
}

fn charges(summary: Summary) -> Vec<(String, u64)> {
    summary.executions.into_iter().filter(|(account, _)| account != "tries").collect()
}

#[test]
fn killed_in_any_step_it_finishes_with_the_same_record_and_charges() {
    let whole = Bench::tight().with_submissions();
    let (summary, steps) = (whole.study().run().unwrap(), steps(&whole));
    assert!(steps.len() > 35);
    for last in 0..steps.len() {
        let bench = Bench::tight().with_submissions();
        kill_in_last(&bench, &steps[..=last]);
        let resumed = bench.study().run().unwrap();
        assert_eq!((&resumed.executions, &resumed.arms), (&summary.executions, &summary.arms));
        // Only a measurement could come out otherwise, so only its attempts are all shown.
        let is_measurement = last == position(&steps, "capacity");
        assert_eq!(bench.study().has_same_record(&whole.study()).unwrap(), !is_measurement);
        if is_measurement {
            bench.study().admit().unwrap();
        }
    }
}

#[test]
fn practice_after_a_kill_does_not_make_the_step_cost_twice() {
    let whole = Bench::tight().with_submissions();
    let (summary, steps) = (whole.study().run().unwrap(), steps(&whole));
    for stage in ["calibration", "freeze", "training", "proof"] {
        let bench = Bench::tight().with_submissions();
        kill_in_last(&bench, &steps[..=position(&steps, stage)]);
        bench.study().practice(Some("keep"), &file("caller.rules", TWICE)).unwrap();
        assert_eq!(charges(bench.study().run().unwrap()), charges(summary.clone()), "{stage}");
        bench.study().admit().unwrap();
    }
}

#[test]
fn a_kill_neither_costs_an_entrant_a_slot_nor_gives_one_back() {
    let first = || file("caller.rules", ONCE).called("first");
    let bench = Bench::tight();
    let (slot, steps) = (bench.study().submit(Some("keep"), first()).unwrap(), steps(&bench));
    for last in position(&steps, "training")..steps.len() {
        kill_in_last(&bench, &steps[..=last]);
        assert_eq!(bench.study().submit(Some("keep"), first()).unwrap(), slot);
        assert_eq!(bench.study().status().unwrap().arms[0].slots_left, 1);

        kill_in_last(&bench, &steps[..=last]);
        let other = bench.study().submit(Some("keep"), file("caller.rules", TWICE)).unwrap();
        assert_eq!(bench.study().status().unwrap().arms[0].slots, [slot.clone(), other]);
    }
}

#[test]
fn a_step_of_a_draft_that_then_changes_stays_charged() {
    let bench = Bench::new().with_submissions();
    let whole = bench.study().qualify().unwrap().executions["qualification"];
    kill_in_last(&bench, &steps(&bench)[..1]);
    bench.write("cases/far.toml", &case(4));
    assert_eq!(bench.study().run().unwrap().executions["qualification"], 2 + whole);
    bench.study().admit().unwrap();
}

#[test]
fn a_ledger_that_charged_an_interruption_in_full_goes_on_and_is_admitted() {
    let bench = Bench::new().with_submissions();
    let whole = bench.study().qualify().unwrap().executions["qualification"];
    let first = steps(&bench).remove(0);
    let intent = String::from_utf8_lossy(&first.0);
    let entry =
        format!(r#"{{"intent":{intent},"executions":2,"micros":0,"finding":"interrupted"}}"#);
    kill_in_last(&bench, &[(first.0.clone(), entry.into()), first]);
    assert_eq!(bench.study().run().unwrap().executions["qualification"], 2 + whole);
    bench.study().admit().unwrap();
}
