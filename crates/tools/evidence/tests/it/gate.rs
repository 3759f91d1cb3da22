use crewlab_evidence::{Kind, Policy, Release};

use crate::*;

const ANY_INVARIANT: &str = "required: [{claim_pattern: 'invariant:*'}]";

/// The decision and its codes, once the records have been edited and then honestly sealed.
fn decide(policy: &str, edit: impl FnOnce(&mut Value)) -> String {
    let mut records = json!(records());
    edit(&mut records);
    let policy = Policy::read(&Source::new("policy.yaml", policy)).unwrap();
    let release = Release::new(artifact().digest(), noon());
    let answer = policy.authorize(&read(&worldline(&records)), &key().public(), &release);
    format!("{:?} {}", answer.decision, answer.reason_codes.join(" ")).trim().to_owned()
}

#[test]
fn a_bad_result_that_was_attested_satisfies_nothing() {
    assert_eq!(decide(ANY_INVARIANT, |_| {}), "Authorized");
    let (failed, unknown) = ("Denied failed_record missing", "Denied downgraded missing");
    for (result, expected) in [
        (json!({"result": "FAIL"}), failed),
        (json!({"result": "UNKNOWN"}), unknown),
        (json!({"tests": 3, "failures": 0, "errors": 1}), failed),
        (json!({"tests": 0, "failures": 0, "errors": 0}), unknown),
        (json!({"one_minimal_verified": false}), failed),
        (json!({"primary": {"reproduced": true}, "controls": [{"reproduced": true}]}), failed),
        (json!({"primary": {"reproduced": true}, "controls": []}), "Authorized"),
    ] {
        assert_eq!(decide(ANY_INVARIANT, |records| records[2]["result"] = result), expected);
    }
}

#[test]
fn every_claim_under_a_wildcard_needs_its_own_record() {
    let age = |records: &mut Value, index: usize| {
        records[index]["derived_at"] = "2026-02-28T11:59:59Z".into();
    };
    assert_eq!(decide(ANY_INVARIANT, |records| age(records, 0)), "Authorized stale");
    let both = |records: &mut Value| [0, 2].into_iter().for_each(|index| age(records, index));
    assert_eq!(decide(ANY_INVARIANT, both), "Denied stale missing");
    assert_eq!(decide(&format!("max_age_s: 86401\n{ANY_INVARIANT}"), both), "Authorized");
}

#[test]
fn a_record_from_the_future_denies_unless_the_policy_allows_for_clocks() {
    let early = |records: &mut Value| records[4]["derived_at"] = "2026-03-01T12:00:01Z".into();
    assert_eq!(decide(ANY_INVARIANT, early), "Denied future_record");
    assert_eq!(decide(&format!("clock_skew_s: 1\n{ANY_INVARIANT}"), early), "Authorized");
}

#[test]
fn requirements_keep_their_meanings() {
    let with = |keys: &str| format!("required: [{{claim_pattern: 'invariant:[tw]?*', {keys}}}]");
    let fail = |records: &mut Value| records[2]["kind"] = "FAILED".into();
    let move_one = |records: &mut Value| records[0]["subject"] = "abc123".into();
    assert_eq!(decide(&with("min_kind: ATTESTED"), |_| {}), "Authorized downgraded");
    assert_eq!(decide(&with("min_kind: PROVED_WITHIN_MODEL"), |_| {}), "Denied downgraded missing");
    assert_eq!(decide(&with("min_kind: FAILED"), fail), "Denied failed_record missing");
    assert_eq!(decide(&with("optional: true"), fail), "Denied failed_record");
    assert_eq!(decide(&with("producer: kernel"), |_| {}), "Denied wrong_producer");
    assert_eq!(decide(&with("bind_subject: true"), move_one), "Denied subject_mismatch");
    assert_eq!(decide(&with("bind_subject: false"), move_one), "Authorized");
    assert_eq!(decide("required: [{claim_pattern: 'Invariant:*'}]", |_| {}), "Denied missing");

    // A tolerated failure is not made good by the reporter's word that it passed.
    assert_eq!(decide(&with("zero_failed: false"), fail), "Denied missing");
    let owned_up = |records: &mut Value| {
        fail(records);
        records[0]["kind"] = "FAILED".into();
    };
    assert_eq!(decide(&with("zero_failed: false"), owned_up), "Authorized");
}

#[test]
fn some_things_deny_whatever_the_policy_says() {
    let boast = |records: &mut Value| records[0]["kind"] = "ATTESTED".into();
    let lax = format!("forbid_producers_for_kinds: {{}}\n{ANY_INVARIANT}");
    assert_eq!(decide(&lax, boast), "Denied forbidden_producer");
    let elsewhere = |records: &mut Value| (0..5).for_each(|at| records[at]["subject"] = "1".into());
    assert_eq!(decide(ANY_INVARIANT, elsewhere), "Denied subject_mismatch");

    let strict =
        format!("forbid_producers_for_kinds: {{EMPIRICALLY_VALIDATED: ['*:ci']}}\n{ANY_INVARIANT}");
    assert_eq!(decide(&strict, |_| {}), "Denied forbidden_producer");
}

#[test]
fn a_check_is_not_met_on_the_word_of_a_reporter() {
    let policy = "checks: [{id: unit, junit: a.xml}]";
    let claim = |index: usize| {
        move |records: &mut Value| {
            records[index]["claim"] = "tests:unit".into();
            records[index]["result"]["check"] = json!({"id": "unit", "junit": "a.xml"});
        }
    };
    assert_eq!(decide(policy, claim(0)), "Denied missing");
    assert_eq!(decide(policy, claim(2)), "Authorized");
    assert_eq!(
        decide(&policy.replace("}", ", min_tests: 9}"), claim(2)),
        "Denied check_mismatch missing"
    );
}

#[test]
fn the_verifier_signs_no_reported_record_that_it_did_not_confirm() {
    let audit = |edit: &dyn Fn(&mut Vec<Value>)| {
        let mut report: serde_json::Value =
            Report::new("ci", &artifact(), &claims(), noon()).to_json().parse().unwrap();
        edit(report["records"].as_array_mut().unwrap());
        let report = Report::read(&Source::new("report.json", report.to_string())).unwrap();
        let audit = report.audit(&artifact(), &claims(), noon());
        let faults = audit.records.iter().filter(|record| record.kind == Kind::Failed);
        let faults: Vec<&str> = faults.map(|record| &record.claim["integrity:".len()..]).collect();
        let kept = audit.records.iter().filter(|record| !record.is_verifiers()).count();
        format!("{kept} {faults:?} {:?}", audit.ignored).replace('"', "")
    };
    let set = |key: &'static str, value: Value| audit(&|all| all[0][key] = value.clone());
    assert_eq!(set("claim", json!("invariant:made_up")), "1 [] [invariant:made_up]");
    assert_eq!(set("producer", json!("kernel")), "1 [forbidden_producer] []");
    assert_eq!(set("derived_at", json!("2026-03-01T13:00:00Z")), "1 [future_record] []");
    assert_eq!(set("subject", json!("abc")), "1 [subject_mismatch] []");
    assert_eq!(set("inputs_hash", json!("abc")), "1 [report_inputs_mismatch] []");
    assert_eq!(set("assumptions", json!([])), "1 [agent_report_mismatch] []");
    assert_eq!(audit(&|all| all[0]["result"]["explanation"] = "reworded".into()), "2 [] []");

    // A true record after a false one does not excuse it, and repeating it adds nothing.
    let repeated = audit(&|all| {
        all.extend(vec![all[0].clone(); 50]);
        (0..20).for_each(|at| all[2 + at]["result"]["level"] = 9.into());
    });
    assert_eq!(repeated, "2 [agent_report_mismatch] []");
}

#[test]
fn a_stored_proof_with_unsettled_schedules_does_not_count() {
    let unsettled = |records: &mut Value| {
        records[2]["assumptions"] = json!(["unsettled: a may stay unknown, as in 3 schedules"]);
    };
    assert_eq!(decide(ANY_INVARIANT, unsettled), "Denied unknown_result");
}
