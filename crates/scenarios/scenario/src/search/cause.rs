//! What makes two failures the same failure.

use crewlab_explore::Exploration;

use crate::fault::{Intervention, Op};
use crate::invariant::kinds::Check;
use crate::model::ScenarioModel;

use crate::scenario::Scenario;

impl ScenarioModel {
    /// The rules whose wrong decisions fail `verdict`, if it is about those.
    pub(crate) fn wrong_rules(&self, schedule: &[Intervention], verdict: &str) -> Vec<String> {
        let invariant = self.invariants.iter().find(|invariant| invariant.id == verdict);
        let Some(Check::Decision(params)) = invariant.map(|invariant| &invariant.check) else {
            return Vec::new();
        };
        let Ok(run) = self.play(schedule) else { return Vec::new() };
        let wrong = run.decisions().filter(|one| one.is_wrong()).map(|one| one.rule().id.clone());
        wrong.filter(|id| params.rule_id.as_ref().is_none_or(|only| only == id)).collect()
    }
}

impl Scenario {
    /// Names a fault without its size or value.
    pub(crate) fn cause_of(&self, fault: &Intervention) -> String {
        let role = fault.role();
        let subject = match fault.op {
            Op::Revoke => {
                let first = role.and_then(|role| self.revoked(self.view_of(role)?, fault).next());
                first.map(|event| format!("from {}", event.id))
            }
            Op::ClockSkew => {
                let way = if fault.size_ns() < Some(0) { "early" } else { "late" };
                fault.params.source_id.as_ref().map(|source| format!("{source} {way}"))
            }
            // Almost any event can be forged into another, so one example for each field will do.
            Op::Corrupt if fault.field().is_some_and(|field| !field.starts_with("payload.")) => {
                None
            }
            _ if fault.size_ns().is_some_and(i64::is_negative) => {
                fault.subject().map(|id| format!("{id} early"))
            }
            _ => fault.target.event_id.clone(),
        };
        let role = role.map(|role| format!("to {role}"));
        let words = [Some(fault.op.name().to_owned()), subject, fault.params.field.clone(), role];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// What a revocation takes from a view that has no other fault, in receipt order.
    fn revoked(&self, view: usize, fault: &Intervention) -> impl Iterator<Item = &crate::Event> {
        let (deliveries, from_ns) = (&self.deliveries[view], fault.params.from_ns.unwrap_or(0));
        let lost = &deliveries[deliveries.partition_point(|delivery| delivery.at_ns < from_ns)..];
        lost.iter().map(|delivery| &self.truth[delivery.origin])
    }
}

/// Puts each fault into words, and wrong decisions before the other failures of as many faults.
pub(crate) fn present(found: &mut Exploration<Intervention>) {
    for one in found.counterexamples.iter_mut().filter(|one| one.story.is_empty()) {
        one.story = one.schedule.iter().map(ToString::to_string).collect();
    }
    found.counterexamples.sort_by_key(|one| {
        (one.schedule.len(), one.effect.is_none(), one.schedule.first().map(|fault| fault.op))
    });
}
