//! The checks that run, explore or shrink a model.

use std::path::Path;
use std::sync::Arc;

use crewlab_evidence::{Check, Claim, Task};
use crewlab_family::gate::{Demands, Job, Stage as _, sha256};
use crewlab_family::{Result, Run, Schedule, Subject};
use crewlab_model::{Outcome, Verdict};
use serde_json::{Map, json};

use crate::checker::Checker;
use crate::command::{Running, confining_options};
use crate::demands::require_verdicts;
use crate::explore::explore;

/// The id of the verdict that a repair has not just stopped deciding.
const NOT_VACUOUS: &str = "decision.not_vacuous";

/// The model that a check is about, once its family has admitted it.
struct Opened {
    subject: Arc<dyn Subject>,
    job: Job,
    demands: Demands,
    service: Option<Running>,
}

/// Fills in the claim of a run or an exploration, and gives one more for each verdict.
pub(super) fn judge(checker: &Checker, claim: &mut Claim) -> Result<Vec<Claim>> {
    let check = &checker.check;
    let Opened { subject, job, demands, service } = open(checker, claim)?;
    let mut verdicts = match check.task().0 {
        Task::Explore => explore(checker, &*subject, claim)?,
        _ => match run(checker, &subject, claim)? {
            Some(verdicts) => verdicts,
            None => return Ok(Vec::new()),
        },
    };
    let is_new = |extra: &Verdict| verdicts.iter().all(|judged| judged.id != extra.id);
    verdicts.extend(Vec::from_iter(demands.verdicts.into_iter().filter(is_new)));
    sum_up(check, &verdicts, claim);
    let required = if check.verdicts.is_empty() { &demands.required } else { &check.verdicts };
    require_verdicts(required, &verdicts, claim);
    if let Some(examine) = demands.afterwards {
        checker.in_time(claim, move |claim| examine(&job, claim))?;
    }
    if service.is_some_and(|mut service| service.guest.wait_until(|| true).is_some()) {
        // Whatever answered on its port, it was not the artifact throughout.
        claim.object(Outcome::Unknown, "service_ended", "the service ended during the check");
    }
    let strength = claim.strength;
    let part = |verdict: Verdict| {
        let mut part = Claim::new(format!("invariant:{}:{}", check.id, verdict.id), verdict.result);
        (part.strength, part.explanation) = (strength, verdict.explanation);
        part
    };
    Ok(verdicts.into_iter().map(part).collect())
}

/// The claim that the schedule fails, and comes down to faults of which none can be removed.
pub(super) fn shrink(checker: &Checker, claim: &mut Claim) -> Result<()> {
    let subject = open(checker, claim)?.subject;
    let schedule = schedule(checker, claim)?;
    let Some(run) = run_in_time(checker, &subject, &schedule, claim)? else { return Ok(()) };
    if run.outcome() != Outcome::Fail {
        (claim.outcome, claim.explanation) = (Outcome::Fail, "the schedule fails nothing".into());
        return Ok(());
    }
    let shrunk = subject.shrink(&schedule, None, &checker.limits)?;
    let (before, after) = (shrunk.faults_before, shrunk.faults.unwrap_or(shrunk.schedule.len()));
    claim.outcome = Outcome::worst([claim.outcome, Outcome::of(shrunk.minimal)]);
    claim.explanation = format!("{after} of {before} faults are enough to fail {}", shrunk.verdict);
    claim.note("target_invariant", shrunk.verdict);
    claim.note("original_size", before);
    claim.note("minimal_size", after);
    claim.note("one_minimal_verified", shrunk.minimal);
    claim.note("schedule", shrunk.schedule);
    Ok(())
}

fn open(checker: &Checker, claim: &mut Claim) -> Result<Opened> {
    let Checker { check, stage, registry, .. } = checker;
    let mut pinnable = |role: &str, written: &str| -> Result<_> {
        claim.inputs.insert(role.to_owned(), stage.digest(written)?);
        Ok(stage.place(written))
    };
    let contract = match check.contract.as_deref() {
        Some(name) if !name.contains(['.', '/', '{']) => Some(name.into()),
        file => file.map(|file| pinnable("contract", file)).transpose()?,
    };
    let programs = check.programs.as_ref().map(|file| pinnable("programs", file)).transpose()?;
    let invariants = check.invariants.as_ref().map(|path| stage.path(path)).transpose()?;
    let mut options = (confining_options(checker).with("contract", contract))
        .with("programs", programs)
        .with("invariants", invariants);
    let mut service = None;
    if let Some(declared) = &check.service {
        let mapping = pinnable("mapping", &declared.mapping)?;
        let (program, url) = Running::service(checker, &declared.command)?;
        options = options.with("service", Some(mapping)).with("service-url", Some(url));
        service = Some(program);
        claim.assumptions.push("service: answers in use as it did here".to_owned());
    }
    if let Some(name) = options.path("programs").and_then(Path::file_name) {
        // A file with one unnamed program is for the cell that it is called after.
        claim.inputs.insert("programs_name".into(), name.to_string_lossy().into_owned());
    }

    let input = stage.input(check.task().1)?;
    let family = registry.family_of(&input)?;
    let kind = family.kind();
    if kind.flag("replaces").is_some() && !check.replaces.is_empty() {
        options = options.with("replaces", Some(check.replaces.join(",")));
    }
    let subject = registry.open(&input, &options)?;
    let text = stage.reworded(&family.standalone(&input, &options)?);
    claim.inputs.insert("file".into(), sha256(text));
    claim.inputs.insert("model".into(), kind.name.into());
    claim.note("model", kind.name);
    claim.assumptions.push(format!("model: the {kind} stands for the real system"));
    let job = checker.job(options);
    Ok(Opened { demands: subject.admit(&job, claim)?, subject, job, service })
}

fn schedule(Checker { check, stage, .. }: &Checker, claim: &mut Claim) -> Result<Schedule> {
    let Some(file) = &check.schedule else { return Ok(Schedule::none()) };
    claim.inputs.insert("schedule".into(), stage.digest(file)?);
    Schedule::read(&stage.input(file)?.source)
}

fn run_in_time(
    checker: &Checker,
    subject: &Arc<dyn Subject>,
    schedule: &Schedule,
    claim: &mut Claim,
) -> Result<Option<Run>> {
    let (subject, schedule) = (subject.clone(), schedule.clone());
    checker.in_time(claim, move |_| subject.run(&schedule))
}

/// The verdicts, unless the run is late.
fn run(
    checker: &Checker,
    subject: &Arc<dyn Subject>,
    claim: &mut Claim,
) -> Result<Option<Vec<Verdict>>> {
    let schedule = schedule(checker, claim)?;
    let Some(run) = run_in_time(checker, subject, &schedule, claim)? else { return Ok(None) };
    let faults = if schedule.is_empty() { "none" } else { "those of the schedule alone" };
    claim.assumptions.push(format!("faults: {faults}"));
    claim.explanation = run.summary;
    claim.note(
        "costs",
        run.report.costs.into_iter().map(|(name, cost)| (name, cost.into())).collect::<Map<_, _>>(),
    );
    Ok(Some(run.report.verdicts))
}

fn sum_up(check: &Check, verdicts: &[Verdict], claim: &mut Claim) {
    let results = verdicts.iter().map(|verdict| (verdict.id.clone(), json!(verdict.result)));
    claim.note("verdicts", results.collect::<Map<_, _>>());
    for Verdict { id, result, explanation, .. } in verdicts {
        let code = match result {
            Outcome::Pass => continue,
            Outcome::Unknown => "unknown_result",
            Outcome::Fail if id == NOT_VACUOUS => "vacuous_repair",
            Outcome::Fail if check.service.is_some() => "service_failed",
            Outcome::Fail => "failed_record",
        };
        // Once one verdict is broken a search stops, and leaves the others open.
        if *result == Outcome::Fail || verdicts.iter().all(|other| other.result != Outcome::Fail) {
            claim.object(*result, code, format!("{id}: {explanation}"));
        }
    }
    if verdicts.is_empty() {
        claim.object(Outcome::Unknown, "unknown_result", "it has no verdicts");
    }
}
