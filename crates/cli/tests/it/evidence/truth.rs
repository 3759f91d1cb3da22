//! The policy's own truth, against artifacts that agree only with themselves.

use super::*;

const TABLE: &str = r#"
checks:
  - id: a
    run: "{artifact}"
    truth:
      cover:
        - {with: [cold, also-cold], without: [false-alarm], chooses: cover}
        - {chooses: rest}
"#;

#[test]
fn a_rule_that_is_right_only_on_the_example_is_denied() {
    let release = Release::new();
    let decision = release.rule("not exists(kind='frost')").decision();
    assert_eq!(decision, "wrong_decision missing");
    assert_eq!(
        release.record("explore:echoes")["result"]["explanation"],
        "given no events, cover chooses cover where the truth is rest"
    );
}

#[test]
fn a_rule_cannot_be_right_on_the_truth_and_lazy_on_what_is_delivered() {
    let release = Release::new();
    release.rule(&format!("{REPAIRED} and exists(received_time_ns = 100000000000)"));
    assert_eq!(release.decision(), "wrong_decision missing");
    let said = release.record("explore:echoes")["result"]["explanation"].to_string();
    assert!(said.contains("cold, also-cold, cover chooses rest on delivery"), "{said}");
}

#[test]
fn the_artifact_chooses_neither_the_window_nor_the_events_nor_the_invariants() {
    let (release, sound) = (Release::new(), FROST.replace("WHEN", REPAIRED));
    release.policy(r#"checks: [{id: a, run: "{artifact}", truth: truth.yaml}]"#);
    for (artifact, expected) in [
        (sound.clone(), "authorized"),
        (sound.replace("window_ns: 5m", "window_ns: 195s"), "wrong_decision missing"),
        (sound.replace("200s", "120s"), "input_mismatch missing"),
        (format!("{sound}invariants: [epistemic.permitted_only]"), "self_judged missing"),
    ] {
        assert_eq!(release.write("frost.yaml", &artifact).decision(), expected);
    }
}

#[test]
fn a_check_with_no_truth_is_refused_with_the_line_to_add() {
    let release = Release::new();
    let refusal = release.policy(&POLICY.replace("truth: truth.yaml, ", "")).refusal();
    assert!(refusal.contains("no truth for it") && refusal.contains("add `truth: "), "{refusal}");
    let refusal = release.policy(&POLICY.replace("truth.yaml", "'{artifact}'")).refusal();
    assert!(refusal.contains("cannot supply the `truth`"), "{refusal}");
}

#[test]
fn a_table_is_a_truth_once_the_events_are_pinned() {
    let release = Release::new();
    assert_eq!(release.policy(TABLE).decision(), "self_judged missing");
    let said = release.record("run:a")["result"]["explanation"].as_str().unwrap().to_owned();
    let table = format!("{TABLE}    {}", said.split('`').nth(1).unwrap());
    assert_eq!(release.policy(&table).decision(), "authorized");
    assert_eq!(release.rule("exists(source_id='none')").decision(), "wrong_decision missing");

    for (right, wrong, said) in [
        ("false-alarm", "false-alram", "did you mean `false-alarm`"),
        ("chooses: rest", "chooses: wait", "no option of cover"),
        ("{chooses: rest}", "{with: [cold], chooses: rest}", "must cover every case"),
        ("cover:", "covr:", "no truth for it"),
    ] {
        let refusal = release.policy(&table.replace(right, wrong)).refusal();
        assert!(refusal.contains(said), "{refusal}");
    }
}

#[test]
fn too_many_subsets_are_sampled_and_the_claim_says_so() {
    let release = Release::new();
    let more =
        (0..2000).map(|n| format!("  - {{id: f{n}, at_ns: 9s, source_id: s, kind: frost}}\n"));
    let crowded = FROST.replace("actors:", &format!("{}actors:", String::from_iter(more)));
    let at_least = |count: u32| crowded.replace("WHEN", &format!("count(kind='frost') >= {count}"));
    release.write("gate/truth.yaml", &at_least(3));
    release.policy(r#"checks: [{id: a, run: "{artifact}", truth: truth.yaml}]"#);
    assert_eq!(release.write("frost.yaml", &at_least(4)).decision(), "wrong_decision missing");
    let assumed = release.record("run:a")["assumptions"].to_string();
    assert!(assumed.contains("sample: 1998 of the 2^2002 subsets"), "{assumed}");
}
