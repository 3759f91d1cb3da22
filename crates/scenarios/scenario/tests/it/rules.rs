//! What conditions mean.

use crewlab_scenario::Scenario;
use crewlab_source::Source;

use crate::common::desk;

const EVENTS: &[&str] = &[
    "old 5 alarm payload: {level: 9}",
    "edge 8 alarm payload: {level: 1.0, site: {name: north}}",
    "loud 20 alarm payload: {level: 5, muted: true}, priority: 2",
    "fix 30 correction payload: {corrects: loud}",
    "refix 31 correction payload: {corrects: fix}",
    "seen 35 ack payload: {acknowledges: loud}",
    "last 48 note",
    "late 49 note",
];

fn holds(when: &str) -> bool {
    desk(when, EVENTS, "").play(&[]).unwrap().decisions().next().unwrap().option() == Some("act")
}

#[test]
fn these_conditions_hold() {
    for when in [
        "count(kind='alarm') == 2",
        "count(kind=\"note\") = 1",
        "count() = 6",
        "exists(payload.level=1, payload.site.name>='n')",
        "exists(payload.absent=null) and exists(kind='note', payload.absent!=3)",
        "count(kind='alarm', corrected) = 1 AND count(kind='correction', not_corrected) = 1",
        "NOT not exists(payload.muted=TRUE, priority>1.5)",
        "exists(kind='ghost') and exists() or exists()",
        "not count(kind='alarm') > 2",
        "exists(received_time_ns=0.022us, event_time_ns>-1)",
        "acknowledged(id='loud', within_ns=15)",
        "last(kind='alarm').payload.level = 5 and last(kind='alarm', payload.level<5).id = 'edge'",
        "last().id = 'last' and last(kind='ghost').id = null and last(kind='ghost').id != 'a'",
    ] {
        assert!(holds(when), "{when}");
    }
}

#[test]
fn these_do_not() {
    for when in [
        "exists(id='old')",
        "exists(id='late')",
        "exists(payload.muted=1)",
        "exists(payload.level>'0')",
        "exists() >= 1",
        "exists(kind='ghost') and (exists() or exists())",
        "exists(id='loud', not_corrected)",
        "acknowledged(id='loud', within_ns=14)",
        "acknowledged(id='loud', ack_kind='note')",
        "acknowledged(kind='alarm')",
        "acknowledged(kind='ghost')",
        "last(kind='alarm').payload.level = 1",
        "last(id='old').payload.level > 0",
    ] {
        assert!(!holds(when), "{when}");
    }
}

#[test]
fn a_last_that_tests_nothing_or_has_a_flag_is_refused() {
    let starter = include_str!("../../../../../fixtures/starters/scenario.yaml");
    for (when, cause) in [
        ("last()", "expected `.` and a field"),
        ("last().kind", "expected a comparison"),
        ("last().knid = 'a'", "did you mean `kind`?"),
        ("last(corrected).kind = 'a'", "takes no flag"),
    ] {
        let text = starter.replace("exists(", &format!("{when} or exists("));
        let refusal = Scenario::read(&Source::new("s.yaml", text)).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
