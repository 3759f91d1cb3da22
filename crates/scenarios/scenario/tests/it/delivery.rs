//! Who receives what, with faults and without.

use crate::common::{desk, faults, fixture, model};

const EVENTS: &[&str] = &[
    "a 10 ping payload: {level: 1}",
    "b 20 ping source_id: other",
    "secret 25 ping policy_labels: [open, closed]",
];

fn view(schedule: &str) -> String {
    let (model, schedule) = (desk("exists()", EVENTS, ""), faults(schedule));
    match model.play(&schedule) {
        Ok(run) => run.view("desk").map(|got| format!("{}@{} ", got.event.id, got.at_ns)).collect(),
        Err(rejected) => rejected.reason,
    }
}

#[test]
fn each_intervention_does_its_own_harm() {
    for (schedule, expected) in [
        ("", "a@12 b@22"),
        ("{op: delay, target: {event_id: a}, params: {by_ns: 11}}", "b@22 a@23"),
        ("{op: delay, target: {event_id: a}, params: {by_ns: 89}}", "b@22"),
        ("{op: delay, params: {by_ns: 200}}, {op: delay, params: {by_ns: -199}}", "a@13 b@23"),
        ("{op: drop, target: {event_id: a}, params: {role: all}}", "a@12 b@22"),
        ("{op: drop, target: {kind: ping, source_id: probe, nth: -2}}", "b@22"),
        (
            "{op: duplicate, target: {event_id: b}, params: {count: 2, spacing_ns: 3}}",
            "a@12 b@22 b#dup1@25 b#dup2@28",
        ),
        ("{op: duplicate, target: {event_id: a}}, {op: drop, target: {event_id: a}}", "b@22"),
        ("{op: duplicate}, {op: drop, target: {event_id: 'a#dup1'}}", "a@12 b@22 b#dup1@22"),
        ("{op: reorder, target: {event_id: a}}", "b@22 a@23"),
        ("{op: corrupt, target: {event_id: a}, params: {field: id, value: z}}", "z@12 b@22"),
        ("{op: revoke, target: {event_id: a}, params: {role: desk, from_ns: 22}}", "a@12"),
        ("{op: clock_skew, params: {source_id: other, offset_ns: 5, role: all}}", "a@12 b@27"),
    ] {
        assert_eq!(view(schedule).trim_end(), expected, "{schedule}");
    }
}

#[test]
fn impossible_schedules_are_rejected_with_the_reason() {
    for (schedule, reason) in [
        ("{op: clock_skew, params: {source_id: other, offset_ns: -1}}", "b would reach all"),
        ("{op: corrupt, params: {field: payload}}", "cannot be corrupted"),
        ("{op: corrupt, params: {field: scenario_id, value: x}}", "cannot be corrupted"),
        ("{op: corrupt, params: {field: priority, value: x}}", "cannot hold \"x\""),
        ("{op: corrupt}", "params.field"),
        ("{op: delay, params: {by_ns: 9223372036854775807}}", "292 years"),
        ("{op: duplicate, params: {count: 4000000000}}", "at most 10020 copies"),
    ] {
        assert!(view(schedule).contains(reason), "{schedule}: {}", view(schedule));
    }
}

#[test]
fn a_channel_loses_some_events_and_only_fifo_keeps_their_order() {
    let injects: Vec<String> =
        (0..200).map(|at| format!("{{at_ns: {at}, source_id: s, kind: k}}")).collect();
    let model = model(&format!(
        "{{id: x, seed: 3, clock: {{horizon_ns: 1s}}, injects: [{}], roles: [
           {{id: fifo, delivery: {{jitter_ns: 50, drop_probability: 0.25}}}},
           {{id: net, delivery: {{jitter_ns: 50, ordering: network}}}}],
         transitions: [{{id: cut, kind: outage, from_ns: 10, to_ns: 19, roles: [net]}}]}}",
        injects.join(", ")
    ));
    let run = model.play(&[]).unwrap();
    let origins = |role| run.view(role).map(|got| got.origin).collect::<Vec<_>>();
    assert!(origins("fifo").is_sorted() && (130..170).contains(&origins("fifo").len()));
    assert!(!origins("net").is_sorted() && origins("net").len() == 190);
}

#[test]
fn a_diff_names_what_moved_and_the_decision_that_followed() {
    let model = fixture("vaccine-fridge");
    let late =
        faults("{op: delay, target: {event_id: retraction, role: pharmacy}, params: {by_ns: 2m}}");
    let (root, run) = (model.play(&[]).unwrap(), model.play(&late).unwrap());
    assert_eq!(root.diff(&root)["differs"], false);
    insta::assert_snapshot!(format!("{:#}", root.diff(&run)));
    assert_eq!(serde_json::json!(run.trace())["digest"], run.trace_digest());
    assert_ne!(run.trace_digest(), root.trace_digest());
}

#[test]
fn copies_of_a_large_event_are_refused_long_before_they_fill_the_memory() {
    let large = format!("a 10 alarm payload: {{text: {}}}", "x".repeat(1 << 20));
    let model = desk("exists()", &[&large], "");
    let copies = |count| faults(&format!("{{op: duplicate, params: {{count: {count}}}}}"));
    assert!(model.play(&copies(3)).is_ok());
    assert!(model.play(&copies(100)).unwrap_err().reason.contains("fewer of large ones"));
}
