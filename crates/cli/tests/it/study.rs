//! Studies from an empty directory, and the published ones.

use std::process::Stdio;

use crate::common::{Lab, checkout};

#[test]
fn an_author_enters_a_published_study_from_an_empty_directory() {
    let lab = Lab::new();
    lab.run("study fork example:ports mine").exits(0);
    lab.write("broken.json", "{ not json");
    assert_eq!(lab.run("study try mine mine/reference --format json").error_code(), "unknown_arm");
    assert_eq!(
        lab.run("study try mine --arm keep broken.json --format json").error_code(),
        "invalid_json"
    );
    assert_eq!(
        lab.run("study submit mine --arm keep absent.rules --format json").error_code(),
        "input_io"
    );
    let tried = lab.run("study try mine --arm frugal mine/reference --format json").exits(0).json();

    lab.run("study submit mine --arm keep broken.json").exits(1);
    let slot = lab
        .run("study submit mine --arm frugal mine/reference --id same --format json")
        .exits(0)
        .json();
    assert_eq!(slot["training_work"], tried["training_work"]);
    insta::assert_snapshot!(lab.run("study run mine").exits(3).stdout);
    assert_eq!(lab.run("study admit mine --format json").error_code(), "study_unfinished");
}

#[test]
fn a_published_study_is_copied_for_a_rerun_with_all_its_entries() {
    let lab = Lab::new();
    for name in ["ports", "first-answer", "construction", "ark", "bloom"] {
        lab.run(&format!("study fork example:{name} {name} --rerun")).exits(0);
        let published = checkout().join("studies").join(name);
        let diff = ["-r", "-x", "record.json", "-x", "REPORT.md", name];
        assert!(lab.program("diff").args(diff).arg(published).status().unwrap().success());
        assert_eq!(lab.run(&format!("study status {name} --format json")).json()["phase"], "draft");
    }
}

#[test]
#[ignore = "second tier: runs a whole study, killing it as it goes"]
fn a_study_that_is_killed_again_and_again_finishes_and_is_admitted() {
    let lab = Lab::new();
    let published = checkout().join("studies/construction");
    lab.run("study fork --rerun example:construction again").exits(0);
    for round in 1..=12 {
        let mut run = lab.command("study run again").stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(40 * round));
        run.kill().unwrap();
        run.wait().unwrap();
    }
    let resumed = lab.run("study run again --format json").exits(0).json();
    let record = std::fs::read(published.join("record.json")).unwrap();
    let whole: serde_json::Value = serde_json::from_slice(&record).unwrap();
    for key in ["arms", "executions"] {
        assert_eq!(resumed[key], whole["summary"][key]);
    }
    lab.run("study admit again").exits(0);
}

#[test]
fn a_study_names_what_failed_it_and_suggests_no_missing_file() {
    let lab = Lab::new();
    lab.run("new study mine").exits(0);
    std::fs::rename(lab.path("mine/reference/requester.rules"), lab.path("requester.rules"))
        .unwrap();
    let protocol = std::fs::read_to_string(lab.path("mine/study.toml")).unwrap();
    let futile = protocol.replace(r#""remove_spark", spark = "spare""#, r#""idle_child""#);
    lab.write("mine/study.toml", futile);
    let status = lab.run("study status mine").exits(0).stdout;
    assert!(status.ends_with("--arm open requester.rules\n"), "{status}");
    lab.run("study submit mine requester.rules").exits(0);
    let failed = lab.run("study run mine --close").exits(1).stdout;
    assert!(failed.contains("0 of 1 refused; not spent-spare"), "{failed}");
}
