//! Each kind of invariant passes, fails and is left unknown.

use crewlab_model::{Model, Outcome};
use crewlab_scenario::{Invariants, ScenarioModel};
use crewlab_source::Source;

use crate::common::{desk, faults, read};

const EVENTS: &[&str] = &[
    "one 10 alarm payload: {level: 3}",
    "seen 15 ack payload: {acknowledges: one}",
    "two 20 alarm source_id: other, payload: {level: 4}",
    "seen-too 22 ack payload: {acknowledges: two}",
    "secret 25 memo policy_labels: [closed]",
];

/// The result, and the witness or the missing data.
fn verdict(when: &str, kind: &str, params: &str, schedule: &str) -> String {
    let declared =
        format!("invariants: [{{id: it, version: 1, kind: {kind}, params: {{{params}}}}}]");
    let (model, schedule) = (desk(when, EVENTS, &declared), faults(schedule));
    let finding = model.play(&schedule).unwrap().findings().remove(0);
    assert_eq!(model.judge(&schedule).unwrap(), [finding.verdict.result]);
    let words =
        [vec![finding.verdict.result.to_string()], finding.verdict.witness, finding.missing_data];
    words.concat().join(" ").replace("decision:clerk:", "")
}

#[test]
fn every_kind_passes_fails_and_lacks_data() {
    let late = "{op: delay, target: {event_id: seen}, params: {by_ns: 1}}";
    let garbled = "{op: corrupt, target: {event_id: two, role: desk}, params: {field: payload.x}}";
    let relabelled =
        "{op: corrupt, target: {event_id: one}, params: {field: policy_labels, value: [closed]}}";
    let backdated =
        "{op: corrupt, target: {event_id: one}, params: {field: event_time_ns, value: 0}},
                     {op: delay, target: {event_id: one}, params: {by_ns: -5}}";
    let (lose_one, lose_all) = ("{op: drop, target: {event_id: one}}", "{op: drop}");
    let twice = "{op: duplicate, target: {event_id: two}}";
    let response = "role: desk, trigger_kind: alarm, response_kind: ack, link_field: acknowledges, within_ns: 5";
    let corrupted = "scope: decisions, match: {corrupted: true}";
    let quorum = "option: act, min_sources: 2, match: {kind: alarm, payload_min: {level: 3}}";
    let latency = "role: desk, kind: ack, bound_ns: 2";
    for (kind, params, schedule, expected) in [
        ("always", "field: payload.level, min: 3, max: 4", "", "pass"),
        ("always", "field: payload.level, not_equals: 4.0", "", "fail two"),
        ("always", "field: payload.level, kind: ack, min: 0", "", "unknown field:payload.level"),
        ("response", response, "", "pass"),
        ("response", response, late, "fail one"),
        ("response", response, lose_all, "unknown alarm"),
        ("absence", corrupted, "", "pass"),
        ("absence", corrupted, garbled, "fail rule two"),
        ("absence", "scope: decisions, match: {}, rule_id: other", "", "unknown decision"),
        ("absence", "role: desk, match: {label: closed}", "", "pass"),
        ("absence", "match: {payload: {level: 4}}", "", "fail two two"),
        ("absence", "match: {kind: alarm}", lose_all, "unknown role_views"),
        ("epistemic", "", "", "pass"),
        ("epistemic", "", backdated, "fail one"),
        ("epistemic", "rule: label_isolation, role: desk, label: closed", "", "pass"),
        ("epistemic", "rule: label_isolation, role: all, label: closed", "", "fail secret"),
        (
            "epistemic",
            "rule: label_isolation, role: nobody, label: closed",
            "",
            "unknown view:nobody",
        ),
        ("epistemic", "rule: permitted_only", "", "pass"),
        ("epistemic", "rule: permitted_only", relabelled, "fail rule one"),
        ("epistemic", "rule: permitted_only, rule_id: other", "", "unknown decision"),
        ("epistemic", "rule: non_interference", "", "pass"),
        ("epistemic", "rule: non_interference", relabelled, "fail rule one"),
        ("epistemic", "rule: non_interference, role: nobody", "", "unknown view:nobody"),
        ("decision", "", twice, "pass"),
        ("decision", "", lose_one, "fail one"),
        ("decision", "rule_id: other", "", "unknown decision"),
        ("latency", latency, "", "pass"),
        ("latency", latency, late, "fail seen"),
        ("latency", latency, lose_all, "unknown ack"),
        ("ordering", "", "", "pass"),
        ("ordering", "", lose_one, "fail one seen"),
        ("ordering", "link_fields: [corrects]", "", "unknown payload.corrects"),
        ("duplicate", "match: {source_id: probe}", twice, "pass"),
        ("duplicate", "", twice, "fail rule two two#dup1"),
        ("duplicate", "rule_id: other", "", "unknown decision"),
        ("quorum", quorum, lose_one, "pass"),
        ("quorum", quorum, &format!("{lose_one}, {twice}"), "fail rule two two#dup1"),
        ("quorum", "option: act, min_sources: 1, rule_id: other", "", "unknown decision"),
    ] {
        let found = verdict("count(kind='alarm') >= 2", kind, params, schedule);
        assert_eq!(found, expected, "{kind} {params} under {schedule}");
    }
}

#[test]
fn a_rule_whose_right_answer_hangs_on_a_hidden_event_interferes() {
    assert_eq!(
        verdict("exists(kind='memo')", "epistemic", "rule: non_interference", ""),
        "fail rule secret"
    );
    assert_eq!(verdict("exists(kind='memo')", "decision", "", ""), "fail secret");
}

#[test]
fn a_witness_names_only_what_the_faults_caused() {
    let witness = |when, schedule| verdict(when, "decision", "", schedule);
    assert_eq!(
        witness("exists(payload.level>3)", "{op: revoke, params: {role: desk}}"),
        "fail two"
    );
    assert_eq!(witness("exists(kind='alarm')", "{op: drop}"), "fail one two");
    assert_eq!(witness("count(payload.level>3) = 1", "{op: duplicate}"), "fail two");
    let all_zero = "{op: corrupt, params: {field: payload.level, value: 0}}";
    assert_eq!(witness("exists(payload.level>3)", all_zero), "fail two");
}

#[test]
fn a_listed_invariant_is_never_skipped_or_weakened() {
    let text = "{id: x, seed: 1, clock: {horizon_ns: 1}, injects: [{at_ns: 0, source_id: s, kind: k, priority: 5}],
                 invariants: [low, {id: lax, version: 1, kind: always, params: {field: priority, max: 9}}]}";
    let judge = |declared: &str| {
        let declared = Invariants::read(&[Source::new("i.yaml", declared)]).unwrap();
        ScenarioModel::new(read(text), declared)
            .map(|model| model.judge(&[]).unwrap())
            .map_err(|error| error.code)
    };
    let strict = |id| {
        format!("- {{id: {id}, version: 1, kind: always, params: {{field: priority, max: 1}}}}\n")
    };
    assert_eq!(judge("[]"), Ok(vec![Outcome::Pass, Outcome::Unknown]));
    assert_eq!(judge(&strict("lax")), Err("unknown_invariant"));
    assert_eq!(judge(&(strict("lax") + &strict("low"))), Ok(vec![Outcome::Fail; 2]));
}
