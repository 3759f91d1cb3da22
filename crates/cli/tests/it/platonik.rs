//! `--format platonik`, for the commands that need no save.

use serde_json::{Value, json};

use crate::common::{Lab, Ran};

fn platonik(lab: &Lab, arguments: &str) -> Ran {
    lab.run(&format!("{arguments} --format platonik"))
}

fn example(lab: &Lab, name: &str) -> Value {
    platonik(lab, &format!("example {name}")).exits(0).json()
}

/// Runs `experiment` from a file with no extension, and keeps its receipt as `receipt`.
fn issue(lab: &Lab, experiment: &Value, exit: i32) -> Value {
    lab.write("world", experiment.to_string());
    let ran = platonik(lab, "run world").exits(exit);
    assert!(
        ran.stdout.starts_with("{\n  \"schema\": \"platonik-receipt-v1\",\n")
            && ran.stderr.is_empty()
    );
    lab.write("receipt", &ran.stdout);
    ran.json()
}

fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().map(String::as_str).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_receipt_is_verified_graded_and_drawn_with_one_execution_each() {
    let lab = Lab::new();
    let receipt = issue(&lab, &example(&lab, "ports-calm"), 0);
    let once = |command: &str| {
        let ran = platonik(&lab, &format!("--metrics {command} receipt")).exits(0);
        assert_eq!(serde_json::from_str::<Value>(&ran.stderr).unwrap()["engine_executions"], 1);
        ran
    };
    assert_eq!(
        keys(&once("verify").json()),
        "schema verified passed protocol experiment_hash result_hash ticks_completed work"
    );
    assert!(once("inspect").stdout.contains("tick 128: work "));
    let grade = once("habitat ports-check").json();
    assert_eq!(
        (&grade["phase"], &grade["result_hash"]),
        (&json!("complete"), &receipt["result_hash"])
    );
    assert_eq!(
        keys(&grade),
        "schema experiment_hash evidence_hash result_hash tick horizon phase commitments custody_passed \
         acknowledgments_passed safety_passed service_passed commitments_passed"
    );

    // Each format reads the other's receipts.
    lab.run("verify receipt --contract ports").exits(0);
    lab.run("run example:ports-calm --receipt r.bin").exits(0);
    assert_eq!(platonik(&lab, "habitat ports-check r.bin").exits(0).json(), grade);
}

#[test]
fn only_running_a_lost_mission_exits_1() {
    let lab = Lab::new();
    let mut experiment = example(&lab, "answer-calm");
    experiment["fuel"] = json!(10);
    issue(&lab, &experiment, 1);
    assert_eq!(platonik(&lab, "verify receipt").exits(0).json()["passed"], false);
    let grade = platonik(&lab, "habitat answer receipt").exits(0).json();
    assert_eq!(
        (&grade["phase"], &grade["answer"]),
        (&json!("finished_without_answer"), &Value::Null)
    );
    assert_eq!(platonik(&lab, "habitat ports-check receipt").error_code(), "invalid_habitat");
}

#[test]
fn a_refused_experiment_has_platoniks_code() {
    let lab = Lab::new();
    let sound = example(&lab, "ports-calm");
    let cases = [
        ("/ticks", json!(129), "invalid_experiment"),
        ("/version", json!(5), "invalid_experiment"),
        ("/width", json!(33), "invalid_experiment"),
        ("/width", json!(256), "invalid_json"),
        ("/links/0/to_port", json!(4), "invalid_experiment"),
        ("/seed", json!(1.5), "invalid_json"),
    ];
    for (pointer, value, code) in cases {
        let mut experiment = sound.clone();
        *experiment.pointer_mut(pointer).unwrap() = value;
        lab.write("world", experiment.to_string());
        assert_eq!(platonik(&lab, "run world").error_code(), code, "{pointer}");
    }
    let text = sound.to_string();
    lab.write("queue", text.replacen('{', r#"{"queue_capacity":128,"#, 1));
    lab.write("full", format!("{text:65535} ")).write("over", format!("{text:65535}\r\n"));
    platonik(&lab, "run full").exits(0);
    let cases = [
        ("run queue", "invalid_json"),
        ("run over", "input_limit"),
        ("run absent", "input_io"),
        ("run .", "invalid_input"),
        ("run", "usage"),
        ("explore world", "usage"),
        ("example absent", "unknown_example"),
        ("example construction-lineage", "unknown_example"),
    ];
    for (command, code) in cases {
        assert_eq!(platonik(&lab, command).error_code(), code, "{command}");
    }
}

#[test]
fn a_forged_receipt_has_platoniks_code_and_metrics_come_last() {
    let lab = Lab::new();
    let mut receipt = issue(&lab, &example(&lab, "errand"), 0);
    receipt["result"]["frames"][1]["costs"]["actions"] = json!(0);
    lab.write("forged", receipt.to_string());
    let ran = platonik(&lab, "--metrics verify forged");
    assert!(
        ran.stderr
            .lines()
            .nth(1)
            .unwrap()
            .starts_with(r#"{"schema":"platonik-process-metrics-v1""#)
    );
    assert_eq!(ran.error_code(), "invalid_receipt");
    assert_eq!(platonik(&lab, "inspect forged").error_code(), "invalid_receipt");
    assert_eq!(platonik(&lab, "verify world").error_code(), "invalid_json");
    assert_eq!(lab.run("verify forged --format json").error_code(), "hash_mismatch");
}

#[test]
fn the_examples_are_the_habitats_within_platoniks_limits() {
    let listed = platonik(&Lab::new(), "examples").exits(0).json();
    let has = |name| listed["examples"].as_array().unwrap().contains(&json!(name));
    assert_eq!(listed["schema"], "platonik-examples-v1");
    assert!(has("ports-calm") && !has("construction-lineage"));
}

#[test]
fn one_of_platoniks_cases_gets_a_hint_or_is_served_from_a_directory() {
    let lab = Lab::new();
    for command in ["habitat case construction-one", "run example:Construction-One"] {
        assert!(lab.run(command).exits(2).stderr.contains("our nearest is `construction-calm`"));
    }
    assert_eq!(platonik(&lab, "habitat case construction-one").error_code(), "unknown_example");

    let world = example(&lab, "errand");
    for directory in ["flat", "studies/construction/worlds", "empty"] {
        std::fs::create_dir_all(lab.path(directory)).unwrap();
    }
    lab.write("flat/construction-one.JSON", world.to_string()).write("flat/torn.json", "{");
    lab.write("studies/construction/study.json", "{}");
    for name in ["construction-one", "construction-slow"] {
        lab.write(&format!("studies/construction/worlds/{name}.json"), world.to_string());
    }
    for directory in ["flat", "studies", "studies/construction"] {
        let served = platonik(&lab, &format!("habitat case construction-one --cases {directory}"));
        assert_eq!(served.exits(0).json(), world);
    }
    let script = |command| lab.shell(&format!("CREWLAB_CASES=studies crewlab {command}"));
    assert_eq!(script("habitat case construction-slow").exits(0).json(), world);
    script("habitat case ports-calm").exits(0);
    let listed = script("habitat cases --format platonik").exits(0).json();
    let listed = listed["examples"].as_array().unwrap();
    assert_eq!(listed[..2], ["construction-one", "construction-slow"]);
    assert!(listed.contains(&json!("errand")) && !listed[2..].contains(&listed[1]));
    for (rest, code) in [
        ("torn --cases flat", "invalid_json"),
        ("errand --cases absent", "input_io"),
        ("errand --cases empty", "invalid_input"),
    ] {
        assert_eq!(lab.run(&format!("habitat case {rest} --format json")).error_code(), code);
    }
}

#[test]
fn an_ark_and_a_bloom_are_graded_from_a_receipt_or_a_paused_save() {
    for (contract, case, won) in
        [("ark", "ark-carry", "complete"), ("bloom", "bloom-west", "bloomed")]
    {
        let lab = Lab::new();
        issue(&lab, &example(&lab, case), 0);
        lab.run(&format!("run example:{case} --receipt r.bin")).exits(0);
        let whole = platonik(&lab, &format!("habitat {contract}-check r.bin")).exits(0).json();
        assert_eq!(whole["phase"], won);
        lab.run(&format!("habitat init save example:{case}")).exits(0);
        let grade_at = |tick| {
            lab.run(&format!("habitat advance save --until {tick}")).exits(0);
            platonik(&lab, &format!("habitat {contract} save")).exits(0).json()[contract].clone()
        };
        assert_eq!(grade_at(50)["phase"], "in_progress");
        assert_eq!(grade_at(128), whole);
    }
}
