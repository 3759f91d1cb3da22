//! The checks that run, explore or shrink a habitat, a scenario or a colony.

use std::path::Path;
use std::sync::Arc;

use crewlab_evidence::{Check, Claim, Kind, Task};
use crewlab_model::{Outcome, Verdict};
use crewlab_scenario::NOT_VACUOUS;
use crewlab_source::{Diagnostic, Source};
use serde_json::{Map, Value, json};

use super::command::Running;
use super::demands::{is_free, pin_line, require_verdicts, self_judged};
use super::habitat;
use super::job::Job;
use super::junit::verdicts_of;
use super::scenario::{self, drill_of};
use super::stage::sha256;
use crate::explore::{Conclusion, Exploration, Method, Query};
use crate::{Options, Result, Run, Schedule, Subject, family};

/// Fills in the claim of a run or an exploration, and gives one more for each verdict.
pub(super) fn judge(job: &Job, claim: &mut Claim) -> Result<Vec<Claim>> {
    let check = &job.check;
    let (subject, service) = open(job, claim)?;
    let truths = admit(job, &subject, claim)?;
    let mut verdicts = match check.task().0 {
        Task::Explore => explore(job, &subject, claim)?,
        _ => match run(job, &subject, claim)? {
            Some(verdicts) => verdicts,
            None => return Ok(Vec::new()),
        },
    };
    if check.not_vacuous && verdicts.iter().all(|verdict| verdict.id != NOT_VACUOUS) {
        verdicts.push(drill_of(&subject, "`not_vacuous`")?.not_vacuous());
    }
    sum_up(check, &verdicts, claim);
    match subject.drill() {
        Some(drill) if check.verdicts.is_empty() => {
            require_verdicts(drill.declared().ids(), &verdicts, claim);
        }
        _ => require_verdicts(check.verdicts.iter().map(String::as_str), &verdicts, claim),
    }
    if subject.drill().is_some() {
        job.in_time(claim, move |job, claim| {
            let drill = drill_of(&subject, "`truth`")?;
            scenario::require_choices(&job.check, drill, claim)?;
            truths.require(job, drill, claim);
            if claim.outcome == Outcome::Pass {
                scenario::require_steady_answers(drill, claim);
            }
            Ok(())
        })?;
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

/// Whatever its model, a reporter's file does not choose what must hold.
fn admit(job: &Job, subject: &Subject, claim: &mut Claim) -> Result<scenario::Truths> {
    let (check, file) = (&job.check, job.check.task().1);
    if subject.drill().is_some() || check.truth.is_some() || !check.chooses.is_empty() {
        return scenario::admit(job, file, drill_of(subject, "`truth` or `chooses`")?, claim);
    }
    if subject.trial().is_some() {
        habitat::require_contract(check, claim);
    } else if is_free(check, file, &["file", "model"]) {
        // Its verdicts are built in, but the policy may have been written for another model.
        self_judged(claim, "the model", &format!("add {}", pin_line(claim, "model")));
    }
    Ok(scenario::Truths::default())
}

/// The claim that the schedule fails, and comes down to faults of which none can be removed.
pub(super) fn shrink(job: &Job, claim: &mut Claim) -> Result<()> {
    let (subject, _) = open(job, claim)?;
    let schedule = schedule(job, claim)?;
    let Some(run) = run_in_time(job, &subject, &schedule, claim)? else { return Ok(()) };
    if run.outcome() != Outcome::Fail {
        (claim.outcome, claim.explanation) = (Outcome::Fail, "the schedule fails nothing".into());
        return Ok(());
    }
    let shrunk = subject.shrink(&schedule, None, &job.limits)?;
    let (before, after) = (shrunk.faults_before, shrunk.schedule.len());
    claim.outcome = Outcome::worst([claim.outcome, Outcome::of(shrunk.minimal)]);
    claim.explanation = format!("{after} of {before} faults are enough to fail {}", shrunk.verdict);
    claim.note("target_invariant", shrunk.verdict);
    claim.note("original_size", before);
    claim.note("minimal_size", after);
    claim.note("one_minimal_verified", shrunk.minimal);
    claim.note("schedule", shrunk.schedule);
    Ok(())
}

fn open(job: &Job, claim: &mut Claim) -> Result<(Arc<Subject>, Option<Running>)> {
    let Job { check, stage, .. } = job;
    let mut options = Options::default();
    let mut pinnable = |role: &str, written: &str| -> Result<_> {
        claim.inputs.insert(role.to_owned(), stage.digest(written)?);
        Ok(stage.path(written))
    };
    options.contract = match check.contract.as_deref() {
        Some(name) if !name.contains(['.', '/', '{']) => Some(name.to_owned()),
        Some(file) => Some(pinnable("contract", file)?.display().to_string()),
        None => None,
    };
    options.programs =
        check.programs.as_ref().map(|file| pinnable("programs", file)).transpose()?;
    options.invariants = check.invariants.as_ref().map(|path| stage.file(path)).transpose()?;
    let mut service = None;
    if let Some(declared) = &check.service {
        options.service = Some(pinnable("mapping", &declared.mapping)?);
        let (program, url) = Running::service(job, &declared.command)?;
        (service, options.service_url) = (Some(program), Some(url));
        claim.assumptions.push("service: answers in use as it did here".to_owned());
    }

    if let Some(name) = options.programs.as_deref().and_then(Path::file_name) {
        // A file with one unnamed program is for the cell that it is called after.
        claim.inputs.insert("programs_name".into(), name.to_string_lossy().into_owned());
    }

    let input = stage.input(check.task().1)?;
    let subject = Subject::of_input(&input, &options)?;
    claim.inputs.insert("file".into(), sha256(family::of_input(&input)?.standalone(&input)?));
    if let Some(drill) = subject.drill() {
        claim.inputs.insert("invariants".into(), sha256(drill.declared().to_json()));
        claim.inputs.insert("setting".into(), scenario::setting_digest(drill)?);
    }
    if let (Some(after), Some(_)) = (subject.trial(), options.programs.take()) {
        let before = Subject::of_input(&input, &options)?;
        habitat::require_cells(check, (before.trial().unwrap_or(after), after), claim)?;
    }
    claim.inputs.insert("model".into(), subject.kind().name().into());
    claim.note("model", subject.kind().name());
    claim.assumptions.push(format!("model: the {} stands for the real system", subject.kind()));
    Ok((Arc::new(subject), service))
}

fn schedule(Job { check, stage, .. }: &Job, claim: &mut Claim) -> Result<Schedule> {
    let Some(file) = &check.schedule else { return Ok(Schedule::none()) };
    claim.inputs.insert("schedule".into(), stage.digest(file)?);
    Schedule::read(stage.path(file))
}

fn run_in_time(
    job: &Job,
    subject: &Arc<Subject>,
    schedule: &Schedule,
    claim: &mut Claim,
) -> Result<Option<Run>> {
    let (subject, schedule) = (subject.clone(), schedule.clone());
    job.in_time(claim, move |_, _| subject.run(&schedule))
}

/// The verdicts, unless the run is late.
fn run(job: &Job, subject: &Arc<Subject>, claim: &mut Claim) -> Result<Option<Vec<Verdict>>> {
    let schedule = schedule(job, claim)?;
    let Some(run) = run_in_time(job, subject, &schedule, claim)? else { return Ok(None) };
    let faults = if schedule.is_empty() { "none" } else { "those of the schedule alone" };
    claim.assumptions.push(format!("faults: {faults}"));
    claim.explanation = run.summary;
    claim.note(
        "costs",
        run.report.costs.into_iter().map(|(name, cost)| (name, cost.into())).collect::<Map<_, _>>(),
    );
    Ok(Some(run.report.verdicts))
}

fn explore(job: &Job, subject: &Subject, claim: &mut Claim) -> Result<Vec<Verdict>> {
    let found = subject.explore(&query(&job.check)?, &job.limits)?;
    claim.assumptions.push(format!("max_faults: {}", found.space.max_faults));
    claim
        .assumptions
        .extend(found.space.bounds.iter().map(|(name, bound)| format!("{name}: {bound}")));
    claim.note("conclusion", found.result.to_string());
    claim.note("method", json!(found.method));
    claim.note("space", json!(found.space));
    claim.note("schedules", json!(found.schedules));
    if let Some(least) = found.counterexamples.first() {
        claim.note("counterexample", least.schedule.clone());
    }

    let mut verdicts = verdicts_of(&found);
    if found.result == Conclusion::Proved {
        claim.strength = Kind::ProvedWithinModel;
        claim.explanation = format!("proved for {:#} schedules", found.schedules);
    } else if is_finished(&found) {
        // Nothing is proved of a service or by a sample, but what ran can still have held.
        let held = found.verdicts.iter().filter(|tally| {
            !tally.passing.is_zero() && tally.failing.is_zero() && !tally.is_unsettled()
        });
        for tally in held {
            let story = format!("held in {:#} schedules", tally.passing);
            let same = verdicts.iter_mut().filter(|verdict| verdict.id == tally.id);
            same.for_each(|verdict| *verdict = Verdict::pass(&tally.id, &story));
        }
        claim.explanation = format!("held in {:#} schedules, which is no proof", found.schedules);
    } else if found.result == Conclusion::Undecided {
        claim.object(Outcome::Unknown, "search_unfinished", "the search did not cover its bounds");
    }
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.result != Outcome::Fail) {
        let listed =
            found.unsettled.iter().find(|one| one.verdict.iter().all(|id| *id == verdict.id));
        let counted = found.verdicts.iter().find(|it| it.id == verdict.id && it.is_unsettled());
        let story = match (listed, counted) {
            (Some(one), _) => one.explanation.clone(),
            (_, Some(tally)) => format!("is left unsettled by {:#} schedules", tally.unknown),
            _ => continue,
        };
        *verdict = Verdict::unknown(&verdict.id, story);
    }
    Ok(verdicts)
}

/// Whether it ran all that it set out to.
fn is_finished(found: &Exploration) -> bool {
    let is_sample = matches!(found.method, Method::Random | Method::Guided);
    found.stopped.is_none()
        && found.space.shard.is_none()
        && (is_sample || found.covered >= Some(found.space.max_faults))
}

/// The bounds as `explore` takes them, where a delay, a link or a cell is text even if a number.
fn query(check: &Check) -> Result<Query> {
    let as_text = |value: &mut Value| {
        if value.is_number() {
            *value = value.to_string().into();
        }
    };
    let mut bounds = check.bounds.clone();
    for (key, value) in &mut bounds {
        match value {
            Value::Array(items) => items.iter_mut().for_each(as_text),
            _ if key == "max_delay" => as_text(value),
            _ => {}
        }
    }
    Source::new("bounds", json!(bounds).to_string()).json().map_err(|problem| {
        let refusal = Diagnostic::error("invalid_policy", &problem.message).at_path("bounds");
        problem.hint.iter().fold(refusal, Diagnostic::with_hint).into()
    })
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
