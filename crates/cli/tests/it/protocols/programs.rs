//! Programs that misbehave are refused with the request and their last words, and none lives on.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use super::SENSOR;
use crate::common::{Lab, Ran};

/// Explores the sensor whose log behaves as `how`, and checks that all that it started has ended.
fn explore(how: &str, flags: &str) -> Ran {
    let lab = Lab::new();
    lab.write("sensor.sh", SENSOR);
    let mut explore = lab.command(&format!("explore 'exec:sh sensor.sh {how}' {flags}"));
    let ran = explore.env("PIDS", "pids").output().unwrap().into();
    assert!(soon(|| !any_lives(&lab)), "`{how}` left a process behind");
    ran
}

fn soon(is_so: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| {
        is_so() || {
            std::thread::sleep(Duration::from_millis(10));
            false
        }
    })
}

/// One that has ended and that nobody has reaped does not count.
fn any_lives(lab: &Lab) -> bool {
    let ids = fs::read_to_string(lab.path("pids")).unwrap();
    assert!(ids.lines().count() >= 2);
    let is_alive = |id: &str| {
        fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    };
    ids.lines().any(is_alive)
}

#[test]
fn a_program_that_keeps_the_rules_is_judged_however_much_it_logs() {
    explore("sound", "").exits(0);
    explore("noisy", "--max-faults 0").exits(0);
    let found = explore("repeats", "--format json").exits(1).json();
    assert_eq!(found["counterexamples"][0]["faults"], 1);
}

#[test]
fn each_misbehaviour_is_refused_by_its_cause_with_the_request() {
    for (how, code, cause) in [
        ("impure", "impure_program", "not pure"),
        ("crashes", "program_failed", "ended before it answered (exit status: 7)"),
        ("floods", "program_failed", "more lines than it was asked for"),
        ("rambles", "program_failed", "a line of more than 4 MiB"),
        ("prints", "program_failed", "`got a reading`"),
        ("misspells", "program_failed", "unknown field `fact`"),
        ("misdirects", "program_failed", "archive"),
    ] {
        let refused = explore(how, "--max-faults 0 --format json");
        let said = refused.stderr.clone();
        assert!(said.contains(cause) && said.contains("request: {"), "{how}: {said}");
        assert_eq!(refused.error_code(), code, "{how}");
    }
}

#[test]
fn a_program_that_falls_silent_is_given_up_on() {
    let said = explore("hangs", "--reply-seconds 2").exits(2).stderr;
    assert!(said.contains("silent for 2 s") && said.contains("waiting for a lock"), "{said}");
}

#[test]
fn a_program_that_ends_while_its_child_holds_the_pipe_is_not_waited_for() {
    let said = explore("abandons", "--reply-seconds 3600").exits(2).stderr;
    assert!(said.contains("ended before it answered (exit status: 8)"), "{said}");
}

#[test]
fn last_words_keep_their_lines_and_cannot_command_the_terminal() {
    insta::assert_snapshot!(explore("crashes", "--max-faults 0").exits(2).stderr);
}

#[test]
fn a_program_that_cannot_start_is_named() {
    let lab = Lab::new();
    let said = lab.run("check exec:./absent").exits(2).stderr;
    assert!(said.contains("`./absent` cannot be started"), "{said}");

    assert!(lab.run("check exec:true").exits(2).stderr.contains("crewlab.serve"));

    lab.write("bank.py", "").write("python", "#!/bin/sh\necho 'No module named crewlab' >&2");
    let said = lab.shell("chmod +x python; CREWLAB_PYTHON=./python crewlab check bank.py");
    assert!(said.exits(2).stderr.contains("set CREWLAB_PYTHON"));
}

#[test]
fn no_program_outlives_a_crewlab_that_is_killed() {
    let lab = Lab::new();
    lab.write("sensor.sh", SENSOR).write("pids", "");
    let mut explore = lab.command("explore 'exec:sh sensor.sh hangs'");
    let mut running = explore.env("PIDS", "pids").stderr(Stdio::null()).spawn().unwrap();
    assert!(soon(|| fs::read_to_string(lab.path("pids")).unwrap().lines().count() >= 4));
    assert!(cfg!(not(target_os = "linux")) || any_lives(&lab));
    running.kill().unwrap();
    running.wait().unwrap();
    assert!(soon(|| !any_lives(&lab)));
}
