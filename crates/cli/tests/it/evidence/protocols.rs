//! A protocol at the gate: the policy's program judges the artifact's nodes.

use std::fs;

use crewlab::gate::sha256;

use super::Release;
use crate::protocols::SENSOR;

const POLICY: &str = r#"
checks:
  - id: once
    explore: "exec:sh sensor.sh repeats"
    programs: "exec:sh {artifact}"
    replaces: [log]
    bounds: {kinds: [duplicate, crash]}
"#;

/// The artifact's log behaves as `how`, and its own monitor never fails.
fn release(how: &str) -> Release {
    let mut release = Release::new();
    release.target = "--artifact log.sh".to_owned();
    release.write("gate/sensor.sh", SENSOR).policy(POLICY);
    release.write("log.sh", &format!("FAIL=null; set -- {how}\n{SENSOR}"));
    release
}

#[test]
fn a_sound_node_is_released_and_the_seal_names_its_proof() {
    let release = release("sound");
    assert_eq!(release.decision(), "authorized");
    let record = release.record("explore:once").to_string();
    assert!(record.contains("PROVED_WITHIN_MODEL") && !record.contains("schedules"), "{record}");

    let spliced = "'exec:sh gate/sensor.sh repeats' --programs 'exec:sh log.sh' --replaces log";
    release.lab.run(&format!("explore {spliced} --kinds duplicate,crash -o log.proof")).exits(0);
    let digest = sha256(fs::read(release.lab.path("log.proof")).unwrap());
    assert!(record.contains(&format!(r#""proof":"{digest}""#)), "{record}");
}

#[test]
fn the_artifacts_own_monitors_and_bounds_count_for_nothing() {
    for how in ["repeats", "bounds"] {
        assert_eq!(release(how).decision(), "failed_record missing", "{how}");
    }
}

#[test]
fn the_last_words_of_an_artifact_keep_their_lines() {
    let words = "evidence report --policy gate/policy.yaml --artifact log.sh -o report.json";
    let said = release("crashes").lab.run(words).exits(2).stderr;
    let has_line = |end: &str| said.lines().any(|line| line.ends_with(end));
    assert!(has_line("(exit status: 7)") && has_line(" its standard error:"), "{said}");
}

#[test]
fn an_artifact_may_not_be_the_whole_protocol() {
    let release = release("repeats");
    release.policy(r#"checks: [{id: once, explore: "exec:sh {artifact}"}]"#);
    assert_eq!(release.decision(), "self_judged missing");
}

#[test]
fn the_artifact_cannot_change_the_policys_program() {
    let release = release("sound");
    release.write("log.sh", &format!("echo FAIL=null > sensor.sh; set -- repeats\n{SENSOR}"));
    assert_eq!(release.decision(), "failed_record missing");
    assert_eq!(fs::read_to_string(release.lab.path("gate/sensor.sh")).unwrap(), SENSOR);
}

#[test]
#[ignore = "second tier: needs Python"]
fn a_python_file_is_gated_with_the_package_that_the_policy_lets_it_read() {
    let package = crate::common::checkout().join("crates/cli/python");
    let starter = include_str!("../../../../../fixtures/starters/protocol.py");
    let mut release = Release::new();
    release.target = "--artifact bank.py".to_owned();
    release.write("gate/payment.py", starter).policy(&format!(
        r#"checks: [{{id: once, explore: payment.py, programs: "{{artifact}}", replaces: [bank], reads: [{package:?}]}}]"#
    ));
    let report = |artifact: &str| {
        release.write("bank.py", artifact);
        let words = "evidence report --policy gate/policy.yaml --artifact bank.py -o report.json";
        crate::common::Ran::from(
            release.lab.command(words).env("PYTHONPATH", &package).output().unwrap(),
        )
    };
    report(starter).exits(0);
    let said = report(&starter.replace("with self.atomic():", "if True:")).exits(1).stdout;
    assert!(said.contains("`charged` happened twice"), "{said}");
}
