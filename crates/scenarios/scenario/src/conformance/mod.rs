//! What the repository's chores need to compare this crate with WORLDLINE's recorded results.
//!
//! It is no part of the API, and may change in any release.

mod minimize;

use crewlab_model::{Model, Outcome};
use serde::Serialize;

pub use self::minimize::{Minimized, flip_threshold_ns, minimize};
use crate::baseline::Plan;
pub use crate::baseline::pool::single_faults;
use crate::{DECISIONS_AGREE, Intervention, Op, Rule, Scenario, ScenarioModel};

/// WORLDLINE's measures of a [`Plan`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Measures {
    /// The distinct schedules that ran, the one with no faults included.
    pub n_nodes: usize,
    /// Those that fail an invariant that the one with no faults does not.
    pub n_failing: usize,
    /// The distinct schedules that were rejected.
    pub n_rejected: usize,
    /// The place among those that ran of the first with a wrong decision.
    pub first_decision_fail_index: Option<usize>,
}

/// One way in which a single fault makes a decision wrong. Sizes and values do not count.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Cause {
    /// The rule that goes wrong.
    pub rule: String,
    /// The event that is hit. For a revocation, the first that the rule reads and loses; for a
    /// skew, the source.
    pub event: String,
    /// What happens to it.
    pub op: Op,
    /// The field, for a corruption.
    pub field: Option<String>,
}

/// The schedules that `plan` proposes, repeats included.
pub fn proposals(plan: &Plan, scenario: &Scenario) -> Vec<Vec<Intervention>> {
    plan.proposals(scenario)
}

/// Runs the proposals of `plan` and counts as WORLDLINE does.
pub fn measure(plan: &Plan, model: &ScenarioModel) -> Measures {
    let root = model.judge(&[]).unwrap_or_default();
    let decisions = model.invariants.iter().position(|one| one.id == DECISIONS_AGREE);
    let mut measures = Measures { n_nodes: 1, ..Measures::default() };
    for schedule in plan.distinct_proposals(&model.scenario) {
        let Ok(outcomes) = model.judge(&schedule) else {
            measures.n_rejected += 1;
            continue;
        };
        let is_broken = |at: usize| outcomes[at] == Outcome::Fail && root[at] != Outcome::Fail;
        measures.n_failing += usize::from((0..outcomes.len()).any(is_broken));
        if decisions.is_some_and(is_broken) {
            measures.first_decision_fail_index.get_or_insert(measures.n_nodes);
        }
        measures.n_nodes += 1;
    }
    measures
}

/// One cause for each decision that is wrong under `fault` and right without it.
pub fn causes(model: &ScenarioModel, fault: &Intervention) -> Vec<Cause> {
    let Ok(run) = model.play(std::slice::from_ref(fault)) else { return Vec::new() };
    let spoiled = run
        .decisions()
        .filter(|one| one.is_wrong() && model.root_answer(one.index) != one.answer());
    let cause = |rule: &Rule| {
        let event = match fault.op {
            Op::Revoke => model
                .scenario
                .revoked(rule.view, fault)
                .find(|event| model.reads(rule, event))
                .map(|event| &*event.id),
            _ => fault.subject(),
        };
        let (event, field) =
            (event.unwrap_or_default().to_owned(), fault.field().map(str::to_owned));
        Cause { rule: rule.id.clone(), event, op: fault.op, field }
    };
    spoiled.map(|decision| cause(decision.rule())).collect()
}
