//! WORLDLINE's delta debugging, which removes faults and never makes one milder.

use std::collections::BTreeMap;

use crewlab_explore::is_minimal;
use crewlab_model::{Model, Outcome};
use crewlab_source::Diagnostic;
use serde::Serialize;

use crate::fault::{Intervention, Op, schedule_hash};
use crate::model::ScenarioModel;

/// The result of [`minimize`], under WORLDLINE's names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Minimized {
    /// The faults that are left.
    pub minimal: Vec<Intervention>,
    /// Whether a separate check found that no one of them can be removed.
    pub one_minimal_verified: bool,
    /// The distinct schedules that were run.
    pub oracle_calls: usize,
    /// The schedules that were asked about again.
    pub cache_hits: usize,
    /// The least delay that fails, if one delay of one event is left.
    pub threshold_ns: Option<i64>,
    /// WORLDLINE's witness under `minimal`.
    pub witness: Vec<String>,
}

/// Minimises a `schedule` that fails `invariant`.
///
/// # Errors
/// `unknown_invariant`, or `schedule_not_failing`.
pub fn minimize(
    model: &ScenarioModel,
    schedule: &[Intervention],
    invariant: &str,
) -> Result<Minimized, Diagnostic> {
    let model = &model.checking([invariant])?;
    let witness = |schedule| model.failure(schedule).map(|finding| finding.worldline_witness);
    witness(schedule)?;
    let (mut cache, mut questions) = (BTreeMap::from([(schedule_hash(schedule), true)]), 1);
    let minimal = delta_debug(schedule.to_vec(), |schedule| {
        questions += 1;
        *cache.entry(schedule_hash(schedule)).or_insert_with(|| fails(model, schedule))
    });
    Ok(Minimized {
        one_minimal_verified: is_minimal(model, &minimal, invariant),
        oracle_calls: cache.len(),
        cache_hits: questions - cache.len(),
        threshold_ns: threshold_ns(model, &minimal),
        witness: witness(&minimal)?,
        minimal: minimal.clone(),
    })
}

/// The least delay of `event_id` to `role`, or to all roles, that changes what `rule_id` chooses.
pub fn flip_threshold_ns(
    model: &ScenarioModel,
    event_id: &str,
    role: Option<&str>,
    rule_id: &str,
) -> Option<i64> {
    let scenario = model.scenario();
    let index = scenario.rules.iter().position(|rule| rule.id == rule_id)?;
    let (rule, origin) = (&scenario.rules[index], scenario.position(event_id)?);
    let delivery = scenario.deliveries[rule.view].iter().find(|one| one.origin == origin)?;
    let flips = |&by_ns: &i64| {
        let delay =
            [Intervention::delay(Op::Delay, event_id, by_ns).in_role(role.unwrap_or(&rule.role))];
        model.play(&delay).is_ok_and(|run| run.answers[index] != *model.root_answer(index))
    };
    let delays = rule.cuts().into_iter().map(|cut| cut.saturating_sub(delivery.at_ns));
    delays.filter(|&by_ns| by_ns > 0).find(flips)
}

fn fails(model: &ScenarioModel, schedule: &[Intervention]) -> bool {
    model.judge(schedule).is_ok_and(|outcomes| outcomes.contains(&Outcome::Fail))
}

fn threshold_ns(model: &ScenarioModel, minimal: &[Intervention]) -> Option<i64> {
    let [delay @ Intervention { op: Op::Delay, .. }] = minimal else { return None };
    let event_id = delay.target.event_id.as_ref()?;
    let fails_at = |by_ns| {
        let mut delay = delay.clone();
        delay.resize(by_ns);
        fails(model, &[delay])
    };
    (model.scenario.rules.iter())
        .filter_map(|rule| flip_threshold_ns(model, event_id, delay.role(), &rule.id))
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
