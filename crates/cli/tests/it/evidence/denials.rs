//! Each way to talk a gate round, and the reason for which it is denied.

use serde_json::json;

use super::*;

/// The decision once the records and their links have both been changed under the seal.
fn rechained(edit: fn(&mut Vec<Value>)) -> String {
    let release = Release::new();
    release.report().seal().edit_statement(|statement| {
        for key in ["records", "links"] {
            edit(statement["predicate"][key].as_array_mut().unwrap());
        }
    });
    release.authorize("").replace("integrity:", "")
}

#[test]
fn the_honest_bundle_is_authorized() {
    let release = Release::new();
    assert_eq!(release.decision(), "authorized");
    let proof = release.record("explore:echoes");
    assert_eq!(proof["kind"], "PROVED_WITHIN_MODEL");
    assert!(proof["assumptions"].as_array().unwrap().contains(&json!("kinds: duplicate")));
    release.lab.run("evidence verify bundle.json --public-key keys/kernel_public.pem").exits(0);

    let hex = release.statement()["subject"][0]["digest"]["sha256"].as_str().unwrap().to_owned();
    for digest in [format!("sha256:{hex}"), hex.to_uppercase()] {
        let by_digest = format!("--artifact-digest {digest} --policy gate/policy.yaml");
        let gate = format!(
            "evidence authorize bundle.json --public-key keys/kernel_public.pem {by_digest}"
        );
        release.lab.run(&gate).exits(0);
    }
}

#[test]
fn an_edited_record() {
    let release = Release::new();
    release.report().seal().edit_statement(|statement| {
        statement["predicate"]["records"][2]["assumptions"] = json!([]);
    });
    assert_eq!(release.authorize(""), "integrity:signature_invalid integrity:record_edited@2");
    let verify = "evidence verify bundle.json --public-key keys/kernel_public.pem --format json";
    assert_eq!(release.lab.run(verify).exits(1).json()["findings"][1]["index"], 2);
}

#[test]
fn a_dropped_record() {
    assert_eq!(
        rechained(|all| drop(all.remove(3))),
        "signature_invalid truncated@10 record_dropped@3"
    );
}

#[test]
fn reordered_records() {
    let expected = "signature_invalid records_reordered@9 records_reordered@10";
    assert_eq!(rechained(|all| all.swap(9, 10)), expected);
}

#[test]
fn a_truncated_tail() {
    assert_eq!(rechained(|all| all.truncate(4)), "signature_invalid truncated@4");
}

#[test]
fn an_unsealed_tail() {
    assert_eq!(rechained(|all| all.push(all[0].clone())), "signature_invalid unsealed_tail@11");
}

#[test]
fn a_wrong_key() {
    let release = Release::new();
    release.report().seal().lab.run("evidence keygen --out-dir other").exits(0);
    let decision = release.authorize("--public-key other/kernel_public.pem");
    assert_eq!(decision, "integrity:unknown_signer");
}

#[test]
fn stale_evidence_and_evidence_from_the_future() {
    let release = Release::new();
    release.report().seal();
    assert_eq!(release.authorize("--now 2999-01-01T00:00:00Z"), "stale missing");
    assert_eq!(release.authorize("--now 2001-01-01T00:00:00+02:00"), "future_record");
}

#[test]
fn another_artifact() {
    let release = Release::new();
    release.report().seal().rule(&format!("{REPAIRED} "));
    assert_eq!(release.authorize(""), "subject_mismatch");
    assert_eq!(release.seal().authorize(""), "subject_mismatch", "the report is of the old one");
}

#[test]
fn a_downgraded_kind() {
    let release = Release::new();
    let sampled = r#"checks: [{id: a, explore: "{artifact}", truth: truth.yaml, bounds: {strategy: random, budget: 9, verdicts: [epistemic.permitted_only]}}]"#;
    assert_eq!(release.policy(sampled).decision(), "downgraded missing");
    let content = sampled.replace("id: a", "id: a, min_kind: ATTESTED");
    assert_eq!(release.policy(&content).authorize(""), "authorized");

    let hearsay = POLICY.replace("id: unit", "id: unit, min_kind: ATTESTED");
    assert_eq!(release.policy(&hearsay).decision(), "downgraded missing");
}

#[test]
fn a_failed_invariant() {
    let release = Release::new();
    assert_eq!(release.rule(BROKEN).decision(), "failed_record missing");
    assert_eq!(release.record("invariant:echoes:right")["kind"], "FAILED");
}

#[test]
fn an_unknown_verdict() {
    let release = Release::new();
    release.write("gate/invariants.yaml", &INVARIANTS.replace("kind: frost", "kind: hail"));
    assert_eq!(release.decision(), "unknown_result missing");
}

#[test]
fn a_forged_verdict() {
    let release = Release::new();
    release.rule(BROKEN).report().edit_report(|records| {
        for record in records {
            record["kind"] = "EMPIRICALLY_VALIDATED".into();
            record["result"]["result"] = "PASS".into();
        }
    });
    assert_eq!(release.seal().authorize(""), "agent_report_mismatch failed_record missing");
}

#[test]
fn a_lie_denies_an_artifact_that_is_sound() {
    let release = Release::new();
    release.report().edit_report(|records| records[0]["result"]["schedules"] = "1000000".into());
    assert_eq!(release.seal().authorize(""), "agent_report_mismatch");
}

#[test]
fn a_failure_left_out_of_the_report() {
    let release = Release::new();
    release.rule(BROKEN).report().edit_report(|all| all.retain(|one| one["kind"] != "FAILED"));
    assert_eq!(release.seal().authorize(""), "failure_omitted failed_record missing");
}

#[test]
fn an_agent_claiming_attested() {
    let release = Release::new();
    release.report().edit_report(|records| records[0]["kind"] = "ATTESTED".into());
    assert_eq!(release.seal().authorize(""), "forbidden_producer");
}

#[test]
fn a_missing_empty_cut_or_failing_junit_file() {
    let release = Release::new();
    fs::remove_file(release.lab.path("junit.xml")).unwrap();
    assert_eq!(release.decision(), "junit_missing missing");
    for (xml, expected) in [
        ("<testsuite tests='144'/>", "too_few_tests missing"),
        ("<testsuite><testcase/>", "junit_invalid missing"),
        ("<testsuite><testcase name='a'/><testcase/></testsuite>", "tests_failed missing"),
        ("<testsuite errors='1'><testcase name='a'/></testsuite>", "tests_failed missing"),
        (
            "<testsuite failures='0'><testcase><failure/></testcase></testsuite>",
            "tests_failed missing",
        ),
    ] {
        assert_eq!(release.write("junit.xml", xml).decision(), expected);
    }
}

#[test]
fn an_invalidated_assumption() {
    let release = Release::new();
    release.report().seal();
    for assumption in ["max_faults", "'kinds: duplicate'"] {
        let flag = format!("--invalidate-assumption {assumption}");
        assert_eq!(release.authorize(&flag), "assumption_invalidated");
    }
    for misspelt in ["max_falts", "'kinds: duplicat'", "''"] {
        let flag = format!("--invalidate-assumption {misspelt}");
        assert_eq!(release.authorize(&flag), "unknown_assumption");
    }
    for unmade in ["service", "unsettled"] {
        assert_eq!(release.authorize(&format!("--invalidate-assumption {unmade}")), "authorized");
    }
}

#[test]
fn a_vacuous_repair() {
    let release = Release::new();
    let lazy = FROST.replace("WHEN", "exists(kind='frost') and not exists(kind='frost')");
    assert_eq!(
        release.write("frost.yaml", &lazy).decision(),
        "vacuous_repair wrong_decision missing"
    );

    let once = r#"checks: [{id: calm, run: "{artifact}", truth: truth.yaml, not_vacuous: true}]"#;
    release.write("gate/truth.yaml", &lazy);
    assert_eq!(release.policy(once).decision(), "vacuous_repair missing");
    assert_eq!(release.policy(&once.replace("true", "false")).decision(), "authorized");
}

#[test]
fn a_repair_that_is_wrong_throughout() {
    let release = Release::new();
    assert_eq!(release.rule("exists(kind='frost')").decision(), "wrong_decision missing");
    for (option, expected) in [("rest", "authorized"), ("cover", "wrong_decision missing")] {
        let chooses = format!("id: echoes, chooses: {{cover: {option}}}");
        release.rule(REPAIRED).policy(&POLICY.replace("id: echoes", &chooses));
        assert_eq!(release.decision(), expected);
    }
}

#[test]
fn an_invariant_shed_by_the_artifact() {
    let release = Release::new();
    release.write("frost.yaml", &format!("{}invariants: [prompt]", FROST.replace("WHEN", BROKEN)));
    assert_eq!(release.decision(), "self_judged invariant_weakened missing");
}

#[test]
fn an_invariant_weakened_in_its_file() {
    let release = Release::new();
    let pinned = release.report().seal().record("explore:echoes")["result"]["inputs"].clone();
    let pin = format!("id: echoes, pin: {{invariants: {}}}", pinned["invariants"]);
    assert_eq!(release.policy(&POLICY.replace("id: echoes", &pin)).decision(), "authorized");

    release.write("gate/invariants.yaml", &INVARIANTS.replace("5000", "9000"));
    assert_eq!(release.decision(), "invariant_weakened missing");
    release.write("gate/invariants.yaml", INVARIANTS);
    assert_eq!(release.seal().authorize(""), "report_inputs_mismatch", "weakened for the report");
}

#[test]
fn a_repair_that_changes_the_events() {
    let release = Release::new();
    let inputs =
        release.rule(BROKEN).report().seal().record("explore:echoes")["result"]["inputs"].clone();
    release.policy(
        &POLICY
            .replace("id: echoes", &format!("id: echoes, pin: {{setting: {}}}", inputs["setting"])),
    );
    assert_eq!(release.rule(REPAIRED).decision(), "authorized");
    release.write("frost.yaml", &FROST.replace("WHEN", REPAIRED).replace("200s", "120s"));
    assert_eq!(release.decision(), "input_mismatch missing");
}

#[test]
fn a_bundle_sealed_under_narrower_bounds() {
    let release = Release::new();
    release
        .rule(BROKEN)
        .policy(&POLICY.replace("[duplicate]", "[duplicate], events: [correction]"));
    assert_eq!(release.decision(), "authorized");
    assert_eq!(release.policy(POLICY).authorize(""), "check_mismatch missing");
}

#[test]
fn a_search_that_ran_out_of_budget() {
    let release = Release::new();
    release.policy(&POLICY.replace("[duplicate]", "[duplicate], budget: 1"));
    assert_eq!(release.decision(), "search_unfinished unknown_result missing");
}
