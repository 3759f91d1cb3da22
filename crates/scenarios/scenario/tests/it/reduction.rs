//! The search against brute force, on scenarios so short that every nanosecond can be tried.

use std::collections::BTreeSet;

use crewlab_model::{Model, Outcome};
use crewlab_scenario::{Bounds, DECISIONS_AGREE, Drill, Intervention, Op, conformance};
use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::common::{drill, faults};

const HORIZON_NS: i64 = 16;

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let config = ProptestConfig {
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(7),
        ..Default::default()
    };
    if std::env::var_os("PROPTEST_CASES").is_some() {
        config
    } else {
        ProptestConfig { cases, ..config }
    }
}

fn condition() -> impl Strategy<Value = String> {
    let filter = select(vec![
        "",
        ", payload.level>=2",
        ", not_corrected",
        ", corrected",
        ", received_time_ns<7",
        ", quality=null",
    ]);
    let call = (filter, 0..6).prop_map(|(filter, form)| match form {
        0 => format!("exists(kind='alarm'{filter})"),
        1 => format!("acknowledged(kind='alarm'{filter}, within_ns=5)"),
        2 => format!("count(kind='alarm'{filter}) = 1"),
        3 => format!("count(source_id='p'{filter}) < 2"),
        _ => format!("count(kind='alarm'{filter}) >= 2"),
    });
    let joint = select(vec!["", "and", "or", "and not"]);
    (call.clone(), joint, call)
        .prop_map(|(a, joint, b)| if joint.is_empty() { a } else { format!("{a} {joint} {b}") })
}

/// Ids read the same backwards in pairs, so that a corrupted link can name another event.
fn injects() -> impl Strategy<Value = Value> {
    const IDS: [&str; 5] = ["ab", "ba", "cd", "dc", "ef"];
    vec((0..10, select(vec!["p", "q"]), 0..5, 0..3, 0..2usize), 2..=5).prop_map(|events| {
        let inject = |(index, (at, source, form, level, named)): (usize, (i32, &str, i32, i32, usize))| {
            let (kind, payload) = match form {
                3 if index > 1 => ("correction", json!({"corrects": IDS[named]})),
                4 if index > 1 => ("ack", json!({"acknowledges": IDS[named]})),
                _ => ("alarm", json!({"level": level})),
            };
            json!({"id": IDS[index], "at_ns": at, "source_id": source, "kind": kind, "payload": payload})
        };
        events.into_iter().enumerate().map(inject).collect()
    })
}

fn scenario() -> impl Strategy<Value = String> {
    let declared = |id: &str, kind: &str, params| json!({"id": id, "version": "1", "kind": kind, "params": params});
    let invariants = json!([
        DECISIONS_AGREE,
        "ordering.causal",
        "duplicate.suppressed",
        "absence.no_corrupted_in_decision",
        declared("prompt", "latency", json!({"role": "desk", "kind": "alarm", "bound_ns": 7})),
        declared("calm", "absence", json!({"match": {"payload_min": {"level": 3}}})),
        declared(
            "sure",
            "quorum",
            json!({"option": "act", "min_sources": 2, "window_ns": 8, "exclude_corrected": true, "match": {"kind": "alarm"}})
        ),
        declared(
            "heard",
            "response",
            json!({"role": "desk", "trigger_kind": "ack", "response_kind": "ack", "within_ns": 4})
        ),
        declared(
            "answered",
            "response",
            json!({"role": "desk", "trigger_kind": "alarm", "response_kind": "ack", "link_field": "acknowledges", "within_ns": 6})
        ),
    ]);
    (injects(), condition(), 0..4, 0..3, 9..15, 3..15).prop_map(move |(injects, when, latency, jitter, at, window)| {
        let rule = json!({"id": "rule", "at_ns": at, "window_ns": window, "when": when, "then": "act", "otherwise": "wait"});
        json!({
            "id": "generated", "seed": 1, "clock": {"horizon_ns": HORIZON_NS}, "injects": injects,
            "roles": [{"id": "desk", "delivery": {"base_latency_ns": latency, "jitter_ns": jitter}}],
            "actors": [{"id": "clerk", "role": "desk", "decision_rules": [rule]}], "invariants": invariants,
        })
        .to_string()
    })
}

/// Every fault within `bounds`, at every size.
fn every_fault(drill: &Drill, bounds: &Bounds) -> Vec<Intervention> {
    let most = bounds.max_delay_ns.unwrap();
    let mut lines = Vec::new();
    for (event, by) in drill.scenario().truth().iter().cartesian_product(1..=most) {
        lines.push(format!(
            "{{op: delay, target: {{event_id: {}}}, params: {{by_ns: {by}}}}}",
            event.id
        ));
    }
    for (source, by) in ["p", "q"].iter().cartesian_product(-most..=most).filter(|(_, by)| *by != 0)
    {
        lines.push(format!("{{op: clock_skew, params: {{source_id: {source}, offset_ns: {by}}}}}"));
    }
    lines.extend(
        (0..=HORIZON_NS + 2 * most)
            .map(|from| format!("{{op: revoke, params: {{from_ns: {from}}}}}")),
    );
    let mut all = conformance::single_faults(drill.scenario());
    all.retain(|fault| match fault.op {
        Op::Reorder => fault.size_ns() <= Some(most),
        op => [Op::Drop, Op::Duplicate, Op::Corrupt].contains(&op) && fault.role().is_none(),
    });
    all.extend(faults(&lines.join(", ")));
    all.retain(|fault| {
        bounds.ops.contains(&fault.op) && drill.judge(std::slice::from_ref(fault)).is_ok()
    });
    all
}

/// A fault without its size or value. For a mere mark of corruption, one field stands for all.
fn trouble(fault: &Intervention) -> (Op, Option<String>, bool) {
    let subject = fault.subject().map(str::to_owned);
    (fault.op, subject, fault.op == Op::ClockSkew && fault.size_ns() > Some(0))
}

fn is_in_the_space(schedule: &[Intervention]) -> bool {
    let slots = schedule.iter().map(|fault| {
        let op = if fault.op == Op::Reorder { Op::Delay } else { fault.op };
        (op, fault.subject(), fault.field())
    });
    slots.collect::<BTreeSet<_>>().len() == schedule.len()
}

/// Each schedule that fails a verdict must hold the faults of a counterexample for it, and no
/// lone delay or skew may fail below its threshold.
fn nothing_is_missed(
    text: &str,
    ops: Vec<Op>,
    max_delay_ns: i64,
    max_faults: u32,
) -> Result<(), TestCaseError> {
    let (drill, mut bounds) = (drill(text), Bounds::default());
    (bounds.ops, bounds.max_delay_ns, bounds.max_faults) = (ops, Some(max_delay_ns), max_faults);
    let found = drill.explore(&bounds, Default::default()).unwrap().counterexamples;
    let (all, ids) = (every_fault(&drill, &bounds), drill.verdict_ids());
    let schedules =
        (0..=max_faults as usize).flat_map(|size| all.iter().cloned().permutations(size));
    for schedule in schedules.filter(|schedule| is_in_the_space(schedule)) {
        let troubles: Vec<_> = schedule.iter().map(trouble).collect();
        let size = |faults: &[Intervention]| faults[0].size_ns().map(i64::abs);
        let explains = |faults: &[Intervention]| {
            faults.iter().all(|fault| troubles.contains(&trouble(fault)))
                && (schedule.len() != 1 || faults.is_empty() || size(faults) <= size(&schedule))
        };
        let outcomes = drill.judge(&schedule).unwrap();
        for (id, _) in ids.iter().zip(outcomes).filter(|(_, outcome)| *outcome == Outcome::Fail) {
            let is_reported = found.iter().any(|one| one.verdict == *id && explains(&one.schedule));
            prop_assert!(is_reported, "{id} fails under {}", schedule.iter().join("; "));
        }
    }
    for one in found.iter().filter(|one| ids.contains(&one.verdict)) {
        prop_assert!(crewlab_explore::is_minimal(&drill, &one.schedule, &one.verdict), "{one:?}");
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn single_faults_and_their_causes(text in scenario(), max_delay_ns in 1..12i64) {
        nothing_is_missed(&text, Op::ALL.to_vec(), max_delay_ns, 1)?;
    }

    #[test]
    fn a_rule_is_vacuous_just_when_no_subset_turns_it(text in scenario()) {
        let mut document: Value = text.parse().unwrap();
        let injects = document["injects"].as_array().unwrap().clone();
        let options = injects.into_iter().powerset().map(|subset| {
            document["injects"] = subset.into();
            let scenario = crewlab_scenario::Scenario::read(&crewlab_source::Source::new("", document.to_string()));
            let drill = Drill::new(scenario.unwrap(), Default::default()).unwrap();
            drill.play(&[]).unwrap().decisions().all(|one| one.true_option() == Some("act"))
        });
        let is_sound = options.collect::<BTreeSet<_>>().len() == 2;
        prop_assert_eq!(drill(&text).not_vacuous().result, Outcome::of(is_sound));
    }
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn pairs(text in scenario(), ops in subsequence(Op::ALL, 1..=3), max_delay_ns in 1..6i64) {
        nothing_is_missed(&text, ops, max_delay_ns, 2)?;
    }

    #[test]
    #[ignore = "second tier: hundreds of thousands of runs"]
    fn triples(text in scenario(), ops in subsequence(Op::ALL, 1..=2), max_delay_ns in 1..4i64) {
        nothing_is_missed(&text, ops, max_delay_ns, 3)?;
    }
}
