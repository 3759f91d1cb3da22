//! Every kind of file, given to the commands that take it and to some that do not.

use crate::colonies::{YARD, ask};
use crate::common::Lab;

/// A habitat and a colony, each with a finished save and its bundle, and a habitat that is paused.
fn saves() -> Lab {
    let lab = Lab::new();
    lab.write("yard.toml", YARD).write("crew.toml", lab.run("example errand").stdout);
    let ticks = ask(&lab, "run crew.toml --receipt r.bin")["ticks_completed"].clone();
    for command in [
        "habitat init paused crew.toml",
        "habitat advance paused --until 2",
        "habitat export paused -o paused.bundle",
        "habitat import paused.bundle done",
        &format!("habitat advance done --until {ticks}"),
        "habitat export done -o done.bundle",
        "colony init camp yard.toml",
        "colony advance camp",
        "colony export camp -o camp.bundle",
    ] {
        lab.run(command).exits(0);
    }
    lab
}

#[test]
fn a_save_and_its_bundle_are_read_as_a_receipt_is() {
    let lab = saves();
    for (save, file) in [("done", "crew.toml"), ("camp", "yard.toml")] {
        let run = ask(&lab, &format!("inspect {file}"));
        for path in [save.to_owned(), format!("{save}.bundle")] {
            let verified = ask(&lab, &format!("verify {path}"));
            for key in ["passed", "verdicts"] {
                assert_eq!(verified[key], run["run"][key], "{key} of {path}");
            }
            assert_eq!(ask(&lab, &format!("inspect {path}"))["events"], run["events"]);
            assert_eq!(ask(&lab, &format!("diff {file} {path}"))["differs"], false);
            assert_eq!(ask(&lab, &format!("view {path} -o page.html"))["shows"], "run");
        }
    }
    for path in ["paused", "paused.bundle"] {
        assert_eq!(ask(&lab, &format!("verify {path}"))["tick"], 2);
        assert_eq!(ask(&lab, &format!("view {path} -o page.html"))["shows"], "run");
        assert_eq!(ask(&lab, &format!("inspect {path}"))["run"]["paused_at"], 2);
    }
}

#[test]
fn the_wrong_kind_of_file_is_named_with_the_command_that_takes_it() {
    let lab = saves();
    lab.write("lost.json", r#"[{"kind": "drop", "link": 1, "tick": 1}]"#).write("empty.toml", "");
    lab.write("policy.yaml", r#"checks: [{id: calm, run: "{artifact}"}]"#);
    lab.run("explore crew.toml --max-faults 0 -o proof.json");
    lab.run("new study cheap").exits(0);
    let refusals = [
        "run done",
        "run camp.bundle",
        "run r.bin",
        "run lost.json",
        "run policy.yaml",
        "run cheap/study.toml",
        "run errand",
        "run example:ports",
        "run crew.toml --schedule yard.toml",
        "run crew.toml --programs lost.json",
        "run crew.toml --contract empty.toml",
        "check camp",
        "explore proof.json",
        "verify crew.toml",
        "verify cheap",
        "verify done --contract ports",
        "view lost.json -o page.html",
        "view crew.toml -o page.png",
        "trace yard.toml",
        "import done.bundle",
        "habitat status camp",
        "habitat advance paused.bundle --until 3",
        "habitat init new yard.toml",
        "habitat import camp.bundle new",
        "colony status done",
        "colony init new crew.toml",
        "colony import done.bundle new",
        "study status example:ports",
        "evidence report --policy crew.toml --artifact policy.yaml -o report.json",
    ];
    let told = refusals.map(|command| format!("$ {command}\n{}", lab.run(command).exits(2).stderr));
    insta::assert_snapshot!(told.concat());
}

#[test]
fn a_refusal_points_at_what_the_user_has_and_can_do() {
    let lab = Lab::new();
    lab.write("pumps.csv", "time,kind\n1s,a\n");
    lab.write("yard.toml", "kind = \"colony\"\nversion = 1\n[[offers]]\nticks = 3");
    for (command, advice) in [
        ("run pumps.csv", "`crewlab import` makes a scenario"),
        ("run yard.toml", "above the first table; or did you mean `tick`?"),
        ("run example:ports-calm --contract ark", "--> example:ports-calm\n"),
    ] {
        let said = lab.run(command).exits(2).stderr;
        assert!(said.contains(advice), "{said}");
    }
}

#[test]
fn no_suggested_command_reads_standard_input_again() {
    let lab = Lab::new();
    let piped =
        |command: &str| lab.shell(&format!("crewlab habitat case errand | crewlab {command}"));
    for command in ["run -", "check -", "explore - --max-faults 0"] {
        assert!(!piped(command).stdout.contains("Next:"), "{command}");
    }
    assert!(piped("run - --receipt r.bin").stdout.ends_with("Next: crewlab verify r.bin\n"));
}

/// Runs `command`, and then each command that is suggested, to the end or for `steps`.
fn follow(lab: &Lab, command: &str, steps: usize) -> String {
    let ran = lab.run(command);
    assert_ne!(ran.exit, 2, "{command}: {}", ran.stderr);
    match ran.stdout.rsplit_once("Next: crewlab ") {
        Some((_, next)) if steps > 0 => follow(lab, next, steps - 1),
        _ => ran.stdout,
    }
}

#[test]
fn suggested_commands_work_when_followed_in_one_directory() {
    let lab = Lab::new();
    for start in ["examples", "new scenario 'my gate.yaml'", "new colony camp.toml"] {
        follow(&lab, start, 8);
    }
    assert!(follow(&lab, "new study cheap", 6).starts_with("ADMITTED"));
}
