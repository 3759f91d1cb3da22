//! The whole chain through the command line: from a fault that nobody knew of to a gated release.

use std::fs;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::Result;
use crate::process::{checkout, crewlab};

const POLICY: &str = r#"name: fridge
checks:
  - {id: incident, shrink: example:vaccine-fridge, schedule: incident.json}
  - id: challenge
    challenge: late.genome.json
    reproduces_on: [example:vaccine-fridge, example:card-freeze]
    resisted_by: ["{artifact}"]
    truth: example:vaccine-fridge
    # The repair adds a second route for the retraction, so the policy allows just those events.
    pin: &repaired {setting: "sha256:4cd70c3821e5da533cda3852b151ab8c2de0f7ecc43c418642daa62558982e21"}
  - id: late
    explore: "{artifact}"
    invariants: invariants.yaml
    bounds: {kinds: [delay], max_delay: 120s}
    truth: example:vaccine-fridge
    pin: *repaired
"#;

const INVARIANTS: &str = "- {id: decision.consistent_with_truth, version: '1.0', kind: decision}\n";

/// One fault that matters, and two that do not.
const INCIDENT: &str = r#"[
  {"op": "duplicate", "target": {"event_id": "door-open"}},
  {"op": "delay", "target": {"event_id": "retraction"}, "params": {"by_ns": 300000000000}},
  {"op": "drop", "target": {"event_id": "door-shut"}}
]
"#;

const GATE: &str = "--policy policy.yaml --artifact repaired.yaml";
const PUBLIC_KEY: &str = "--public-key keys/kernel_public.pem";

/// Runs each step in `target/demo`, and leaves its files there.
///
/// # Errors
/// When a step does not end as it should.
pub fn run() -> Result<()> {
    let room = checkout().join("target/demo");
    if room.exists() {
        fs::remove_dir_all(&room)?;
    }
    fs::create_dir_all(&room)?;
    let inputs =
        [("policy.yaml", POLICY), ("invariants.yaml", INVARIANTS), ("incident.json", INCIDENT)];
    inputs.iter().try_for_each(|(name, text)| fs::write(room.join(name), text))?;
    let repaired = checkout().join("fixtures/scenarios/vaccine-fridge-immune.yaml");
    fs::copy(repaired, room.join("repaired.yaml"))?;

    let step = |title, arguments: &str, exit| step(&room, title, arguments, exit);
    let fridge = "example:vaccine-fridge";
    step("Explore", &format!("explore {fridge} --kinds delay --max-delay 120s"), 1)?;
    step("Shrink", &format!("shrink {fridge} --schedule incident.json -o late.json"), 0)?;
    let extract = format!("genome extract {fridge} --schedule late.json -o late.genome.json");
    step("Extract", &extract, 0)?;
    let challenge = "genome challenge late.genome.json example:card-freeze --immune repaired.yaml";
    step("Transfer", challenge, 1)?;
    step("Make the verifier's key", "evidence keygen", 0)?;
    step("Report on the repair", &format!("evidence report {GATE} -o report.json"), 0)?;
    let key = "--key keys/kernel_private.pem";
    step("Seal", &format!("evidence seal report.json {GATE} {key} -o bundle.json"), 0)?;
    let authorize = |bundle| format!("evidence authorize {bundle} {GATE} {PUBLIC_KEY}");
    step("Authorize", &authorize("bundle.json"), 0)?;
    tamper(&room)?;
    step("Deny a tampered copy", &authorize("tampered.json"), 1)?;
    println!("\nEvery step ended as it should. The files are in target/demo.");
    Ok(())
}

fn step(room: &Path, title: &str, arguments: &str, exit: i32) -> Result<()> {
    println!("\n== {title}\n$ crewlab {arguments}");
    let mut command = crewlab();
    command.args(arguments.split(' '));
    let status = command.current_dir(room).env_remove("CREWLAB_FORMAT").status()?;
    if status.code() != Some(exit) {
        return Err(format!("`{title}` should exit with {exit}, and ended with {status}").into());
    }
    Ok(())
}

/// Strips a record of its assumptions, and leaves the signature as it is.
fn tamper(room: &Path) -> Result<()> {
    let mut envelope: Value = serde_json::from_slice(&fs::read(room.join("bundle.json"))?)?;
    let payload = STANDARD.decode(envelope["payload"].as_str().unwrap_or_default())?;
    let mut statement: Value = serde_json::from_slice(&payload)?;
    statement["predicate"]["records"][2]["assumptions"] = json!([]);
    envelope["payload"] = STANDARD.encode(statement.to_string()).into();
    Ok(fs::write(room.join("tampered.json"), envelope.to_string())?)
}

#[cfg(test)]
mod tests {
    #[test]
    #[ignore = "second tier: runs cargo"]
    fn every_step_ends_as_it_should() {
        super::run().unwrap();
    }
}
