//! The commands that another program runs as its child: `haul serve` and `habitat drive`.

use serde_json::{Value, json};

use crate::common::{CREWLAB, Lab, Ran, checkout, python};
use crate::docs::follow;

/// The answers of `habitat drive` to `requests`, after its greeting.
fn drive(lab: &Lab, flags: &str, requests: &[Value]) -> Vec<Value> {
    let lines: String = requests.iter().map(|request| format!("{request}\r\n\r\n")).collect();
    lab.write("steps", format!("\u{feff}{lines}"));
    let printed = lab.shell(&format!("crewlab habitat drive {flags} < steps")).exits(0).stdout;
    printed.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_command_that_reads_a_driven_receipt_follows_its_choices() {
    let lab = Lab::new();
    let mut requests = vec![json!({"op": "step", "actions": [0]}); 128];
    requests[40] = json!({"op": "step", "actions": [2]});
    requests.push(json!({"op": "finish", "receipt": "r.bin"}));
    let answers = drive(&lab, "example:ports-calm --cells west-requester", &requests);
    assert_eq!((&answers[126]["result"], &answers[127]["result"]), (&json!(null), &json!("fail")));

    let verified = lab.run("verify r.bin --format json").exits(1).json();
    assert_eq!(verified["driven"], json!(["west-requester"]));
    assert_eq!(verified["receipt_digest"], answers[128]["receipt_digest"]);
    assert!(lab.run("verify r.bin").stdout.contains("1 cell driven from outside"));
    let regraded = lab.run("verify r.bin --contract service --format json").exits(0).json();
    assert_eq!(regraded["work"], verified["work"]);
    let story = lab.run("inspect r.bin --cell west-requester").stdout;
    assert!(story.contains("tick 41        rule 2   do send wanted to adapter"), "{story}");
    lab.run("view r.bin -o r.html").exits(0);
    assert_eq!(lab.run("verify r.bin --format platonik").error_code(), "invalid_receipt");
}

#[test]
fn a_refused_line_is_answered_and_the_drive_goes_on() {
    let lab = Lab::new();
    lab.write("w.toml", lab.run("example ports-calm").stdout);
    let requests = [
        json!({"op": "step", "actions": [9]}),
        json!({"op": "jump"}),
        json!({"op": "reset", "schedule": [{"kind": "drop", "link": "nowhere", "tick": 1}]}),
        json!({"op": "finish"}),
        json!({"op": "finish", "receipt": "w.toml"}),
        json!({"op": "step", "actions": [1]}),
    ];
    let answers = drive(&lab, "w.toml --cells 10", &requests);
    let codes: Vec<_> = answers.iter().filter_map(|it| it["error"]["code"].as_str()).collect();
    assert_eq!(codes, ["invalid_action", "invalid_json", "unknown_name", "run_not_over", "usage"]);
    assert_eq!((&answers[5]["tick"], &answers[5]["errors"]), (&json!(1), &json!(["no_message"])));
    for (flags, code) in [
        ("w.toml --cells nobody", "unknown_name"),
        ("example:card-freeze", "usage"),
        ("-", "usage"),
    ] {
        assert_eq!(lab.run(&format!("habitat drive {flags} --format json")).error_code(), code);
    }
}

#[test]
#[ignore = "second tier: needs pytest and PettingZoo"]
fn python_runs_files_drives_cells_and_hauls() {
    let (lab, package) = (Lab::new(), checkout().join("crates/cli/python"));
    let mut pytest = python(&lab);
    pytest.env("PYTHONPATH", &package).env("CREWLAB_BINARY", CREWLAB);
    pytest.args(["-m", "pytest", "-q", "-p", "no:cacheprovider", "crates/cli/tests/it/embedding"]);
    Ran::from(pytest.current_dir(checkout()).output().unwrap()).exits(0);

    let setup = format!(
        r#"export PYTHONPATH='{}' CREWLAB_BINARY='{CREWLAB}'; python() {{ "$CREWLAB_PYTHON" -B "$@"; }}"#,
        package.display()
    );
    for page in ["python-files.md", "environment.md"] {
        let failures = follow(&checkout().join("docs").join(page), &lab, &setup);
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }
}
