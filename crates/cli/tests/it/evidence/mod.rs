//! The release gate, from `keygen` to `authorize`.

mod claims;
mod confinement;
mod denials;
mod disguises;
mod outside;
#[cfg(target_os = "linux")]
mod protocols;
mod serve;
mod truth;

use std::fs;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::common::{Lab, Ran};

/// A grower covers the crop on two frost warnings. `WHEN` is the condition under repair.
const FROST: &str = "
id: frost
seed: 1
clock: {horizon_ns: 10m}
roles: [{id: farm, delivery: {base_latency_ns: 1s}}]
injects:
  - {id: cold, at_ns: 100s, source_id: east, kind: frost}
  - {id: also-cold, at_ns: 110s, source_id: west, kind: frost}
  - {id: false-alarm, at_ns: 200s, source_id: west, kind: correction, payload: {corrects: also-cold}}
actors:
  - id: grower
    role: farm
    decision_rules:
      - {id: cover, at_ns: 5m, window_ns: 5m, then: cover, otherwise: rest, when: \"WHEN\"}
";
/// A repeated warning counts twice.
const BROKEN: &str = "count(kind='frost', not_corrected) >= 2";
const REPAIRED: &str =
    "exists(source_id='east') and exists(kind='frost', source_id='west') and not exists(corrected)";

const INVARIANTS: &str = "
- {id: right, version: '1', kind: decision}
- {id: prompt, version: '1', kind: latency, params: {role: farm, kind: frost, bound_ns: 5000000000}}
";

const POLICY: &str = r#"
checks:
  - {id: echoes, explore: "{artifact}", truth: truth.yaml, invariants: invariants.yaml, bounds: {kinds: [duplicate], max_delay: 4s}}
  - {id: unit, junit: "{work}/junit.xml"}
"#;

const PASSING: &str = "<testsuite><testcase name='a'/><testcase name='b'/></testsuite>";

/// A directory with keys, a policy under `gate/`, and an artifact that meets it.
struct Release {
    lab: Lab,
    /// The flags that name the artifact.
    target: String,
}

impl Release {
    fn new() -> Self {
        let release = Self { lab: Lab::new(), target: "--artifact frost.yaml".to_owned() };
        release.lab.run("evidence keygen").exits(0);
        release.write("gate/invariants.yaml", INVARIANTS).write("junit.xml", PASSING);
        release.write("gate/truth.yaml", &FROST.replace("WHEN", BROKEN));
        release.policy(POLICY).rule(REPAIRED);
        release
    }

    fn write(&self, name: &str, text: &str) -> &Self {
        self.lab.write(name, text);
        self
    }

    fn policy(&self, text: &str) -> &Self {
        self.write("gate/policy.yaml", text)
    }

    fn rule(&self, when: &str) -> &Self {
        self.write("frost.yaml", &FROST.replace("WHEN", when))
    }

    fn evidence(&self, arguments: &str) -> Ran {
        let shared = format!("--policy gate/policy.yaml {} --format json", self.target);
        self.lab.run(&format!("evidence {arguments} {shared}"))
    }

    #[track_caller]
    fn done(&self, arguments: &str) -> &Self {
        let ran = self.evidence(arguments);
        let exit = if ran.exit == 2 || ran.json()["passed"] == true { 0 } else { ran.exit.max(1) };
        ran.exits(exit);
        self
    }

    #[track_caller]
    fn report(&self) -> &Self {
        self.done("report -o report.json")
    }

    #[track_caller]
    fn seal(&self) -> &Self {
        self.done("seal report.json --key keys/kernel_private.pem -o bundle.json")
    }

    /// `authorized`, or the codes of a denial.
    #[track_caller]
    fn authorize(&self, flags: &str) -> String {
        let key =
            if flags.contains("--public-key") { "" } else { "--public-key keys/kernel_public.pem" };
        let ran = self.evidence(&format!("authorize bundle.json {key} {flags}"));
        if ran.exit == 0 && ran.json()["decision"] == "AUTHORIZED" {
            return "authorized".to_owned();
        }
        let answer = ran.exits(1).json();
        assert_eq!(answer["decision"], "DENIED");
        serde_json::from_value::<Vec<String>>(answer["reason_codes"].clone()).unwrap().join(" ")
    }

    /// The decision when everyone is honest.
    #[track_caller]
    fn decision(&self) -> String {
        self.report().seal().authorize("")
    }

    /// What `report` says when it refuses.
    #[track_caller]
    fn refusal(&self) -> String {
        let said = self.evidence("report -o report.json").exits(2).stderr;
        let error = &serde_json::from_str::<Value>(&said).unwrap()["error"];
        format!("{}: {}", error["code"].as_str().unwrap(), error["message"].as_str().unwrap())
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.lab.path(name)).unwrap()).unwrap()
    }

    fn edit_report(&self, edit: impl FnOnce(&mut Vec<Value>)) -> &Self {
        let mut report = self.json("report.json");
        edit(report["records"].as_array_mut().unwrap());
        self.write("report.json", &report.to_string())
    }

    fn statement(&self) -> Value {
        let payload = STANDARD.decode(self.json("bundle.json")["payload"].as_str().unwrap());
        serde_json::from_slice(&payload.unwrap()).unwrap()
    }

    fn edit_statement(&self, edit: impl FnOnce(&mut Value)) -> &Self {
        let (mut envelope, mut statement) = (self.json("bundle.json"), self.statement());
        edit(&mut statement);
        envelope["payload"] = STANDARD.encode(statement.to_string()).into();
        self.write("bundle.json", &envelope.to_string())
    }

    /// The verifier's record of `claim`.
    #[track_caller]
    fn record(&self, claim: &str) -> Value {
        let statement = self.statement();
        let mut records = statement["predicate"]["records"].as_array().unwrap().iter();
        records.find(|one| one["claim"] == claim && one["producer"] == "kernel").unwrap().clone()
    }
}
