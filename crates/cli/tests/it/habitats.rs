//! Running and verifying habitats.

use serde_json::{Value, json};

use crate::common::Lab;

const CUT: &str = r#"[{"kind":"outage","link":43,"tick":0,"ticks":128}]"#;

fn results(run: &Value) -> Value {
    let verdicts = run["verdicts"].as_array().unwrap().iter();
    verdicts.map(|it| (it["id"].as_str().unwrap(), it["result"].clone())).collect()
}

#[test]
fn a_receipt_verifies_to_the_same_result() {
    let lab = Lab::new();
    let run = lab.run("run example:ports-calm --receipt r.bin --format json").exits(0).json();
    let verified = lab.run("verify r.bin --format json").exits(0).json();
    assert_eq!((&run["passed"], &run["status"]), (&json!(true), &json!("complete")));
    for key in ["verdicts", "work", "costs", "lanes", "receipt_digest"] {
        assert!(!run[key].is_null() && run[key] == verified[key], "{key}");
    }
    let costs = run["costs"].as_object().unwrap().values().filter_map(Value::as_u64);
    assert_eq!(json!(costs.sum::<u64>()), run["work"]);
}

#[test]
fn a_true_receipt_of_a_failure_exits_1_and_can_be_graded_by_another_contract() {
    let lab = Lab::new();
    lab.write("cut.json", CUT);
    lab.run("run example:ports-calm --schedule cut.json --receipt r.bin").exits(1);
    let checked = lab.run("habitat ports-check r.bin --format json").exits(1).json();
    let expected = json!({
        "custody": "pass", "acknowledgment": "fail", "safety": "pass", "delivery": "pass", "service": "pass",
    });
    assert_eq!(results(&checked), expected);
    let regraded = lab.run("--metrics verify r.bin --contract service --format json").exits(0);
    assert_eq!(results(&regraded.json()), json!({ "service": "pass" }));
    assert!(regraded.stderr.contains(r#""engine_executions":1,"#));
    assert_eq!(lab.run("habitat answer r.bin --format json").error_code(), "contract_mismatch");
}

#[test]
fn an_answered_run_ends_with_its_text() {
    let lab = Lab::new();
    lab.run("run example:answer-calm --receipt r.bin").exits(0);
    assert!(lab.run("habitat answer r.bin").exits(0).stdout.contains("The last spark is home"));
}

#[test]
fn a_vacuous_promise_exits_3() {
    let lab = Lab::new();
    let promise = json!({ "id": "p", "trigger": { "after": { "holds_material": 1 } }, "claim": { "always": { "alive": 1 } } });
    lab.write("c.json", json!({ "promises": [promise] }).to_string());
    let run = lab.run("run example:ports-calm --contract c.json --format json").exits(3).json();
    assert_eq!(results(&run), json!({ "service": "pass", "p": "unknown" }));
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let lab = Lab::new();
    lab.write("faults.json", "[\n  {\"kind\":\"drop\",\"link\":999,\"tick\":1}\n]");
    assert!(
        lab.run("run example:ports-calm --schedule faults.json")
            .exits(2)
            .stderr
            .contains("faults.json:2:")
    );
    lab.write("c.json", r#"{"mision":"service"}"#);
    assert!(
        lab.run("run example:ports-calm --contract c.json")
            .exits(2)
            .stderr
            .contains("did you mean `mission`?")
    );

    lab.run("run example:ports-calm --receipt r.bin").exits(0);
    let bytes = std::fs::read(lab.path("r.bin")).unwrap();
    lab.write("cut.bin", &bytes[..bytes.len() - 1]);
    assert_eq!(lab.run("verify cut.bin --format json").error_code(), "corrupt_receipt");
}
