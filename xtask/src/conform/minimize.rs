//! WORLDLINE's delta debugging, which removes faults and never makes one milder.

use std::collections::BTreeMap;

use crewlab_explore::is_minimal;
use crewlab_model::{Model, Outcome};
use crewlab_scenario::{Intervention, Op, ScenarioModel, schedule_hash};
use serde_json::{Value, json};

/// Minimises `schedule`, and reports under WORLDLINE's names. `None` unless it fails `invariant`.
pub(super) fn minimize(
    model: &ScenarioModel,
    schedule: &[Intervention],
    invariant: &str,
) -> Option<Value> {
    let model = &model.checking([invariant]).ok().filter(|model| fails(model, schedule))?;
    let (mut cache, mut questions) = (BTreeMap::from([(schedule_hash(schedule), true)]), 1);
    let minimal = delta_debug(schedule.to_vec(), |schedule| {
        questions += 1;
        *cache.entry(schedule_hash(schedule)).or_insert_with(|| fails(model, schedule))
    });
    Some(json!({
        "minimal": minimal,
        "one_minimal_verified": is_minimal(model, &minimal, invariant),
        "oracle_calls": cache.len(),
        "cache_hits": questions - cache.len(),
        "threshold_ns": threshold_ns(model, &minimal),
        "witness": model.play(&minimal).ok()?.findings().pop()?.worldline_witness,
    }))
}

/// The least delay of `event_id` to `role`, or to all roles, that changes what `rule_id` chooses
/// by carrying the event into the rule's window or past its end.
pub(super) fn flip_threshold_ns(
    model: &ScenarioModel,
    event_id: &str,
    role: Option<&str>,
    rule_id: &str,
) -> Option<i64> {
    let root = model.play(&[]).ok()?;
    let (index, before) = root.decisions().enumerate().find(|(_, one)| one.rule().id == rule_id)?;
    let rule = before.rule();
    let at_ns = root.view(&rule.role).find(|got| got.event.id == event_id)?.at_ns;
    let flips = |&by_ns: &i64| {
        model.play(&delay(event_id, role, by_ns)).is_ok_and(|run| {
            run.decisions().nth(index).is_some_and(|now| now.option() != before.option())
        })
    };
    let delays = [rule.window_start_ns() - at_ns, rule.at_ns + 1 - at_ns];
    delays.into_iter().filter(|&by_ns| by_ns > 0).find(flips)
}

fn delay(event_id: &str, role: Option<&str>, by_ns: i64) -> Vec<Intervention> {
    let target = json!({"event_id": event_id, "role": role});
    let schedule = json!([{"op": "delay", "target": target, "params": {"by_ns": by_ns}}]);
    serde_json::from_value(schedule).expect("this is a schedule")
}

fn fails(model: &ScenarioModel, schedule: &[Intervention]) -> bool {
    model.judge(schedule).is_ok_and(|outcomes| outcomes.contains(&Outcome::Fail))
}

fn threshold_ns(model: &ScenarioModel, minimal: &[Intervention]) -> Option<i64> {
    let [fault @ Intervention { op: Op::Delay, .. }] = minimal else { return None };
    let (event_id, role) = (fault.subject()?, fault.role());
    let fails_at = |by_ns| fails(model, &delay(event_id, role, by_ns));
    (model.scenario().rules().iter())
        .filter_map(|rule| flip_threshold_ns(model, event_id, role, &rule.id))
        .filter(|&by_ns| fails_at(by_ns) && !fails_at(by_ns - 1))
        .min()
}

fn delta_debug(
    mut current: Vec<Intervention>,
    mut fails: impl FnMut(&[Intervention]) -> bool,
) -> Vec<Intervention> {
    let mut parts = 2;
    while current.len() >= 2 {
        let pieces: Vec<&[Intervention]> = current.chunks((current.len() / parts).max(1)).collect();
        let without = |piece: &&[Intervention]| -> Vec<Intervention> {
            current.iter().filter(|fault| !piece.contains(fault)).cloned().collect()
        };
        // With two pieces, each is the other's complement.
        let complements = pieces.iter().filter(|_| parts > 2 || pieces.len() > 2).map(without);
        if let Some(piece) = pieces.iter().find(|piece| fails(piece)) {
            (current, parts) = (piece.to_vec(), 2);
        } else if let Some(rest) =
            complements.filter(|rest| !rest.is_empty()).find(|rest| fails(rest))
        {
            (current, parts) = (rest, (parts - 1).max(2));
        } else if parts < current.len() {
            parts = current.len().min(2 * parts);
        } else {
            break;
        }
    }
    current
}
