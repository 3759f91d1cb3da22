//! The ledger as a whole: the right steps, in the right order, within their allowances.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{Objection, require};
use crate::account::Account;
use crate::entry::{Entry, Finding, Ruling, Stage, Step};
use crate::findings::Findings;
use crate::plan::Plan;
use crate::trajectory::Route;

pub(super) fn check(
    plan: &Plan,
    ledger: &[Entry],
    findings: &Findings<'_>,
) -> Result<(), Objection> {
    if let Some(entry) = ledger.iter().find(|entry| !fits_its_stage(plan, entry)) {
        let reason = format!("{} cannot come out as recorded", entry.intent.step);
        return Err(Objection::new("undeclared_trial", reason));
    }
    let official: Vec<&Entry> = ledger.iter().filter(|entry| is_official(entry)).collect();
    for pair in official.windows(2) {
        let [earlier, later] = [pair[0], pair[1]].map(|entry| &entry.intent.step);
        require(phase(earlier.stage) <= phase(later.stage), "out_of_order", || {
            format!("{earlier} came before {later}")
        })?;
    }

    let declared = declared(plan, findings);
    if let Some(missing) = declared.iter().find(|step| findings.get(step).is_none()) {
        return Err(Objection::new("missing_trial", format!("the ledger lacks {missing}")));
    }
    let known: BTreeSet<&Step> = declared.iter().collect();
    let mut taken = IndexSet::new();
    for entry in official {
        let (step, is_current) = (&entry.intent.step, entry.intent.plan == plan.digest);
        // Attempts at an earlier draft stay in the record.
        let is_allowed = if is_current { known.contains(step) } else { step.stage < Stage::Freeze };
        require(is_allowed, "undeclared_trial", || {
            format!("the protocol does not call for {step}")
        })?;
        if is_current && entry.finding.is_final() {
            require(taken.insert(step), "undeclared_trial", || format!("{step} was taken twice"))?;
        }
    }
    for arm in &plan.protocol.arms {
        let in_arm = |step: &&Step| step.slot.is_some() && step.name.as_ref() == Some(&arm.name);
        let in_order = taken.iter().copied().filter(in_arm).eq(declared.iter().filter(in_arm));
        require(in_order, "out_of_order", || {
            format!("the slots of `{}` were not filled and trained in turn", arm.name)
        })?;
    }
    check_allowances(plan, ledger)
}

/// Practice is outside the order of stages. So is a freeze that was cut short, which froze nothing.
fn is_official(entry: &Entry) -> bool {
    match entry.intent.step.stage {
        Stage::Try | Stage::Call => false,
        Stage::Freeze => entry.finding.is_final(),
        _ => true,
    }
}

/// Practice and drafts cannot be taken again, so they may hold only what their stage can find.
fn fits_its_stage(plan: &Plan, entry: &Entry) -> bool {
    match (entry.intent.step.stage, &entry.finding) {
        (_, finding) if !finding.is_final() => true,
        (Stage::Try, finding) => *finding == Finding::Tried,
        (Stage::Call, finding) => matches!(finding, Finding::Call(_)),
        _ if entry.intent.plan == plan.digest => true,
        (Stage::Qualification | Stage::Witness, Finding::Trial(_) | Finding::Refused(_))
        | (Stage::Calibration, Finding::Trajectory(_)) => true,
        _ => false,
    }
}

/// Repairs go back and forth before the freeze, and arms take turns as their authors please.
fn phase(stage: Stage) -> Stage {
    match stage {
        Stage::Witness | Stage::Calibration => Stage::Qualification,
        Stage::Training | Stage::Proof => Stage::Submission,
        other => other,
    }
}

/// Every step that a finished study must hold. Where that depends on how earlier steps came out, it
/// takes the ledger's word, which is then checked entry by entry.
fn declared(plan: &Plan, findings: &Findings<'_>) -> Vec<Step> {
    let protocol = &plan.protocol;
    let has_programs =
        |arm: &Option<String>| arm.as_ref().is_none_or(|arm| findings.winner(arm).is_some());
    let mut steps: Vec<Step> = protocol.cases().map(|case| Stage::Qualification.on(case)).collect();
    let controls = protocol.qualifying_controls();
    steps.extend(controls.map(|(control, case)| Stage::Qualification.of(&control.name).on(case)));
    for case in protocol.cases() {
        let mut last = Stage::Qualification.on(case);
        for name in plan.witnesses.keys() {
            if findings.trial(&last).is_some_and(|trial| plan.shortfall(case, trial).is_none()) {
                break;
            }
            last = steps.push_mut(Stage::Witness.of(name).on(case)).clone();
        }
    }
    steps.extend(Route::calibrating(plan, findings).into_iter().map(|(step, _)| step));
    steps.push(Stage::Freeze.step());
    steps.extend(protocol.cases().map(|case| plan.reference_step(case)));
    for arm in &protocol.arms {
        steps.extend(
            (1..=protocol.slots).flat_map(|slot| slot_steps(plan, findings, &arm.name, slot)),
        );
        steps.push(Stage::Selection.of(&arm.name));
        let transfers = protocol.transfer.iter().map(|case| Stage::Transfer.of(&arm.name).on(case));
        steps.extend(transfers.filter(|_| findings.winner(&arm.name).is_some()));
    }
    for variant in protocol.variants().filter(|variant| has_programs(&variant.arm)) {
        steps.extend(protocol.cases_of(variant).iter().map(|case| variant.step().on(case)));
    }
    if protocol.arms.iter().all(|arm| findings.winner(&arm.name).is_some()) {
        steps.extend(
            protocol.trajectories.iter().map(|trajectory| Stage::Trajectory.of(&trajectory.name)),
        );
        steps.extend(protocol.probes.iter().map(|probe| Stage::Probe.of(&probe.name)));
    }
    steps.extend(protocol.workloads().iter().map(|workload| Stage::Capacity.on(&workload.case)));
    steps
}

fn slot_steps(plan: &Plan, findings: &Findings<'_>, arm: &str, slot: u32) -> Vec<Step> {
    let mut steps = vec![Stage::Submission.of(arm).slot(slot)];
    if !findings
        .submitted(&steps[0])
        .is_some_and(|submitted| matches!(submitted.ruling, Ruling::Accepted(_)))
    {
        return steps;
    }
    let mut all_won = true;
    for case in &plan.protocol.training {
        let step = steps.push_mut(Stage::Training.of(arm).slot(slot).on(case));
        let Some(trial) = findings.trial(step) else { return steps };
        all_won &= trial.passed;
    }
    if all_won && plan.protocol.tolerance.is_some() {
        steps.extend(
            plan.protocol.training.iter().map(|case| Stage::Proof.of(arm).slot(slot).on(case)),
        );
    }
    steps
}

fn check_allowances(plan: &Plan, ledger: &[Entry]) -> Result<(), Objection> {
    let accounts = ledger.iter().flat_map(|entry| Account::charged_for(&entry.intent.step));
    for account in BTreeSet::from_iter(accounts) {
        let (spent, allowed) = (account.spent(ledger), account.allowed(&plan.protocol.allowances));
        require(spent <= allowed, "allowance_exhausted", || {
            format!("{account} used {spent} executions of {allowed}")
        })?;
    }
    Ok(())
}
