//! Whether a study is sure to fit its allowances, worked out while the protocol can still change.

use std::collections::{BTreeMap, BTreeSet};

use crate::account::Account;
use crate::entry::{Entry, Stage, Step};
use crate::findings::Findings;
use crate::plan::Plan;
use crate::probe::Originals;
use crate::trajectory::Route;
use crate::{Error, admit, capacity, cold, proof};

/// Refuses a draft that could run out of any allowance, whatever is submitted. A frozen study cannot
/// be repaired, so it is not refused.
pub(crate) fn check(plan: &Plan, ledger: &[Entry]) -> Result<(), Error> {
    let findings = Findings::new(ledger, plan.digest);
    if findings.is_frozen() {
        return Ok(());
    }
    let allowances = &plan.protocol.allowances;
    let steps = steps(plan);
    let mut needs = BTreeMap::new();
    for (step, executions) in steps.iter().filter(|(step, _)| findings.get(step).is_none()) {
        for account in Account::charged_for(step) {
            let need = needs.entry(account).or_insert_with(|| account.spent(ledger));
            *need = need.saturating_add(*executions);
        }
    }
    let needs = needs.into_iter().map(|(it, need)| (it.key(), need, it.allowed(allowances)));
    let admission = ("admission".into(), admit::executions_max(plan, ledger), allowances.admission);
    let short = needs.chain([admission]).filter(|(_, need, allowed)| need > allowed);
    let short = BTreeSet::from_iter(short.map(|(key, need, allowed)| {
        format!("`allowances.{key}` is {allowed}, and it may take {need} executions")
    }));
    if short.is_empty() { Ok(()) } else { Err(Error::OverBudget(Vec::from_iter(short).join("; "))) }
}

/// Each step that may start the engine, with the most that it reserves. One step stands for all the
/// slots of an arm.
fn steps(plan: &Plan) -> Vec<(Step, u64)> {
    let protocol = &plan.protocol;
    let mut trials = Vec::from_iter(protocol.cases().map(|case| Stage::Qualification.on(case)));
    for name in plan.witnesses.keys() {
        trials.extend(protocol.cases().map(|case| Stage::Witness.of(name).on(case)));
    }
    let controls = protocol.qualifying_controls();
    trials.extend(controls.map(|(control, case)| Stage::Qualification.of(&control.name).on(case)));
    if !protocol.qualification.reuse {
        trials.extend(protocol.cases().map(|case| plan.reference_step(case)));
    }
    for arm in &protocol.arms {
        trials.extend(protocol.transfer.iter().map(|case| Stage::Transfer.of(&arm.name).on(case)));
    }
    for variant in protocol.variants() {
        trials.extend(protocol.cases_of(variant).iter().map(|case| variant.step().on(case)));
    }
    let mut steps = Vec::from_iter(trials.into_iter().map(|step| (step, cold::EXECUTIONS)));

    let candidates = u64::from(protocol.slots) * protocol.training.len() as u64;
    for arm in &protocol.arms {
        steps.push((Stage::Training.of(&arm.name), candidates * cold::EXECUTIONS));
        if protocol.tolerance.is_some() {
            steps.push((Stage::Proof.of(&arm.name), candidates * proof::EXECUTIONS_MAX));
        }
    }
    for trajectory in &protocol.trajectories {
        let executions = Route::executions_max(plan, trajectory);
        steps.push((Stage::Trajectory.of(&trajectory.name), executions));
        if protocol.calibration.as_ref().is_some_and(|it| it.trajectory == trajectory.name) {
            steps.push((Stage::Calibration.of(&trajectory.name), executions));
        }
    }
    let walkthrough = Route::calibrating(plan, &Findings::new(&[], plan.digest)).pop();
    steps.extend(walkthrough.and_then(|(step, route)| Some((step, route.ok()?.executions()))));
    let probes = protocol.probes.iter();
    steps.extend(probes.map(|it| (Stage::Probe.of(&it.name), Originals::EXECUTIONS + 1)));
    let (workloads, each) = (protocol.workloads().iter(), capacity::executions(protocol.samples()));
    steps.extend(workloads.map(|workload| (Stage::Capacity.on(&workload.case), each)));
    steps
}
