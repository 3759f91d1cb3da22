//! What holds for every command.

use crate::common::Lab;

#[test]
fn usage_errors_follow_the_format() {
    let lab = Lab::new();
    assert_eq!(lab.run("run --format json").error_code(), "usage");
    assert_eq!(lab.run("--format=json runn").error_code(), "usage");
    assert_eq!(lab.shell("CREWLAB_FORMAT=platonik crewlab completions bash").error_code(), "usage");
}

#[test]
fn a_missing_file_is_named() {
    insta::assert_snapshot!(Lab::new().run("run absent.toml").exits(2).stderr);
}

#[test]
fn a_problem_far_along_a_line_keeps_its_true_column() {
    let lab = Lab::new();
    lab.write("s.json", format!("[{}oops]", "1,".repeat(200)));
    let stderr = lab.run("inspect absent.toml --schedule s.json").exits(2).stderr;
    assert!(stderr.contains("s.json:1:402"), "{stderr}");
}

#[test]
fn json_has_a_schema() {
    assert_eq!(
        Lab::new().run("examples --format json").exits(0).json()["schema"],
        "crewlab-examples-v1"
    );
}
