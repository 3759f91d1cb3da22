//! The search against brute force, on scenarios so short that every nanosecond can be tried.

use std::collections::BTreeSet;

use crewlab_explore::Explorer;
use crewlab_model::{Model, Outcome};
use crewlab_scenario::{Bounds, DECISIONS_AGREE, Intervention, Op, ScenarioModel};
use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::common::model;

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
        ", received_time_ns!=9",
        ", quality>0.5",
        ", event_time_ns>3",
        ", id!='ab'",
        ", priority=1",
        ", payload.at.x=1, payload.at.y>2",
    ]);
    let call = (filter, 0..7).prop_map(|(filter, form)| match form {
        0 => format!("exists(kind='alarm'{filter})"),
        1 => format!("acknowledged(kind='alarm'{filter}, within_ns=5)"),
        2 => format!("count(kind='alarm'{filter}) = 1"),
        3 => format!("count(source_id='p'{filter}) < 2"),
        4 => format!("count(kind='alarm'{filter}) = 5"),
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

/// Conditions on the last event received, alone and beside others.
fn condition_on_order() -> impl Strategy<Value = String> {
    let filter =
        select(vec!["kind='alarm'", "", "source_id='p'", "payload.level>=1", "quality=null"]);
    let test = select(vec![
        "payload.level>=1",
        "payload.level=2",
        "source_id='q'",
        "id!='ab'",
        "kind='alarm'",
        "event_time_ns>3",
        "priority!=1",
        "received_time_ns<7",
    ]);
    let last = (filter, test).prop_map(|(filter, test)| format!("last({filter}).{test}"));
    let joint = select(vec!["and", "or", "and not"]);
    let other = prop_oneof![last.clone(), condition()];
    prop_oneof![
        last.clone(),
        (last, joint, other).prop_map(|(a, joint, b)| format!("{a} {joint} {b}"))
    ]
}

fn scenario() -> impl Strategy<Value = String> {
    scenario_with(condition())
}

fn scenario_with(condition: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let declared = |id: &str, kind: &str, params| json!({"id": id, "version": "1", "kind": kind, "params": params});
    let invariants = json!([
        DECISIONS_AGREE,
        "ordering.causal",
        "epistemic.no_future_knowledge",
        "epistemic.non_interference",
        "epistemic.permitted_only",
        declared(
            "plain",
            "epistemic",
            json!({"rule": "label_isolation", "role": "desk", "label": "red"})
        ),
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
    (injects(), condition, 0..4, 0..3, 9..15, 3..15).prop_map(move |(injects, when, latency, jitter, at, window)| {
        let rule = json!({"id": "rule", "at_ns": at, "window_ns": window, "when": when, "then": "act", "otherwise": "wait"});
        json!({
            "id": "generated", "seed": 1, "clock": {"horizon_ns": HORIZON_NS}, "injects": injects,
            "roles": [{"id": "desk", "visibility": ["red"], "delivery": {"base_latency_ns": latency, "jitter_ns": jitter}}],
            "actors": [{"id": "clerk", "role": "desk", "decision_rules": [rule]}], "invariants": invariants,
        })
        .to_string()
    })
}

/// Values of each type for each field of an event, on and between all that a check compares with.
fn corrupt_values(now_ns: i64, most: i64) -> Vec<(&'static str, Value)> {
    let ids = json!(["ab", "ba", "cd", "dc", "ef", "zz", "ab#dup1", "ba#dup1", null]);
    let fields = [
        ("payload.level", json!([0, 2, 2.5, 3, "high", null])),
        ("payload.at", json!([{"x": 1, "y": 3}, {"x": 1}])),
        ("payload.at.y", json!([3])),
        ("payload.corrects", ids.clone()),
        ("payload.acknowledges", ids.clone()),
        ("payload.acks", ids.clone()),
        ("id", ids),
        ("kind", json!(["alarm", "ack", "correction", "other"])),
        ("source_id", json!(["p", "q", "r"])),
        ("priority", json!([-1, 1])),
        ("policy_labels", json!([["red"], ["blue"]])),
        ("provenance_ids", json!([["ab"]])),
        ("unit", json!(["kg"])),
        ("event_time_ns", (-8..=HORIZON_NS).collect()),
        ("received_time_ns", (now_ns - most..=now_ns + most).collect()),
    ];
    let each = |(field, values): (_, Value)| {
        values.as_array().unwrap().clone().into_iter().map(move |value| (field, value))
    };
    fields.into_iter().flat_map(each).collect()
}

/// Every fault within `bounds` that a run accepts, with every value of each parameter.
fn every_fault(model: &ScenarioModel, bounds: &Bounds) -> Vec<Intervention> {
    let most = bounds.max_delay_ns.unwrap();
    let sizes = || (-most..=most).filter(|by| *by != 0);
    let mut all = Vec::new();
    for got in model.play(&[]).unwrap().view("desk") {
        let mut aim = |op: &str, params: Value| {
            all.push(json!({"op": op, "target": {"event_id": got.event.id}, "params": params}));
        };
        aim("drop", json!({}));
        for (op, by) in ["delay", "reorder"].into_iter().cartesian_product(sizes()) {
            aim(op, json!({"by_ns": by}));
        }
        for (count, spacing) in (1..=8).cartesian_product(-most..=most) {
            if (count * spacing).abs() <= most {
                aim("duplicate", json!({"count": count, "spacing_ns": spacing}));
            }
        }
        for (field, value) in corrupt_values(got.at_ns, most) {
            for quality in [json!(0.0), json!(null), json!(0.7)] {
                aim("corrupt", json!({"field": field, "value": value, "quality": quality}));
            }
        }
    }
    for (source, by) in ["p", "q"].into_iter().cartesian_product(sizes()) {
        all.push(json!({"op": "clock_skew", "params": {"source_id": source, "offset_ns": by}}));
    }
    let instants = 0..=HORIZON_NS + 2 * most;
    all.extend(instants.map(|from| json!({"op": "revoke", "params": {"from_ns": from}})));
    let mut all: Vec<Intervention> = serde_json::from_value(all.into()).unwrap();
    all.retain(|fault| {
        bounds.ops.contains(&fault.op) && model.judge(std::slice::from_ref(fault)).is_ok()
    });
    all
}

/// A fault without its size or value. One corruption stands for others of its event or its field.
fn is_like(one: &Intervention, other: &Intervention) -> bool {
    let op = |fault: &Intervention| if fault.op == Op::Reorder { Op::Delay } else { fault.op };
    let is_forgery = one.field().is_some_and(|field| !field.starts_with("payload."));
    op(one) == op(other)
        && (is_forgery || one.subject() == other.subject())
        && one.size_ns().map(i64::signum) == other.size_ns().map(i64::signum)
}

/// Each schedule that fails a verdict must hold the faults of a counterexample for it, and no
/// lone delay or skew may fail below its threshold.
/// Of a list of faults that is too long to combine, every so many are taken.
fn nothing_is_missed(
    text: &str,
    ops: Vec<Op>,
    max_delay_ns: i64,
    (max_faults, listed_max): (u32, usize),
) -> Result<(), TestCaseError> {
    let (model, mut bounds) = (model(text), Bounds::default());
    (bounds.ops, bounds.max_delay_ns, bounds.max_faults) = (ops, Some(max_delay_ns), max_faults);
    let search = model.within(&bounds).unwrap();
    let found = search.run_with(Explorer::new(&search).counterexamples(usize::MAX)).unwrap();
    let covered = (0..=max_faults).take_while(|&size| Some(size.into()) <= found.covered);
    let (all, ids, found) =
        (every_fault(&model, &bounds), model.verdict_ids(), &found.counterexamples);
    let lists =
        bounds.ops.iter().map(|op| all.iter().filter(|fault| fault.op == *op).collect_vec());
    let all = lists.flat_map(|list| {
        let stride = list.len().div_ceil(listed_max).max(1);
        list.into_iter().skip(text.len() % stride).step_by(stride).cloned()
    });
    let all = all.collect_vec();
    let schedules = covered.flat_map(|size| {
        itertools::repeat_n(all.iter().cloned(), size as usize).multi_cartesian_product()
    });
    for schedule in schedules {
        let size = |faults: &[Intervention]| faults[0].size_ns().map(i64::abs);
        let explains = |faults: &[Intervention]| {
            faults.len() <= schedule.len()
                && faults.iter().all(|fault| schedule.iter().any(|other| is_like(fault, other)))
                && (schedule.len() != 1 || faults.is_empty() || size(faults) <= size(&schedule))
        };
        let Ok(outcomes) = model.judge(&schedule) else { continue };
        for (id, _) in ids.iter().zip(outcomes).filter(|(_, outcome)| *outcome == Outcome::Fail) {
            let is_reported = found.iter().any(|one| one.verdict == *id && explains(&one.schedule));
            prop_assert!(is_reported, "{id} fails under {}", schedule.iter().join("; "));
        }
    }
    for one in found.iter().filter(|one| ids.contains(&one.verdict)) {
        prop_assert!(crewlab_explore::is_minimal(&model, &one.schedule, &one.verdict), "{one:?}");
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn single_faults_and_their_causes(text in scenario(), max_delay_ns in 1..12i64) {
        nothing_is_missed(&text, Op::ALL.to_vec(), max_delay_ns, (1, usize::MAX))?;
        nothing_is_missed(&text, vec![Op::Reorder], max_delay_ns, (1, usize::MAX))?;
    }

    #[test]
    fn a_rule_is_vacuous_just_when_no_subset_turns_it(text in scenario_with(prop_oneof![condition(), condition_on_order()])) {
        let mut document: Value = text.parse().unwrap();
        let injects = document["injects"].as_array().unwrap().clone();
        let options = injects.into_iter().powerset().map(|subset| {
            document["injects"] = subset.into();
            let scenario = crewlab_scenario::Scenario::read(&crewlab_source::Source::new("", document.to_string()));
            let model = ScenarioModel::new(scenario.unwrap(), Default::default()).unwrap();
            model.play(&[]).unwrap().decisions().all(|one| one.true_option() == Some("act"))
        });
        let is_sound = options.collect::<BTreeSet<_>>().len() == 2;
        prop_assert_eq!(model(&text).not_vacuous().result, Outcome::of(is_sound));
    }
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn pairs(text in scenario(), ops in subsequence(Op::ALL, 1..=3), max_delay_ns in 1..6i64) {
        nothing_is_missed(&text, ops, max_delay_ns, (2, 50))?;
    }

    #[test]
    fn single_faults_that_change_what_comes_last(text in scenario_with(condition_on_order()), max_delay_ns in 1..12i64) {
        // Duplicates can leave a search undecided, and then it claims nothing of the others.
        let others = Op::ALL.iter().copied().filter(|op| *op != Op::Duplicate).collect();
        nothing_is_missed(&text, others, max_delay_ns, (1, usize::MAX))?;
        nothing_is_missed(&text, vec![Op::Duplicate], max_delay_ns, (1, usize::MAX))?;
    }

    #[test]
    fn pairs_that_change_what_comes_last(text in scenario_with(condition_on_order()), ops in subsequence(Op::ALL, 1..=2), max_delay_ns in 1..5i64) {
        nothing_is_missed(&text, ops, max_delay_ns, (2, 30))?;
    }

    #[test]
    #[ignore = "second tier: hundreds of thousands of runs"]
    fn triples(text in scenario_with(prop_oneof![condition(), condition_on_order()]), ops in subsequence(Op::ALL, 1..=2), max_delay_ns in 1..4i64) {
        // Three corruptions of any field take many minutes to search. `pairs` covers two.
        prop_assume!(!ops.contains(&Op::Corrupt));
        nothing_is_missed(&text, ops, max_delay_ns, (3, 15))?;
    }
}
