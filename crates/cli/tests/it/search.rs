//! `search` and `sweep`.

use std::fs;
use std::process::Stdio;

use crate::common::{Lab, Ran};

const ERRAND: &str = "search example:errand --edit caller,runner";

#[test]
fn both_forms_of_a_found_crew_run_at_the_work_reported() {
    let lab = Lab::new();
    for out in ["best.rules", "best.json"] {
        let found =
            lab.run(&format!("{ERRAND} --evaluations 800 -o {out} --format json")).exits(0).json();
        let run = lab.run(&format!("run example:errand --programs {out} --format json")).exits(0);
        assert_eq!(run.json()["work"], found["rows"][0]["work"]);
        assert!(run.json()["work"].as_u64() < found["starting_work"].as_u64());
    }
}

#[test]
fn a_study_accepts_what_was_found_without_its_transfer_cases() {
    let lab = Lab::new();
    lab.run("study fork example:ports ports").exits(0);
    let protocol = fs::read_to_string(lab.path("ports/study.toml")).unwrap();
    lab.write("ports/study.toml", protocol.replace("\"ports-slow-swapped\"", "\"no-such-case\""));
    lab.run("search ports/study.toml --arm keep --evaluations 60 --no-vary -o best.json").exits(0);
    lab.write("ports/study.toml", protocol);
    lab.run("study try ports --arm keep best.json").exits(0);
}

#[test]
fn a_tolerance_that_nothing_meets_is_undecided_and_writes_no_crew() {
    let lab = Lab::new();
    let flags = "--tolerate any --kinds drop --evaluations 50 -o best.rules";
    let ran = lab.run(&format!("{ERRAND} {flags}")).exits(3);
    assert!(ran.stdout.contains("none found") && ran.stdout.contains("What broke"), "{ran:?}");
    assert!(!lab.path("best.rules").exists());
}

#[cfg(unix)]
#[test]
#[ignore = "second tier: waits for a checkpoint"]
fn ctrl_c_keeps_the_best_crew_and_the_checkpoint() {
    let lab = Lab::new();
    let flags = "--seconds 600 --threads 1 --checkpoint s.json -o best.rules";
    let child = lab.command(&format!("{ERRAND} {flags}")).stdout(Stdio::piped()).spawn().unwrap();
    lab.shell("for _ in $(seq 600); do [ -e s.json ] && exit; sleep 0.1; done; exit 1");
    let was_saved = lab.path("s.json").exists();
    lab.shell(&format!("kill -INT {}", child.id())).exits(0);
    Ran::from(child.wait_with_output().unwrap()).exits(0);
    assert!(was_saved);
    lab.run("run example:errand --programs best.rules").exits(0);
}

#[test]
fn mistakes_are_refused_before_any_search() {
    let lab = Lab::new();
    lab.write("notes.json", "{}");
    lab.run(&format!("{ERRAND} --evaluations 1 --checkpoint s.json")).exits(0);
    for (command, code) in [
        ("search example:errand".to_owned(), "usage"),
        ("search example:errand --edit walker".to_owned(), "unknown_role"),
        ("search example:errand --edit runner,runner".to_owned(), "invalid_task"),
        (format!("{ERRAND} -o missing/best.rules"), "output_io"),
        (format!("{ERRAND} -o best.txt"), "usage"),
        (format!("{ERRAND} -o s.json --checkpoint ./s.json"), "usage"),
        (format!("{ERRAND} --tolerate 9"), "invalid_plan"),
        (format!("{ERRAND} --tolerate 1 --links nowhere"), "invalid_bounds"),
        (format!("{ERRAND} --checkpoint notes.json"), "invalid_input"),
        (format!("{ERRAND} --checkpoint s.json --seed 1"), "checkpoint_mismatch"),
        (format!("{ERRAND} --merge s.json"), "shard_mismatch"),
        ("sweep example:errand --set links.nowhere.delay=1".to_owned(), "unknown_parameter"),
        ("sweep example:errand --set ticks=1..1001 --seeds 1..1000".to_owned(), "invalid_sweep"),
        ("sweep --merge notes.json".to_owned(), "shard_mismatch"),
    ] {
        assert_eq!(lab.run(&format!("--format json {command}")).error_code(), code, "{command}");
    }
    assert_eq!(fs::read_to_string(lab.path("notes.json")).unwrap(), "{}");
}
