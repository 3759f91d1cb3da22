use std::fs;

use serde_json::json;

use super::unaddressed;
use crate::common::Lab;

/// The west lane loses every order from `tick` on.
fn outage(tick: u32) -> String {
    json!([{ "kind": "outage", "link": "west-order", "tick": tick, "ticks": 128 }]).to_string()
}

#[test]
fn a_moved_save_gives_the_receipt_of_an_unbroken_run_from_a_bundle_of_8_kib() {
    let lab = Lab::new();
    lab.write("late.json", r#"[{"kind":"delay","link":41,"tick":2,"by":9}]"#);
    lab.run("run example:ports-calm --schedule late.json --receipt cold.bin").exits(0);
    lab.report("init a example:ports-calm --schedule late.json");
    let paused = unaddressed(lab.report("advance a --until 5"));

    // As a file, as bytes through a pipe, and as JSON through a pipe.
    lab.report("export a -o a.bundle");
    assert_eq!(lab.report("import a.bundle b"), paused);
    for (format, copy) in [("text", "c"), ("json", "d")] {
        let export = format!("crewlab habitat export a --format {format}");
        let piped = lab.shell(&format!("{export} | crewlab --format json habitat import - {copy}"));
        assert_eq!(piped.exits(0).json(), paused);
    }

    assert_eq!(lab.report("advance d --until 128")["passed"], true);
    lab.report("receipt d -o saved.bin");
    assert_eq!(fs::read(lab.path("saved.bin")).unwrap(), fs::read(lab.path("cold.bin")).unwrap());
    assert!(lab.report("export d -o d.bundle")["bytes"].as_u64().unwrap() <= 8192);
}

#[test]
fn a_failed_contract_shows_in_the_exit_code_once_the_save_is_finished() {
    let lab = Lab::with_save();
    lab.write("storm.json", outage(1));
    lab.report("branch a stormy --tick 1 --schedule storm.json");
    lab.habitat("advance stormy --until 127").exits(0);
    for command in ["advance stormy --until 128", "status stormy", "verify stormy", "ports stormy"]
    {
        assert_eq!(lab.habitat(command).exits(1).json()["passed"], false, "{command}");
    }
    for command in ["log stormy", "export stormy -o lost", "import lost copy", "status a"] {
        lab.habitat(command).exits(0);
    }
}

#[test]
fn each_cause_has_its_own_code() {
    let lab = Lab::with_save();
    lab.write("mine/notes.txt", "").write("storm.json", outage(1)).write("junk", [0xff, 0]);
    lab.write("damaged/journal.sqlite", "not a database, though it is long enough to be asked");
    lab.write("crew.toml", "# mine");
    lab.write("cut.bundle", "CREWSAVE\x01abc").report("export a -o a.bundle");
    for (command, code) in [
        ("status nowhere", "not_a_save"),
        ("status damaged", "corrupt_save"),
        ("status a --tick 11", "tick_not_reached"),
        ("init mine example:ports-calm", "destination_occupied"),
        ("init deep/er example:ports-calm", "no_parent_directory"),
        ("init a example:ports-slow", "different_save"),
        ("advance a --until 20 --expect-revision 0", "stale_revision"),
        ("advance a --until 20 --request-id first", "request_id_reused"),
        ("advance a --until 20 --request-id init", "invalid_request_id"),
        ("advance a --until 9", "until_out_of_range"),
        ("recover a", "nothing_pending"),
        ("receipt a -o r.bin", "save_not_finished"),
        ("journey a", "contract_mismatch"),
        ("branch a b --tick 5 --schedule storm.json", "fault_in_the_past"),
        ("import storm.json b", "not_a_bundle"),
        ("import junk b", "not_a_bundle"),
        ("import cut.bundle b", "corrupt_bundle"),
        ("import a.bundle b --contract ports", "usage"),
        ("export a -o a/journal.sqlite", "output_exists"),
        ("export a -o crew.toml", "output_exists"),
    ] {
        assert_eq!(lab.habitat(command).error_code(), code, "{command}");
    }
    assert_eq!(lab.report("status a")["revision"], 2);
    assert!(!lab.path("b").exists());
}

#[test]
fn a_fault_that_does_not_fit_a_branch_is_shown_in_its_file() {
    let lab = Lab::with_save();
    lab.write("typo.json", "[\n{\"kind\": \"drop\", \"link\": 999, \"tick\": 7}\n]");
    let refusal = lab.run("habitat branch a b --tick 5 --schedule typo.json").exits(2);
    assert!(refusal.stderr.contains("typo.json:2:"), "{}", refusal.stderr);
}

#[test]
fn ordinary_paths_and_stray_files_are_no_obstacle() {
    let lab = Lab::with_save();
    lab.write("a/.DS_Store", "").write("below/file", "");
    let report = lab.report("status a");
    assert_eq!(lab.report("status below/../a/"), report);
    lab.report("export a -o a.bundle");
    assert_eq!(lab.report("import a.bundle 'file:é 1?mode=ro'"), report);
    assert!(lab.path("file:é 1?mode=ro/journal.sqlite").exists());
}

#[test]
fn a_case_can_be_piped_into_a_save_in_every_format() {
    let lab = Lab::new();
    assert!(lab.report("cases")["examples"].as_array().unwrap().contains(&json!("answer-calm")));
    for format in ["text", "json", "platonik"] {
        let habitat = format!("crewlab --format {format} habitat");
        lab.shell(&format!("{habitat} case answer-calm | {habitat} init {format} -")).exits(0);
    }
    lab.report("advance platonik --until 128");
    assert_eq!(lab.report("journey platonik")["verdicts"][0]["id"], "useful_keeper");
}

#[test]
fn a_paused_save_is_inspected_and_compared_as_far_as_it_has_come() {
    let lab = Lab::with_save();
    let ask = |command: &str| lab.run(&format!("{command} --format json")).exits(0).json();
    let mut events = ask("inspect example:ports-calm")["events"].take();
    events.as_array_mut().unwrap().retain(|event| event["at"].as_u64() <= Some(10));
    assert_eq!(ask("inspect a")["events"], events);
    assert_eq!(ask("inspect a --work")["total"], lab.report("status a")["work"]);
    assert_eq!(lab.run("inspect a --tick 11 --format json").error_code(), "out_of_range");
    assert_eq!(ask("diff a a")["differs"], false);
    assert_eq!(ask("diff a example:ports-calm")["parts_at"], 11);
}
