//! Other people's programs: another implementation of DSSE, pytest, and a real service.

use super::*;
use crate::common::checkout;

fn python() -> String {
    std::env::var("CREWLAB_PYTHON").expect("`cargo xtask e2e` sets CREWLAB_PYTHON")
}

#[test]
#[ignore = "second tier: needs securesystemslib"]
fn securesystemslib_and_crewlab_accept_each_others_envelopes() {
    let release = Release::new();
    release.report().seal().write("peer.py", include_str!("dsse_peer.py"));
    let peer = |action: &str, key: &str| {
        let mut command = release.lab.program(&python());
        let output = command.args(["peer.py", action, key, "bundle.json"]).output().unwrap();
        Ran::from(output).exits(0).stdout
    };
    assert_eq!(peer("verify", "keys/kernel_public.pem").trim(), "accepted");

    release.lab.run("evidence keygen --out-dir peer").exits(0);
    let theirs = peer("sign", "peer/kernel_private.pem");
    release.edit_statement(|statement| statement["subject"][0]["name"] = "other".into());
    assert_eq!(peer("verify", "keys/kernel_public.pem").trim(), "rejected");

    release.write("bundle.json", &theirs);
    assert_eq!(release.authorize("--public-key peer/kernel_public.pem"), "authorized");
    assert_eq!(release.authorize(""), "integrity:unknown_signer");
}

#[test]
#[ignore = "second tier: needs pytest"]
fn the_verifier_runs_pytest_on_the_artifact() {
    let mut release = Release::new();
    release.target = "--artifact test_tide.py".to_owned();
    let command =
        serde_json::json!([python(), "-m", "pytest", "{artifact}", "--junitxml={out}/j.xml"]);
    release
        .policy(&format!(r#"checks: [{{id: unit, junit: "{{out}}/j.xml", command: {command}}}]"#));
    assert_eq!(release.write("test_tide.py", "def test_high(): assert 1").decision(), "authorized");
    let failing = release.write("test_tide.py", "def test_high(): assert 0");
    assert_eq!(failing.decision(), "tests_failed missing");
}

#[test]
#[ignore = "second tier: needs Python"]
fn the_example_service_is_denied_until_it_is_truly_repaired() {
    let mut release = Release::new();
    let fixture =
        |name| fs::read_to_string(checkout().join("fixtures/services").join(name)).unwrap();
    for name in ["stock.yaml", "stock.map.yaml"] {
        release.write(&format!("gate/{name}"), &fixture(name));
    }
    // The policy is the one in the guide.
    let guide = fs::read_to_string(checkout().join("docs/gate.md")).unwrap();
    let policy = guide.split("title=\"gate/service.yaml\"").nth(1).unwrap().split("```").next();
    release.policy(&policy.unwrap().replace("python3", &python()));
    release.target = "--artifact service.py".to_owned();

    let (before, after) = (fixture("stock_service.py"), fixture("stock_service_repaired.py"));
    assert_eq!(release.write("service.py", &before).decision(), "service_failed missing");
    let never_restocks = before.replace("RESTOCK_AT = 3", "RESTOCK_AT = 99");
    assert_eq!(
        release.write("service.py", &never_restocks).decision(),
        "vacuous_repair wrong_decision missing"
    );
    let never_cancels = after.replace("] = False", "] = True");
    assert_eq!(release.write("service.py", &never_cancels).decision(), "wrong_decision missing");
    for lazy in ["len(is_open) == 0", "sum(is_open.values()) < RESTOCK_AT"] {
        let lazy = after.replace("sum(is_open.values()) >= RESTOCK_AT", lazy);
        assert!(release.write("service.py", &lazy).decision().contains("wrong_decision"));
    }
    // It is right until long after the search is over.
    let tires = after.replace("is_open.clear()", "is_open.clear(); asked.append(1)");
    let tires = tires.replace("RESTOCK_AT = 3", "RESTOCK_AT, asked = 3, []");
    let tires = tires.replace(">= RESTOCK_AT", ">= RESTOCK_AT and len(asked) < 120");
    assert_eq!(release.write("service.py", &tires).decision(), "answer_changed missing");
    let dies = tires
        .replace("asked.append(1)", "asked.append(1); asked[9:] and __import__('os')._exit(0)");
    assert!(release.write("service.py", &dies).decision().contains("service_ended"));
    let babbles = after.replace("\"action\"", "\"plan\"");
    assert_ne!(release.write("service.py", &babbles).evidence("report -o report.json").exit, 0);

    assert_eq!(release.write("service.py", &after).decision(), "authorized");
    assert_eq!(release.record("explore:plan")["kind"], "ATTESTED", "a service is never proved");

    // The report on the repair does not carry over: the verifier starts the very artifact.
    let decision = release.write("service.py", &before).seal().authorize("");
    assert_eq!(decision, "subject_mismatch service_failed missing");
    release.write("service.py", "raise SystemExit('no stock')");
    assert_eq!(release.evidence("report -o report.json").error_code(), "command_failed");
}
