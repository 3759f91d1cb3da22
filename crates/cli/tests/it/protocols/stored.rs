//! Proofs and receipts, which are checked with no program.

use std::fs;

use crewlab_protocol::Proof;
use serde_json::{Value, json};

use super::SENSOR;
use crate::common::Lab;

const SOUND: &str = "'exec:sh sensor.sh sound'";
const REPEATS: &str = "'exec:sh sensor.sh repeats'";

const PROOF: &[u8] = include_bytes!("../golden/protocol-v1.proof");
const RECEIPT: &[u8] = include_bytes!("../golden/protocol-v1.bin");

fn with_sensor() -> Lab {
    let lab = Lab::new();
    lab.write("sensor.sh", SENSOR);
    lab
}

fn table() -> Value {
    serde_json::to_value(Proof::from_bytes(PROOF).unwrap()).unwrap()
}

fn write_edited(lab: &Lab, edit: impl FnOnce(&mut Value)) {
    let mut proof = table();
    edit(&mut proof);
    lab.write("edited", serde_json::from_str::<Proof>(&proof.to_string()).unwrap().to_bytes());
}

#[test]
fn version_1_of_each_is_read_with_no_program() {
    let lab = Lab::new();
    lab.write("proof", PROOF).write("receipt", RECEIPT);
    assert_eq!(lab.run("verify proof --format json").exits(0).json()["result"], "proved");
    let run = lab.run("verify receipt --format json").exits(1).json();
    assert_eq!([&run["verdicts"][0]["result"], &run["faults"]], [&json!("fail"), &json!(1)]);
    for command in ["inspect receipt", "diff proof receipt", "view proof -o a", "view receipt -o b"]
    {
        lab.run(command).exits(0);
    }
}

#[test]
fn the_same_search_and_the_same_run_write_the_same_bytes() {
    let lab = with_sensor();
    for threads in [1, 3] {
        lab.run(&format!("explore {SOUND} --threads {threads} -o {threads}.proof")).exits(0);
    }
    assert!(fs::read(lab.path("1.proof")).unwrap() == fs::read(lab.path("3.proof")).unwrap());
    lab.write("twice.json", r#"[{"kind":"duplicate","src":"sensor","dest":"log","body":21}]"#);
    lab.run(&format!("run {REPEATS} --schedule twice.json --receipt receipt")).exits(1);
    assert!(fs::read(lab.path("receipt")).unwrap() == RECEIPT);
}

#[test]
fn against_tells_the_program_that_was_stored_from_another() {
    let lab = with_sensor();
    lab.write("proof", PROOF).write("receipt", RECEIPT);
    let verify =
        |file, program| lab.run(&format!("verify {file} --against {program} --format json"));
    assert_eq!(verify("proof", SOUND).exits(0).json()["against"], "exec:sh sensor.sh sound");
    assert_eq!(verify("proof", REPEATS).error_code(), "program_differs");
    let said = lab.run(&format!("verify proof --against {REPEATS}")).stderr;
    assert!(said.contains("\n   stored: ") && said.contains("\n   now: "), "{said}");
    verify("receipt", REPEATS).exits(1);
    assert_eq!(verify("receipt", SOUND).error_code(), "program_differs");
    verify("proof", &format!("{REPEATS} --programs {SOUND} --replaces log")).exits(0);
}

#[test]
fn a_missing_step_fails_verify_and_a_changed_one_fails_that_or_against() {
    let lab = with_sensor();
    for place in 0..table()["table"]["steps"].as_array().unwrap().len() {
        write_edited(&lab, |it| drop(it["table"]["steps"].as_array_mut().unwrap().remove(place)));
        assert_eq!(lab.run("verify edited --format json").error_code(), "missing_step", "{place}");
        write_edited(&lab, |it| it["table"]["steps"][place][1] = json!({"state": "changed"}));
        lab.run(&format!("verify edited --against {SOUND}")).exits(2);
    }
}

#[test]
fn a_table_that_hides_a_failure_verifies_alone_and_not_against_its_program() {
    let lab = with_sensor();
    let mut lenient = lab.command(&format!("explore {REPEATS} -o lenient.proof"));
    assert!(lenient.env("FAIL", "null").output().unwrap().status.success());
    let said = lab.run("verify lenient.proof").exits(0).stdout;
    assert!(said.contains("--against"), "{said}");
    let refused = lab.run(&format!("verify lenient.proof --against {REPEATS} --format json"));
    assert_eq!(refused.error_code(), "program_differs");
}

#[test]
fn what_is_cut_short_is_never_proved() {
    let lab = with_sensor();
    for length in [8, 9, PROOF.len() / 2, PROOF.len() - 1] {
        lab.write("cut", &PROOF[..length]);
        assert_eq!(lab.run("verify cut --format json").error_code(), "invalid_proof", "{length}");
    }
    lab.run(&format!("explore {SOUND} --budget 3 -o stopped.proof")).exits(3);
    lab.run("verify stopped.proof").exits(3);
    write_edited(&lab, |proof| proof["space"]["kinds"] = json!(["kill"]));
    lab.run("verify edited").exits(2);
}

#[test]
fn a_broken_protocol_is_stored_with_its_story() {
    let lab = with_sensor();
    lab.run(&format!("explore {REPEATS} -o broken.proof")).exits(1);
    let said = lab.run("verify broken.proof").exits(1).stdout;
    assert!(said.contains("3! log gets 21 from sensor, while a copy stays in flight"), "{said}");
}

#[test]
fn a_stored_failure_says_what_was_checked_again() {
    let lab = Lab::new();
    lab.write("sensor.sh", SENSOR).run("explore 'exec:sh sensor.sh repeats' -o s.proof").exits(1);
    let checked = "each failure, and only the runs with fewer faults";
    assert!(lab.run("verify s.proof").exits(1).stdout.contains(checked));
}
