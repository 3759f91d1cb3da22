//! Small scenarios from a line or two.

use crewlab_scenario::{Intervention, Invariants, Scenario, ScenarioModel};
use crewlab_source::Source;
use serde_json::{Value, json};

pub(crate) const SECOND: i64 = 1_000_000_000;

pub(crate) fn read(text: &str) -> Scenario {
    Scenario::read(&Source::new("test.yaml", text)).unwrap()
}

pub(crate) fn model(text: &str) -> ScenarioModel {
    ScenarioModel::new(read(text), Invariants::default()).unwrap()
}

pub(crate) fn fixture(name: &str) -> ScenarioModel {
    let path = format!("{}/../../../fixtures/scenarios/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
    model(&std::fs::read_to_string(path).unwrap())
}

/// A schedule in YAML's flow style, without the outer brackets.
pub(crate) fn faults(text: &str) -> Vec<Intervention> {
    crewlab_source::document::read(&Source::new("faults.yaml", format!("[{text}]")), Ok).unwrap()
}

/// `desk` hears of what is `open` after 2 ns, and decides at 50 on the last 40. `all` hears at once.
/// Each event is `ID TIME KIND`, and then any other keys.
pub(crate) fn desk(when: &str, events: &[&str], rest: &str) -> ScenarioModel {
    let inject = |event: &&str| {
        let words: Vec<&str> = event.splitn(4, ' ').collect();
        let (id, at, kind, more) = (words[0], words[1], words[2], words.get(3).unwrap_or(&""));
        let source = if more.contains("source_id") { "" } else { "source_id: probe, " };
        format!("{{id: {id}, at_ns: {at}, kind: {kind}, {source}{more}}}")
    };
    let injects = events.iter().map(inject).collect::<Vec<_>>().join(", ");
    let when: Value = json!(when);
    model(&format!(
        "
id: desk
seed: 1
clock: {{horizon_ns: 100}}
roles: [{{id: desk, visibility: [open], delivery: {{base_latency_ns: 2}}}}, {{id: all}}]
actors:
  - id: clerk
    role: desk
    decision_rules: [{{id: rule, at_ns: 50, window_ns: 40, when: {when}, then: act, otherwise: wait}}]
injects: [{injects}]
{rest}"
    ))
}
