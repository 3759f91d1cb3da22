//! Exploring, shrinking and the baselines, on our own scenarios.

use crewlab_explore::{Conclusion, Exploration, Explorer, Limits, Stop};
use crewlab_model::Outcome;
use crewlab_scenario::baseline::{Plan, Strategy};
use crewlab_scenario::{Bounds, Intervention, NOT_VACUOUS, Op, ScenarioModel};

use crate::common::{SECOND, desk, faults, fixture};

/// The retraction reaches the pharmacy this long before it would be too late.
const FRIDGE_THRESHOLD_NS: i64 = 91_929_223_002;

fn explore(
    model: &ScenarioModel,
    ops: &[Op],
    adjust: impl FnOnce(&mut Bounds),
) -> Exploration<Intervention> {
    let mut bounds = Bounds::default();
    bounds.ops = ops.to_vec();
    adjust(&mut bounds);
    model.explore(&bounds, Default::default()).unwrap()
}

fn stories(found: &Exploration<Intervention>) -> Vec<String> {
    found.counterexamples.iter().map(|one| one.story.join("; ")).collect()
}

#[test]
fn a_proof_ends_one_nanosecond_short_of_the_threshold() {
    let within = |most| {
        explore(&fixture("vaccine-fridge"), &[Op::Delay], |bounds| bounds.max_delay_ns = Some(most))
    };
    assert_eq!(within(FRIDGE_THRESHOLD_NS - 1).result, Conclusion::Proved);
    assert_eq!(
        within(FRIDGE_THRESHOLD_NS).counterexamples[0].details["threshold_ns"],
        FRIDGE_THRESHOLD_NS
    );
}

#[test]
fn a_delay_that_harms_only_for_a_while_has_both_ends() {
    let found = explore(&fixture("track-closure"), &[Op::Delay], |bounds| {
        bounds.event_kinds = vec!["train_approaching".into()]
    });
    assert_eq!(
        stories(&found),
        ["delay last-train to trackside by 466.391350396s to 646.391350396s"]
    );
}

#[test]
fn each_twin_resists_what_breaks_its_sibling() {
    for (name, op, kind) in [
        ("vaccine-fridge", Op::Delay, "correction"),
        ("track-closure", Op::Drop, "line_blocked"),
        ("card-freeze", Op::Duplicate, "decline"),
    ] {
        let result = |name: &str| {
            explore(&fixture(name), &[op], |bounds| bounds.event_kinds = vec![kind.into()]).result
        };
        assert_eq!(
            [result(name), result(&format!("{name}-immune"))],
            [Conclusion::Broken, Conclusion::Proved]
        );
    }
}

#[test]
fn two_small_faults_add_up_and_three_beat_a_triple_spare() {
    let found = explore(&fixture("vaccine-fridge"), &[Op::Delay, Op::ClockSkew], |bounds| {
        (bounds.max_faults, bounds.max_delay_ns) = (2, Some(60 * SECOND));
    });
    assert_eq!(
        stories(&found),
        [
            "delay retraction to pharmacy by 60s; skew technician by 31.929223002s",
            "delay retraction to pharmacy by 60s; delay retraction to pharmacy by 31.929223002s",
            "skew technician by 60s; skew technician by 31.929223002s"
        ]
    );

    let spares = desk("exists(kind='ping')", &["a 10 ping", "b 20 ping", "c 30 ping"], "");
    let result = |most| explore(&spares, &[Op::Drop], |bounds| bounds.max_faults = most).result;
    assert_eq!([result(2), result(3)], [Conclusion::Proved, Conclusion::Broken]);
}

#[test]
fn a_retry_can_carry_an_old_event_into_the_window() {
    let handler = desk("exists(kind='paid')", &["old 1 paid"], "");
    let within = |most| explore(&handler, &[Op::Duplicate], |bounds| bounds.max_delay_ns = most);
    // The first counterexample is that the rule cannot choose both ways without a fault.
    assert_eq!(stories(&within(None))[1..], ["duplicate old to desk ×1, 0.000000007s apart"]);
    assert_eq!(stories(&within(Some(6))), [""]);
}

#[test]
fn a_flood_of_copies_is_found_at_its_exact_count() {
    let flooded = |event| {
        let model = desk(
            "count(kind='ping') = 30 or exists(kind='other', received_time_ns=0)",
            &[event],
            "",
        );
        let found = explore(&model, &[Op::Duplicate], |_| ());
        stories(&found).pop().unwrap()
    };
    assert_eq!(flooded("new 20 ping"), "duplicate new to desk ×29");
    assert_eq!(flooded("old 1 ping"), "duplicate old to desk ×36, 0.000000001s apart");
}

#[test]
fn a_corruption_can_set_any_field_to_any_value() {
    let events = ["a 20 ping payload: {code: 5}", "b 20 note payload: {code: 777}", "c 60 ping"];
    let found = explore(
        &desk(
            "exists(kind='ping', payload.code=777)",
            &events,
            "invariants: [decision.consistent_with_truth]",
        ),
        &[Op::Corrupt],
        |_| (),
    );
    assert_eq!(
        stories(&found)[1..],
        ["corrupt a to desk: payload.code = 777", "corrupt b to desk: kind = \"ping\""]
    );
}

#[test]
fn corruption_can_be_kept_to_some_fields() {
    let model = desk("exists(kind='ping')", &["a 20 ping payload: {code: 5}"], "");
    let result = |field: &str| {
        explore(&model, &[Op::Corrupt], |bounds| bounds.fields = vec![field.into()]).result
    };
    assert_eq!([result("payload"), result("kind")], [Conclusion::Proved, Conclusion::Broken]);
    let mut bounds = Bounds::default();
    bounds.fields = vec!["payload.cod".into()];
    assert_eq!(model.explore(&bounds, Default::default()).unwrap_err().code, "invalid_bounds");
}

#[test]
fn what_the_classes_may_miss_is_never_proved() {
    let model = desk("exists(kind='ping', received_time_ns>15)", &["a 20 ping"], "");
    let within = |most| explore(&model, &[Op::Duplicate], |bounds| bounds.max_faults = most);
    assert_eq!([within(1).result, within(2).result], [Conclusion::Proved, Conclusion::Undecided]);
    assert!(within(2).space.bounds["not_covered"].contains("received_time_ns"));
}

#[test]
fn a_misspelt_bound_is_refused_and_proves_nothing() {
    let mut bounds = Bounds::default();
    bounds.roles = vec!["farmacy".into()];
    let refusal = fixture("vaccine-fridge").explore(&bounds, Default::default()).unwrap_err();
    assert_eq!(refusal.to_string(), "there is no role `farmacy` (did you mean `pharmacy`?)");
}

#[test]
fn a_repair_that_can_never_act_fails() {
    let repaired = desk("count(kind='ping') >= 3", &["a 10 ping", "b 20 ping"], "");
    let found = explore(&repaired, &[Op::Delay], |_| ());
    assert_eq!(
        (found.result, &*found.counterexamples[0].verdict),
        (Conclusion::Broken, NOT_VACUOUS)
    );
    assert_eq!(repaired.not_vacuous().witness, ["rule"]);
}

#[test]
fn vacuity_is_settled_among_thousands_of_events() {
    let events: Vec<String> =
        (0..2000).map(|n| format!("e{n} 20 ping payload: {{level: {}}}", n % 2)).collect();
    let events: Vec<&str> = events.iter().map(String::as_str).collect();
    assert_eq!(desk("count(payload.level=1) = 7", &events, "").not_vacuous().result, Outcome::Pass);
    assert_eq!(
        desk("count(payload.level=1) > 1000", &events, "").not_vacuous().result,
        Outcome::Fail
    );
}

#[test]
fn shrinking_finds_the_one_fault_and_its_threshold() {
    let model = fixture("vaccine-fridge");
    let schedule = faults(
        "{op: drop, target: {event_id: door-open}}, {op: delay, target: {event_id: retraction}, params: {by_ns: 9m}},
         {op: clock_skew, params: {source_id: shelf_probe, offset_ns: 1s}}",
    );
    let shrunk = model.shrink(&schedule, None, Default::default()).unwrap();
    assert_eq!(
        shrunk.schedule.iter().map(|fault| fault.size_ns()).collect::<Vec<_>>(),
        [Some(FRIDGE_THRESHOLD_NS)]
    );
    assert_eq!(
        model.shrink(&schedule[..1], None, Default::default()).unwrap_err().code,
        "schedule_not_failing"
    );
}

#[test]
fn a_baseline_can_break_but_never_prove() {
    let plan = Plan::new(Strategy::Guided, 1);
    let result = |model: &ScenarioModel| plan.explore(model, Explorer::new(model)).unwrap().result;
    assert_eq!(result(&fixture("card-freeze")), Conclusion::Broken);
    assert_eq!(result(&desk("exists(kind='ghost')", &["a 10 ping"], "")), Conclusion::Undecided);
}

#[test]
fn a_stale_update_that_comes_last_is_found_and_a_rule_on_versions_is_proved() {
    let updates = ["old 20 update payload: {version: 1}", "new 30 update payload: {version: 2}"];
    let (ops, last) = ([Op::Delay, Op::Duplicate], "last(kind='update').payload.version = 2");
    let within = |when: &str, most| {
        explore(&desk(when, &updates, ""), &ops, |bounds| bounds.max_delay_ns = Some(most))
    };
    assert_eq!(
        stories(&within(last, 15)),
        [
            "delay old to desk by 0.000000011s or more",
            "duplicate old to desk ×1, 0.000000011s apart"
        ]
    );
    assert!(within(last, 15).counterexamples[0].explanation.ends_with("old came at 0.000000033s"));
    // At 10 they tie, and the one that happened first is taken first.
    assert_eq!(within(last, 10).result, Conclusion::Proved);
    assert_eq!(within("exists(payload.version=2)", 15).result, Conclusion::Proved);
    assert_eq!(within(&format!("{last} and count() < 99999999"), 10).result, Conclusion::Undecided);
}

#[test]
fn a_list_of_faults_past_the_memory_covers_single_faults_and_proves_nothing() {
    let model = desk("count(kind='ping') >= 1", &["a 10 ping", "b 20 ping", "c 30 ping"], "");
    let mut bounds = Bounds::default();
    (bounds.ops, bounds.max_faults) = (vec![Op::Delay, Op::Drop], 2);
    let within = |bytes| {
        let found = model.explore(&bounds, Limits::default().memory_bytes(bytes)).unwrap();
        (found.result, found.covered, found.stopped)
    };
    assert_eq!(within(1 << 20), (Conclusion::Proved, Some(2.into()), None));
    assert_eq!(within(20_000), (Conclusion::Undecided, Some(1.into()), Some(Stop::Memory)));
}
