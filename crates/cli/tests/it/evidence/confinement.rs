//! What the code that a policy runs can touch, and how long it lasts.

#![cfg(target_os = "linux")]

use std::io::Read;
use std::process::Stdio;

use super::*;

/// A release whose artifact is a script, with these keys added to its check.
fn scripted(keys: &str) -> Release {
    let mut release = Release::new();
    release.target = "--artifact suite.sh".to_owned();
    release.write("gate/junit.xml", PASSING).policy(&format!(
        r#"checks: [{{id: a, junit: "{{out}}", command: [sh, "{{artifact}}", "{{out}}"], {keys}}}]"#
    ));
    release
}

impl Release {
    /// Has the suite pass only if `script` works.
    fn trying(&self, script: &str) -> &Self {
        self.write("suite.sh", &format!("({script}) && cp junit.xml $1"))
    }

    /// Whether it does when the verifier runs it, after the shell's `before`, with its key so given.
    fn works_for(&self, before: &str, key: &str) -> bool {
        let seal =
            "crewlab evidence seal report.json --policy gate/policy.yaml --artifact suite.sh";
        let ran = self.lab.shell(&format!("{before} {seal} -o bundle.json --key {key}"));
        assert_ne!(ran.exit, 2, "{}", ran.stderr);
        self.record("tests:a")["kind"] == "ATTESTED"
    }
}

#[test]
fn it_cannot_read_the_key_however_that_is_given() {
    let (release, key) = (scripted(""), "keys/kernel_private.pem");
    assert_eq!(release.trying("cat policy.yaml && touch $TMPDIR/a $0.b").decision(), "authorized");
    release.lab.shell(&format!("cp {key} gate/spare")).exits(0);
    let piped = format!("cat {key} |");
    let exported = format!("export GATE_KEY=\"$(cat {key})\"; printenv GATE_KEY |");
    let descriptor = format!("/dev/fd/3 3<{key}");
    for (script, before, given) in [
        ("grep PRIVATE ../keys/kernel_private.pem", "", key),
        ("grep PRIVATE ../keys/kernel_private.pem", &piped, "-"),
        ("grep PRIVATE spare", &piped, "-"),
        ("env | grep PRIVATE", &exported, "-"),
        ("grep -a PRIVATE /proc/$PPID/environ", &exported, "-"),
        ("grep PRIVATE <&3", "", &descriptor),
    ] {
        assert!(!release.trying(script).works_for(before, given), "{script}");
    }
    assert!(release.trying("true").works_for(&piped, "-"));
}

#[test]
fn it_changes_neither_the_policy_nor_what_the_next_check_sees() {
    let release = scripted("");
    for script in ["echo >> policy.yaml", "touch new", "rm truth.yaml", "touch ../new"] {
        assert_eq!(release.trying(script).decision(), "junit_missing tests_failed missing");
    }
    let check =
        |id| format!(r#"{{id: {id}, junit: "{{out}}", command: [sh, "{{artifact}}", "{{out}}"]}}"#);
    release.policy(&format!("checks: [{}, {}]", check("a"), check("b")));
    assert_eq!(release.trying("echo 'exit 1' > $0.new && mv $0.new $0").decision(), "authorized");
}

#[test]
fn a_policy_can_open_other_places_but_not_its_own_or_the_key() {
    let release = scripted("reads: ['{work}'], writes: [../cache]");
    release.write("cache/old", "");
    assert_eq!(release.trying("cp ../frost.yaml ../cache").decision(), "authorized");
    assert_ne!(release.trying("cat ../keys/kernel_private.pem").decision(), "authorized");
    for place in [".", "..", "truth.yaml"] {
        let refusal = scripted(&format!("writes: [{place}]")).trying("true").refusal();
        assert!(refusal.contains("could change the policy's files"), "{refusal}");
    }
}

#[test]
fn a_sandbox_of_the_policys_own_goes_before_the_command() {
    let release = scripted("sandbox: [env, BOXED=yes]");
    assert_eq!(release.trying("test $BOXED = yes").decision(), "authorized");
    let refusal = scripted("sandbox: [no-such-sandbox]").trying("true").refusal();
    assert!(refusal.contains("cannot start `no-such-sandbox`"), "{refusal}");
}

#[test]
fn its_children_end_with_it_and_with_the_verifier() {
    // The pipe stays open for as long as the child lives.
    let child = "(echo up; sleep 20; echo outlived) > ../out/pipe &";
    for (keys, rest, exit) in
        [("timeout_s: 2", "wait", Some(3)), ("", "wait", None), ("", "sleep 1", Some(3))]
    {
        let release = scripted(&format!("writes: [../out], {keys}"));
        release.write("suite.sh", &format!("{child} {rest}"));
        release.lab.shell("mkdir out && mkfifo out/pipe").exits(0);
        let report = "evidence report --policy gate/policy.yaml --artifact suite.sh -o report.json";
        let mut report = release.lab.command(report);
        let mut report =
            report.env("TMPDIR", release.lab.path("out")).stdout(Stdio::null()).spawn().unwrap();
        let (mut pipe, mut rest) =
            (fs::File::open(release.lab.path("out/pipe")).unwrap(), String::new());
        pipe.read_exact(&mut [0; 3]).unwrap();
        if exit.is_none() {
            report.kill().unwrap();
        }
        pipe.read_to_string(&mut rest).unwrap();
        assert_eq!((report.wait().unwrap().code(), &*rest), (exit, ""));
    }
}
