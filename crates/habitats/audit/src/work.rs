//! The law of work.

use crewlab_experiment::ValidExperiment;
use crewlab_trace::{Category, Costs, Failure};

use crate::Law;
use crate::law::{Checked, require};
use crate::log::TickLog;

/// Checks a tick's costs against those `before` it.
pub(crate) fn check(experiment: &ValidExperiment, before: &Costs, log: &TickLog<'_>) -> Checked {
    let (costs, fuel) = (log.costs, experiment.fuel);
    let mut work = 0_u128;
    for category in Category::ALL {
        let (was, is) = (before[category], costs[category]);
        require!(Law::Work, was <= is, "`{}` falls from {was} to {is}", category.word());
        work += u128::from(is);
    }
    require!(Law::Work, work <= fuel.into(), "work is {work}, and the fuel only {fuel}");
    require!(
        Law::Work,
        log.complete || work == fuel.into(),
        "the tick is incomplete, though work is {work} and the fuel {fuel}"
    );
    require!(
        Law::Work,
        experiment.version >= 3 || (costs.copying, costs.construction) == (0, 0),
        "construction is charged for in a version that has none"
    );
    check_turns(experiment, before.work(), log)
}

fn check_turns(experiment: &ValidExperiment, mut floor: u64, log: &TickLog<'_>) -> Checked {
    let (ceiling, span_max) = (log.costs.work(), u64::from(experiment.activation_fuel));
    for turn in log.activations {
        let (cell, from, to) = (turn.cell, turn.work_before, turn.work_after);
        require!(
            Law::Work,
            floor <= from && from <= to && to <= ceiling,
            "cell {cell} works from {from} to {to}, outside {floor} to {ceiling}"
        );
        let span = to - from;
        require!(Law::Work, span <= span_max, "cell {cell} spends {span} of its {span_max}");
        let has_cause = match turn.error {
            // When both budgets end together, it is the run's that stops.
            Some(Failure::ActivationLimit) => span == span_max && to < experiment.fuel,
            Some(Failure::FuelExhausted) => to == experiment.fuel,
            _ => true,
        };
        require!(Law::Work, has_cause, "cell {cell} is stopped by a budget that has not ended");
        floor = to;
    }
    Ok(())
}
