//! Scenarios through every command.

use std::fs;

use crate::common::{Lab, checkout};

const LATE: &str =
    r#"[{"op": "delay", "target": {"event_id": "retraction"}, "params": {"by_ns": 120000000000}}]"#;

#[test]
fn a_receipt_replays_and_is_the_golden_one() {
    let lab = Lab::new();
    lab.write("late.json", LATE);
    let run = lab
        .run("run example:vaccine-fridge --schedule late.json --receipt r.bin --format json")
        .exits(1)
        .json();
    assert_eq!(run["verdicts"][0]["witness"], serde_json::json!(["retraction"]));
    assert_eq!(lab.run("trace r.bin").exits(0).json()["digest"], run["trace_digest"]);

    fs::copy(checkout().join("crates/cli/tests/it/golden/scenario-v1.bin"), lab.path("old.bin"))
        .unwrap();
    let old = lab.run("verify old.bin --format json").exits(1).json();
    assert_eq!(old["trace_digest"], run["trace_digest"]);
    let diff = lab.run("diff example:vaccine-fridge old.bin --format json").exits(0).json();
    assert_eq!(diff["causal"]["decisions"][0]["option_b"], "discard");
}

#[test]
fn a_stored_genome_still_reproduces() {
    let lab = Lab::new();
    fs::copy(checkout().join("crates/cli/tests/it/golden/genome.json"), lab.path("g.json"))
        .unwrap();
    let found = lab.run("genome challenge g.json example:card-freeze --immune example:vaccine-fridge-immune --format json");
    assert_eq!(found.exits(1).json()["success"], true);
    lab.run("genome challenge g.json example:track-closure").exits(0);
}

#[test]
fn invariants_come_from_a_directory_and_regrade_a_receipt() {
    let lab = Lab::new();
    let prompt = "- {id: prompt, version: 1, kind: latency, params: {role: pharmacy, kind: correction, bound_ns: 1s}}";
    lab.write("rules/a.YML", prompt)
        .write("rules/notes.txt", "not YAML: [")
        .write("empty/notes.txt", "");
    lab.run("run example:vaccine-fridge --receipt r.bin").exits(0);
    assert_eq!(
        lab.run("verify r.bin --invariants rules --format json").exits(1).json()["verdicts"][0]["id"],
        "prompt"
    );
    assert_eq!(
        lab.run("run example:vaccine-fridge --invariants empty --format json").error_code(),
        "invalid_input"
    );
}

#[test]
fn slips_that_would_pass_for_the_wrong_reason_are_pointed_out() {
    let lab = Lab::new();
    lab.write("typo.json", LATE.replace("retraction", "retracton"));
    assert!(
        lab.run("run example:vaccine-fridge --schedule typo.json")
            .exits(0)
            .stdout
            .contains("hits nothing")
    );
    lab.write("key.json", LATE.replace("by_ns", "by"));
    assert_eq!(
        lab.run("run example:vaccine-fridge --schedule key.json --format json").error_code(),
        "invalid_json"
    );
    for (flags, code) in [
        ("--max-delay 60", "usage"),
        ("--strategy guided --kinds drop", "usage"),
        ("--events corection", "invalid_bounds"),
        ("--max-faults any", "invalid_bounds"),
    ] {
        assert_eq!(
            lab.run(&format!("explore example:vaccine-fridge {flags} --format json")).error_code(),
            code
        );
    }
    lab.write(
        "s.yaml",
        lab.run("example vaccine-fridge").stdout.replace("visibility", "visibilty"),
    );
    assert!(lab.run("run s.yaml").exits(0).stdout.contains("unknown key `visibilty`"));
    assert_eq!(lab.run("check s.yaml --format json").error_code(), "unknown_key");
}

#[test]
fn an_imported_log_is_clean_and_is_never_overwritten() {
    let lab = Lab::new();
    lab.write("log.csv", "time,kind\n1s,ping\n2s,pong\n");
    lab.run("import log.csv -o log.yaml").exits(0);
    lab.run("check --strict log.yaml").exits(0);
    assert_eq!(lab.run("import log.csv -o log.yaml --format json").error_code(), "output_exists");
    lab.run("import log.csv -o log.JSON").exits(0);
    lab.run("check --strict log.JSON").exits(0);
    assert_eq!(lab.run("import log.csv -o log.txt --format json").error_code(), "usage");
    lab.write("twice.csv", "time,kind,id\n1s,ping,a\n2s,ping,a\n");
    assert!(lab.run("import twice.csv").exits(0).stderr.contains("twice.csv:3"));
}

#[test]
fn a_scenario_past_its_limit_is_refused_with_the_flag_that_opens_it() {
    let lab = Lab::new();
    let zeros = "0,".repeat(2_000_000);
    lab.write(
        "s.json",
        format!(r#"{{"id": "s", "seed": 1, "clock": {{"horizon_ns": 1}}, "x-a": [{zeros}0]}}"#),
    );
    assert!(lab.run("run s.json").exits(2).stderr.contains("--allow-long-run"));
    assert_ne!(lab.run("run s.json --allow-long-run").exit, 2);
}

#[test]
fn a_proof_states_the_faults_that_it_does_not_cover() {
    let explore = |flags: &str| {
        Lab::new().run(&format!("explore example:vaccine-fridge {flags}")).exits(0).stdout
    };
    let narrow = explore("--kinds clock_skew,revoke --roles pharmacy --events correction");
    assert!(narrow.contains("skews of technician and revocations of pharmacy"), "{narrow}");
    assert!(narrow.contains("No fault within these bounds"), "{narrow}");
    let copies = explore("--kinds duplicate --events door");
    assert!(copies.contains("any number at any spacing"), "{copies}");
    assert!(!copies.contains("left out"), "{copies}");
}
