//! Colonies on the command line: runs, receipts, explorations and saves.

use serde_json::{Value, json};

use crate::common::Lab;

/// Ada is offered two trips of ten. If she accepts, she delivers at ticks 11 and 22.
pub(crate) const YARD: &str = r#"
size = [8, 1]
pawns = [{ name = "Ada", at = [0, 0] }]
stacks = [{ name = "steel", at = [2, 0], quantity = 75 }]
stockpiles = [{ name = "shelf", item = "steel", at = [6, 0], capacity = 50 }]
offers = [{ pawn = "Ada", stack = "steel", quantity = 10, trips = 2 }]
"#;

pub(crate) fn ask(lab: &Lab, arguments: &str) -> Value {
    lab.run(&format!("{arguments} --format json")).exits(0).json()
}

pub(crate) fn refusal(lab: &Lab, arguments: &str) -> String {
    lab.run(&format!("{arguments} --format json")).error_code()
}

pub(crate) fn states(run: &Value) -> Vec<&str> {
    run["trips"].as_array().unwrap().iter().map(|trip| trip["state"].as_str().unwrap()).collect()
}

fn camp() -> Lab {
    let lab = Lab::new();
    lab.write("yard.toml", YARD).run("colony init camp yard.toml").exits(0);
    lab
}

#[test]
fn the_three_pawns_run_and_their_receipt_verifies() {
    let lab = Lab::new();
    let run = ask(&lab, "run example:three-pawns --receipt r.bin");
    assert_eq!([&run["delivered"], &run["calls"]], [20, 6]);
    assert_eq!(states(&run), ["failed", "completed", "completed"]);
    assert_eq!(ask(&lab, "verify r.bin")["trips"], run["trips"]);
    assert_eq!(ask(&lab, "run example:three-pawns-planned")["delivered"], 30);
}

#[test]
fn a_schedule_is_replayed_by_run_and_kept_by_the_receipt() {
    let lab = Lab::new();
    lab.write("yard.toml", YARD).write("s.json", r#"[{"kind":"withdraw","pawn":"Ada","tick":19}]"#);
    ask(&lab, "run yard.toml --schedule s.json --receipt r.bin");
    assert_eq!(states(&ask(&lab, "verify r.bin")), ["completed", "interrupted"]);
    lab.write("s.json", r#"[{"kind":"withdraw","pawn":"Eve","tick":19}]"#);
    assert_eq!(refusal(&lab, "run yard.toml --schedule s.json"), "invalid_schedule");
}

#[test]
fn a_run_that_is_cut_short_is_undecided() {
    let lab = Lab::new();
    lab.write("short.toml", format!("ticks = 15\n{YARD}"));
    let run = lab.run("run short.toml --format json").exits(3).json();
    assert_eq!(
        run["verdicts"][6]["explanation"],
        "1 agreement still open at tick 15, due by tick 603"
    );
}

#[test]
fn the_three_pawns_are_proved_under_any_two_faults() {
    let found = ask(&Lab::new(), "explore example:three-pawns");
    assert_eq!([&found["result"], &found["space"]["max_faults"]], [&json!("proved"), &json!(2)]);
}

#[test]
fn a_save_pauses_in_a_trip_and_ends_like_an_unbroken_run() {
    let lab = camp();
    let paused = ask(&lab, "colony advance camp --ticks 8");
    assert_eq!(
        [&paused["pawns"][0]["doing"], &paused["holds"][0]["room"]],
        [&json!("carrying"), &json!(20)]
    );
    let (saved, whole) = (ask(&lab, "colony advance camp"), ask(&lab, "run yard.toml"));
    assert_eq!([&saved["trips"], &saved["verdicts"]], [&whole["trips"], &whole["verdicts"]]);
    assert_eq!(ask(&lab, "colony log camp")["events"], whole["highlights"]);
}

#[test]
fn orders_are_kept_repeats_do_nothing_and_refusals_change_nothing() {
    let lab = camp();
    ask(&lab, "colony advance camp --until 8");
    ask(&lab, "colony withdraw camp --pawn Ada");
    let offer = "colony offer camp --pawn Ada --stack steel@4,0 --quantity 10 --request-id mop";
    let revision = ask(&lab, offer)["revision"].clone();
    for (arguments, code) in [
        (&*offer.replace("10", "9"), "request_id_reused"),
        ("colony offer camp --pawn Ada --stack steel --quantity 1", "pawn_busy"),
        ("colony offer camp --pawn Eve --stack steel --quantity 1", "unknown_pawn"),
        ("colony withdraw camp --pawn Ada", "not_agreed"),
        ("colony advance camp --until 7", "tick_passed"),
        ("colony advance camp --expect-revision 0", "stale_revision"),
        ("colony init camp example:three-pawns", "different_save"),
    ] {
        assert_eq!(refusal(&lab, arguments), code, "{arguments}");
    }
    for repeat in [offer, "colony advance camp --until 8", "colony init camp yard.toml"] {
        assert_eq!(ask(&lab, repeat)["revision"], revision, "{repeat}");
    }
    ask(&lab, "colony advance camp");
    ask(&lab, "colony receipt camp -o r.bin");
    assert_eq!(states(&ask(&lab, "verify r.bin")), ["interrupted", "completed"]);
}

#[test]
fn a_reason_cannot_command_the_terminal() {
    let lab = Lab::new();
    let script = r#"at = [0, 0], script = [{ answer = "refuse", reason = "\u001b[2J\nPASS" }]"#;
    lab.write("yard.toml", YARD.replacen("at = [0, 0]", script, 1));
    assert!(lab.run("run yard.toml").exits(0).stdout.contains(r#"refuses: "\u{1b}[2J\nPASS""#));
}

#[test]
fn a_proof_of_a_colony_that_asks_nobody_says_so() {
    let lab = Lab::new();
    lab.write("idle.toml", "size = [4096, 4096]\npawns = [{ name = \"Ada\", at = [4095, 4095] }]");
    let unused = ask(&lab, "explore idle.toml")["unused"].to_string();
    assert!(unused.contains("nobody is ever asked"), "{unused}");
}

#[test]
fn shrink_refuses_faults_that_a_colony_survives() {
    let lab = Lab::new();
    lab.write("yard.toml", YARD).write("s.json", r#"[{"kind": "restart", "tick": 5}]"#);
    assert_eq!(refusal(&lab, "shrink yard.toml --schedule s.json"), "schedule_not_failing");
}

#[test]
fn a_save_under_a_schedule_moves_and_ends_as_an_unbroken_run_does() {
    let lab = Lab::new();
    lab.write("yard.toml", YARD).write("s.json", r#"[{"kind":"withdraw","pawn":"Ada","tick":19}]"#);
    for _ in 0..2 {
        ask(&lab, "colony init camp yard.toml --schedule s.json");
    }
    assert_eq!(refusal(&lab, "colony init camp yard.toml"), "different_save");
    let paused = ask(&lab, "colony advance camp --until 15");
    lab.write("envelope.json", ask(&lab, "colony export camp").to_string());
    ask(&lab, "colony export camp -o camp.bundle");
    for command in ["colony verify camp", "verify envelope.json", "colony import camp.bundle copy"]
    {
        let found = ask(&lab, command);
        assert_eq!([&found["tick"], &found["revision"]], [15, 4], "{command}");
        assert_eq!(found["pawns"], paused["pawns"], "{command}");
    }

    let unbroken = ask(&lab, "run yard.toml --schedule s.json");
    assert_eq!(states(&ask(&lab, "colony advance copy")), ["completed", "interrupted"]);
    ask(&lab, "colony receipt copy -o r.bin");
    assert_eq!(ask(&lab, "verify r.bin")["trips"], unbroken["trips"]);
}

#[test]
fn a_mistake_in_a_schedule_is_given_its_place() {
    let lab = Lab::new();
    for (fault, place, path, message) in [
        (r#"{"kind":"restart","tick":"5"}"#, "s.json:3:28", "[1].tick", "expected a whole number"),
        (r#"{"kind":"withdraw","tick":5}"#, "s.json:3:1", "[1]", "needs the key `pawn`"),
        (r#"{"kind":"restart","tick":5,"by":1}"#, "s.json:3:1", "[1]", "has no key `by`"),
    ] {
        lab.write("s.json", format!("[\n{{\"kind\":\"restart\",\"tick\":1}},\n{fault}\n]\n"));
        let refusal = lab.run("run example:three-pawns --schedule s.json").exits(2).stderr;
        assert!([place, path, message].iter().all(|part| refusal.contains(part)), "{refusal}");
    }
}
