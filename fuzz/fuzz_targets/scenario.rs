//! Any YAML is refused, or is a scenario that runs and whose stored form reads back.
#![no_main]

use crewlab_scenario::{Invariants, Scenario, ScenarioModel};
use crewlab_source::Source;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("any.yaml", text);
    Scenario::check(&source, &Invariants::default());
    let Ok(scenario) = Scenario::read(&source) else { return };
    let again = Scenario::read(&Source::new("again.json", scenario.to_json())).unwrap();
    assert_eq!(again.to_json(), scenario.to_json());
    let model = ScenarioModel::new(scenario, Invariants::default()).unwrap();
    let _ = model.play(&[]).map(|run| run.findings());
});
