//! Files as people write them, and what is said about the wrong ones.

use crewlab_scenario::{Invariants, Scenario};
use crewlab_source::Source;
use proptest::prelude::*;
use serde_json::json;

use crate::common::{fixture, model, read};

const STARTER: &str = include_str!("../../../../../fixtures/starters/scenario.yaml");

fn check(text: &str) -> String {
    let problems = Scenario::check(&Source::new("s.yaml", text), &Invariants::default());
    problems.iter().map(|one| format!("{:?} {}: {one}\n", one.severity, one.code)).collect()
}

#[test]
fn each_slip_is_named_with_its_place_and_its_fix() {
    assert_eq!(check(STARTER), "");
    let mut report = String::new();
    for (right, wrong) in [
        ("seed: 1 ", "sead: 1 "),
        ("seed: 1 ", "seed: 1\nseed: 2 "),
        ("id: flood-gate", "id: flood gate"),
        ("20m}", "20 minutes}"),
        ("20m}", "10m}"),
        ("20m}", "8m}"),
        ("    role: gatehouse", "\trole: gatehouse"),
        ("role: gatehouse\n", "role: gatehose\n"),
        ("jitter_ns: 2s", "jitter_ns: -2s"),
        ("ordering: fifo", "ordering: FIFO"),
        ("drop_probability: 0.0", "drop_probability: 5"),
        ("drop_probability: 0.0", "drop_probability: 1"),
        ("[\"*\"]", "[river]"),
        ("then: close_gate", "then: yes"),
        ("then: close_gate", "then: leave_open"),
        ("window_ns: 8m", "window_ns: 0"),
        ("exists(kind", "exist(kind"),
        ("'river_level'", "river_level"),
        ("'river_level'", "'river_levl'"),
        ("not_corrected)", "uncorrected)"),
        ("not_corrected)", "not_corrected"),
        ("not_corrected)", "not_corrected) >= 1"),
        ("payload.metres>=", "payload.meters>="),
        ("payload.metres>=", "payload.depth>="),
        ("metres: 2.1", "metres: n/a"),
        ("id: level-2", "id: level-1"),
        ("corrects: level-2", "corrects: level-3"),
        ("corrects: level-2", "about: level-2"),
        ("at_ns: 9m", "at_ns: 1m"),
        ("at_ns: 9m", "at_ns: 9h"),
        ("payload: {metres: 2.1}", "paylod: {metres: 2.1}"),
        ("# invariants:", "invariants: [ordering.casual]"),
        ("# invariants:", "invariants: [{id: a, version: 1, kind: latency, params: {rol: a}}]"),
        ("# invariants:", "transitions: [{id: t, kind: outage, from_ns: 2, to_ns: 1, roles: [x]}]"),
        ("# invariants:", "transitions: [{id: t, kind: outage, from_ns: 1, to_ns: 2}]"),
    ] {
        assert!(STARTER.contains(right), "{right}");
        report += &format!("## {wrong:?}\n{}", check(&STARTER.replacen(right, wrong, 1)));
    }
    insta::assert_snapshot!(report);
}

#[test]
fn an_unknown_key_fails_a_check_but_only_casts_doubt_on_a_run() {
    let text = format!("{STARTER}notes: mine\nx-notes: free\n");
    assert!(check(&text).starts_with("Error unknown_key"));
    assert_eq!(read(&text).doubts().len(), 1);
}

#[test]
fn scalars_are_those_of_yaml_1_1() {
    let payload = "{a: yes, b: Off, c: y, d: N, e: 1e3, f: 1.0e+3, g: 010, h: 1_000, i: 12:30, j: '12:30', k: ~, '7': 8.0}";
    let scenario = read(&format!(
        "{{id: x, seed: 1, clock: {{horizon_ns: 1}}, injects: [{{at_ns: 0, source_id: s, kind: k, payload: {payload}}}]}}"
    ));
    assert_eq!(
        json!(scenario.truth()[0].payload),
        json!({"a": true, "b": false, "c": "y", "d": "N", "e": "1e3", "f": 1000.0, "g": 8, "h": 1000,
               "i": 750, "j": "12:30", "k": null, "7": 8.0})
    );
    assert_eq!(scenario.truth()[0].id, "k-001");
}

#[test]
fn a_date_is_refused_only_where_it_would_be_hashed() {
    assert_eq!(check(&format!("{STARTER}provenance: {{on: 2031-05-01}}\nx-a: {{1: b}}")), "");
    assert!(check(&STARTER.replace("metres: 2.1", "metres: 2031-05-01")).contains("is a date"));
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let digest = |text: &str| model(text).play(&[]).unwrap().trace_digest();
    let windows = format!("\u{feff}# Écluse\n---\n{STARTER}").replace('\n', "\r\n");
    assert_eq!(digest(&windows), digest(STARTER));
}

#[test]
fn the_stored_form_reads_back_as_itself() {
    let stored = fixture("track-closure").scenario().to_json().to_owned();
    assert_eq!(Scenario::read(&Source::new("stored", &*stored)).unwrap().to_json(), stored);
}

#[test]
fn small_files_cannot_ask_for_much() {
    let level =
        |n: u32| format!("x-{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 10].join(", "));
    let bomb = format!("x-0: &a0 [lol]\n{}", (1..10).map(level).collect::<String>());
    let deep = format!("x-a: {}{}", "[".repeat(70), "]".repeat(70));
    let nots = STARTER.replace("exists(", &format!("{}exists(", "not ".repeat(100)));
    let echoes = format!("x-a: &a {}\nx-b: [{}]", "x".repeat(1 << 16), "*a,".repeat(5_000));
    for text in [bomb, deep, nots, echoes] {
        assert!(check(&text).starts_with("Error input_limit"), "{}", check(&text));
    }
}

#[test]
fn what_pasting_adds_is_named() {
    let fenced = check(&format!("```yaml\n{STARTER}\n```\n"));
    assert!(fenced.contains("s.yaml:1:1: this is a Markdown fence"), "{fenced}");
    let spaced = check("id: s\nseed:\u{a0}1\nclock: {horizon_ns: 1}\n");
    assert!(spaced.contains("s.yaml:2:6: this is a no-break space"), "{spaced}");
}

proptest! {
    #![proptest_config(crate::reduction::seeded(200))]

    #[test]
    fn no_edit_makes_reading_panic(at in 0..STARTER.len(), cut in 0..12usize, put in "[-0-9a-zé '\"(){}\\[\\]:,.=<&*\n]{0,6}") {
        let text = format!("{}{put}{}", &STARTER[..at], &STARTER[(at + cut).min(STARTER.len())..]);
        let is_read = Scenario::read(&Source::new("s.yaml", &*text)).is_ok();
        prop_assert!(is_read || check(&text).contains("Error"));
    }
}
