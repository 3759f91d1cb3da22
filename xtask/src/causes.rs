//! The ways in which one fault makes a scenario's decisions wrong, to compare searches by.

use std::collections::BTreeSet;

use crewlab_scenario::{Intervention, Op, Rule, ScenarioModel};

/// One way in which a single fault makes a decision wrong. Sizes and values do not count.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cause {
    /// The rule that goes wrong.
    pub(crate) rule: String,
    /// The event that is hit. For a revocation, the first that the rule reads and loses; for a
    /// skew, the source.
    event: Option<String>,
    op: Op,
    /// The field, for a corruption.
    field: Option<String>,
}

/// One cause for each decision that is wrong under `fault` and right without it.
pub(crate) fn causes(model: &ScenarioModel, fault: &Intervention) -> Vec<Cause> {
    let (Ok(root), Ok(run)) = (model.play(&[]), model.play(std::slice::from_ref(fault))) else {
        return Vec::new();
    };
    let first_lost = |rule: &Rule| {
        let kept: BTreeSet<usize> = run.view(&rule.role).map(|got| got.origin).collect();
        let mut lost = root.view(&rule.role).filter(|got| !kept.contains(&got.origin));
        lost.find(|got| rule.reads(got.event)).map(|got| got.event.id.clone())
    };
    let cause = |rule: &Rule| Cause {
        rule: rule.id.clone(),
        event: match fault.op {
            Op::Revoke => first_lost(rule),
            _ => fault.subject().map(str::to_owned),
        },
        op: fault.op,
        field: fault.field().map(str::to_owned),
    };
    (run.decisions().zip(root.decisions()))
        .filter(|(now, before)| now.is_wrong() && now.option() != before.option())
        .map(|(now, _)| cause(now.rule()))
        .collect()
}
