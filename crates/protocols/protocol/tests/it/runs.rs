//! Single runs: schedules, stories, sampling and shrinking.

use crewlab_protocol::{
    Conclusion, Fate, FaultKind, Limits, MaxFaults, Network, Outcome, Play, Program, Search,
    count_faults, summary,
};
use serde_json::{Value, json};

use crate::relay::{relay, schedule, unwatched};

fn job(kind: &str, late: bool) -> Value {
    json!({"kind": kind, "src": "boss", "dest": "worker", "body": 1, "late": late})
}

#[test]
fn a_failure_reads_as_a_story() {
    insta::assert_snapshot!(summary("relay", &Search::new(&relay(false)).explore().unwrap()));
}

#[test]
fn a_proof_states_its_space() {
    insta::assert_snapshot!(summary("relay", &Search::new(&relay(true)).explore().unwrap()));
}

#[test]
#[should_panic(expected = "`once` fails with 1 fault")]
fn a_broken_protocol_fails_the_test_that_checks_it() {
    crewlab_protocol::assert_proved(&relay(false));
}

#[test]
fn a_diagram_pairs_each_arrival_with_its_send() {
    let steps = schedule(json!([
        job("duplicate", false), {"kind": "crash", "node": "worker"}, {"kind": "timeout", "node": "boss", "name": "again"},
        job("drop", false), {"kind": "kill", "node": "boss"}, job("deliver", true),
    ]));
    let system = relay(false);
    let run = Play::new(&system).schedule(&steps).run().unwrap();
    let arrows: Vec<_> = run
        .arrows(Network::Unordered)
        .iter()
        .map(|arrow| (arrow.sent, arrow.ended, arrow.fate))
        .collect();
    use Fate::{Arrived, Lost};
    assert_eq!(
        arrows,
        [
            (1, Some(3), Arrived),
            (1, Some(8), Arrived),
            (3, Some(7), Lost),
            (5, Some(6), Lost),
            (8, Some(8), Lost)
        ]
    );
    insta::assert_snapshot!(run.story().join("\n") + "\n\n" + &run.mermaid(system.description()));
}

#[test]
fn a_forgery_that_cannot_reach_its_node_is_lost() {
    let system = relay(true).forgery("boss", "worker", 2);
    let forge = json!({"kind": "forge", "src": "boss", "dest": "worker", "body": 2});
    for (first, expected) in [
        (json!({"kind": "kill", "node": "worker"}), (Some(4), Fate::Lost)),
        (json!({"kind": "partition", "side": ["worker"]}), (Some(4), Fate::Lost)),
        (job("drop", false), (None, Fate::InFlight)),
    ] {
        let steps = schedule(json!([first, forge]));
        let run = Play::new(&system).schedule(&steps).steps(0).run().unwrap();
        let forged = run.arrows(Network::Unordered).pop().unwrap();
        assert_eq!((forged.ended, forged.fate), expected, "{first}");
    }
}

#[test]
fn what_promises_nothing_has_no_tolerance() {
    let system = unwatched(true);
    let found = Search::new(&system).kinds([FaultKind::Drop]).tolerance(true).explore().unwrap();
    assert_eq!((found.result, found.tolerance), (Conclusion::Undecided, vec![]));
}

#[test]
fn a_step_that_cannot_be_taken_is_refused_with_those_that_can() {
    let system = relay(true);
    let refusal = |step: Value| {
        Play::new(&system).schedule(&schedule(json!([step]))).run().unwrap_err().to_string()
    };
    let cut = json!({"kind": "deliver", "src": "boss", "dest": "worker", "body": 1, "cut": 5});
    let timer = json!({"kind": "timer", "node": "boss", "name": "again"});
    let everyone = json!({"kind": "partition", "side": ["boss", "worker"]});
    insta::assert_snapshot!([job("deliver", true), cut, timer, everyone].map(refusal).join("\n\n"));
    let late = schedule(json!([job("deliver", true)]));
    assert_eq!(
        Play::new(&system).schedule(&late).loosely().run().unwrap().outcome(),
        Outcome::Pass
    );
}

#[test]
fn what_is_owed_is_judged_from_the_last_state() {
    let system = relay(true);
    let verdict = |steps| {
        Play::new(&system).schedule(&schedule(steps)).steps(0).run().unwrap().verdicts[0].result
    };
    assert_eq!(verdict(json!([job("drop", false)])), Outcome::Pass);
    assert_eq!(verdict(json!([{"kind": "kill", "node": "worker"}])), Outcome::Fail);
}

#[test]
fn a_sample_finds_a_failure_and_shrinks_it_to_the_fewest_faults() {
    for is_guided in [false, true] {
        let found = Search::new(&relay(false)).max_faults(6).sample(1, 500, is_guided).unwrap();
        assert_eq!((found.result, found.counterexamples[0].faults()), (Conclusion::Broken, 1));
    }
}

#[test]
fn shrinking_drops_the_faults_that_do_not_matter() {
    let steps = schedule(json!([
        job("drop", false), {"kind": "timer", "node": "boss", "name": "again"}, job("delay", false),
        job("duplicate", true), {"kind": "crash", "node": "worker"}, job("deliver", true),
    ]));
    let shrunk = Search::new(&relay(false)).shrink(&steps).unwrap();
    assert_eq!(
        (shrunk.faults_before, count_faults(&shrunk.schedule), shrunk.minimal),
        (4, 1, true)
    );
    assert_eq!(
        Search::new(&relay(true)).shrink(&steps).unwrap_err().code(),
        "schedule_not_failing"
    );
}

#[test]
fn the_tolerance_is_exact_only_where_the_space_ends() {
    let system = relay(true);
    let kinds = [FaultKind::Drop, FaultKind::Duplicate, FaultKind::Kill];
    let found = Search::new(&system).kinds(kinds).max_faults(0).tolerance(false).explore().unwrap();
    let tolerance: Vec<_> = found.tolerance.iter().map(ToString::to_string).collect();
    assert_eq!(tolerance, ["any", "at least 10", "0"]);
}

#[test]
fn threads_change_nothing_even_where_a_budget_ends_the_search() {
    let system = relay(true);
    let search = |threads| {
        let limits = Limits::default().threads(threads).steps(100_000);
        Search::new(&system).max_faults(MaxFaults::Any).limits(limits).explore().unwrap()
    };
    assert_eq!(search(1).result, Conclusion::Undecided);
    assert_eq!(search(1), search(3));
}
