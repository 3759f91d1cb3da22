//! Putting programs into a world by role.

use crewlab_experiment::{CellId, Program};
use crewlab_habitat::{Error, Habitat, Submission};
use crewlab_source::{Diagnose, Source};

use crate::fixture;

const IDLE: &str = r#"{"rules":[{"when":[],"action":{"kind":"wait"}}]}"#;

fn submit(habitat: &Habitat, json: &str) -> Result<Habitat, Error> {
    habitat.with_submission(&Submission::from_json(&Source::new(
        "entry.json",
        json.replace("IDLE", IDLE),
    ))?)
}

fn idle_cells(habitat: &Habitat) -> Vec<u16> {
    let idle = habitat.experiment().all_cells().filter(|cell| cell.program == Program::idle());
    idle.map(|cell| cell.id).map(|CellId(id)| id).collect()
}

#[test]
fn a_role_reaches_every_lane_and_every_blueprint() {
    let cases = [
        ("ports/ports-calm", r#"{"id":"lazy","courier":IDLE}"#, vec![1, 4]),
        ("ports/ports-calm", r#"{"east-relay":IDLE}"#, vec![5]),
        ("ports/ports-calm", r#"{"report-relay":IDLE}"#, vec![2, 5]),
        ("first-answer/answer-calm", r#"{"reply":IDLE}"#, vec![6]),
        ("construction/construction-calm", "IDLE", vec![5]),
    ];
    for (world, json, cells) in cases {
        assert_eq!(idle_cells(&submit(&fixture(world), json).unwrap()), cells, "{json}");
    }
}

#[test]
fn a_submission_that_is_unclear_or_invalid_is_refused() {
    let ports = fixture("ports/ports-calm");
    let problem = |json| submit(&ports, json).unwrap_err().diagnostics().remove(0);
    assert_eq!(problem(r#"{"currier":IDLE}"#).hint.as_deref(), Some("did you mean `courier`?"));
    assert_eq!(problem(r#"{"id":"nothing"}"#).code, "invalid_submission");
    assert_eq!(problem(r#"{"courier":IDLE,"courier":IDLE}"#).code, "invalid_submission");
    assert_eq!(problem(r#"{"courier":IDLE,"west-courier":IDLE}"#).code, "invalid_submission");
    assert_eq!(problem(r#"{"courier":{"rules":[]}}"#).path.as_deref(), Some("courier.rules"));
}
