//! What the commands say of the built-in protocols.

use serde_json::json;

use crate::common::Lab;

const BROKEN: &str = "example:payment-fresh-key";

/// A lab with a counterexample in `twice.json`.
fn with_counterexample() -> Lab {
    let lab = Lab::new();
    let found = lab.run(&format!("explore {BROKEN} --format json")).exits(1).json();
    lab.write("twice.json", found["counterexamples"][0]["schedule"].to_string());
    lab
}

/// What `explore` prints, but for the number of states, which any new reduction changes.
fn report(example: &str, exit: i32) -> String {
    let said = Lab::new().run(&format!("explore {example}")).exits(exit).stdout;
    let (before, after) = said.split_once(" states").unwrap();
    format!("{}N states{after}", before.trim_end_matches(|letter: char| letter.is_ascii_digit()))
}

#[test]
fn a_break_is_a_numbered_story_that_counts_only_its_faults() {
    insta::assert_snapshot!(report(BROKEN, 1));
}

#[test]
fn a_proof_speaks_of_states_and_of_what_was_not_tried() {
    insta::assert_snapshot!(report("example:payment", 0));
}

#[test]
fn a_search_that_is_cut_short_says_what_grew() {
    let said = Lab::new().run("explore example:raft --budget 3000").exits(3).stdout;
    assert!(said.contains("the budget ran out") && said.contains("grew the most"), "{said}");
}

#[test]
fn an_example_brings_its_own_flags_and_the_users_take_their_place() {
    let lab = Lab::new();
    let found = lab.run("explore example:commit-blocked --format json").exits(1).json();
    assert_eq!(found["counterexamples"][0]["cause"], json!(["kill"]));
    assert_eq!(found["space"]["bounds"]["nodes_that_may_fail"], "coordinator");
    lab.run("explore example:commit-blocked --kinds drop --max-faults 1").exits(0);
    lab.run("explore example:payment-fresh-key --nodes gateway --max-faults 1").exits(0);
}

#[test]
fn reductions_change_the_number_of_states_and_not_the_result() {
    let lab = Lab::new();
    let states = |flag: &str| {
        let ran = lab.run(&format!("explore example:raft --max-faults 0 {flag} --format json"));
        ran.exits(0).json()["states"].as_u64().unwrap()
    };
    assert!(states("") < states("--no-reductions"));
}

#[test]
fn a_seed_chooses_the_free_steps_of_a_run() {
    let lab = Lab::new();
    let steps = |seed: u8| {
        lab.run(&format!("run example:commit --seed {seed} --format json")).json()["schedule"]
            .take()
    };
    assert_eq!(steps(1), steps(1));
    assert!((2..6).any(|seed| steps(seed) != steps(1)));
}

#[test]
fn a_kept_schedule_fails_until_the_fix_and_still_plays_after_it() {
    let lab = Lab::new();
    lab.run("explore example:lease-unfenced --keep kept").exits(1);
    lab.run("explore example:lease-unfenced --rerun kept").exits(1);
    lab.run("explore example:lease --rerun kept").exits(0);

    lab.write("gone.json", r#"[{"kind":"timer","node":"gateway","name":"never-set"}]"#);
    let run = "run example:payment --schedule gone.json";
    assert_eq!(lab.run(&format!("{run} --format json")).error_code(), "invalid_schedule");
    lab.run(&format!("{run} --loosely")).exits(0);
}

#[test]
fn shrinking_removes_the_faults_that_do_not_matter() {
    let lab = with_counterexample();
    let mut steps: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(lab.path("twice.json")).unwrap()).unwrap();
    let first = steps.iter().position(|step| step["kind"] != "start").unwrap();
    steps.insert(first, json!({"kind": "crash", "node": "gateway"}));
    lab.write("long.json", json!(steps).to_string());
    let said = lab.run(&format!("shrink {BROKEN} --schedule long.json -o short.json")).exits(0);
    assert!(said.stdout.contains("from 2 faults to 1;"), "{}", said.stdout);
    assert!(said.stdout.contains("! checkout crashes"), "{}", said.stdout);
    lab.run(&format!("run {BROKEN} --schedule short.json")).exits(1);
}

#[test]
fn a_run_can_be_had_as_mermaid() {
    let lab = with_counterexample();
    lab.run(&format!("run {BROKEN} --schedule twice.json --receipt r.bin")).exits(1);
    insta::assert_snapshot!(lab.run("inspect r.bin --mermaid").exits(0).stdout);
    assert_eq!(lab.run("inspect example:errand --mermaid --format json").error_code(), "usage");
}

#[test]
fn junit_passes_only_what_is_proved() {
    let lab = Lab::new();
    let junit = |example: &str| {
        lab.run(&format!("explore {example} --junit found.xml"));
        std::fs::read_to_string(lab.path("found.xml")).unwrap()
    };
    let (proved, broken) = (junit("example:payment"), junit(BROKEN));
    assert!(!proved.contains("<failure") && !proved.contains("0 schedules"), "{proved}");
    assert!(broken.contains("<failure") && !broken.contains("0 schedules"), "{broken}");
}

#[test]
fn flags_that_do_not_fit_are_refused() {
    let lab = Lab::new();
    for arguments in [
        "explore example:payment --kinds flip",
        "explore example:payment --nodes nobody",
        "explore example:payment --max-delay 3",
        "explore example:payment --shard 1/2",
        "explore example:payment --strategy random -o sample.proof",
        "explore example:errand --no-reductions",
        "run example:errand --seed 1",
        "run example:payment --replaces gateway",
        "run example:payment --programs example:lease --replaces gateway",
        "run exec:",
        "new protocol bank.rs",
    ] {
        let refused = lab.run(&format!("{arguments} --format json")).exits(2).stderr;
        assert!(refused.starts_with(r#"{"error":{"code":"usage""#), "{arguments}: {refused}");
    }
}
