//! The checks that run, explore or shrink a habitat, a scenario or a colony.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use crewlab_evidence::{Check, Claim, Kind, Task};
use crewlab_model::{Outcome, Verdict};
use crewlab_scenario::{Drill, NOT_VACUOUS};
use crewlab_source::{Diagnostic, Source, canonical};
use serde_json::{Map, Value, json};

use super::demands::{drill_of, require_built_ins, require_choices, require_verdicts};
use super::junit::verdicts_of;
use super::process::Program;
use super::stage::{Stage, sha256};
use crate::explore::{Conclusion, Exploration, Limits, Method, Query};
use crate::{Options, Result, Run, Schedule, Subject, family};

/// Fills in the claim of a run or an exploration, and gives one more for each verdict.
pub(super) fn judge(
    check: &Check,
    stage: &Stage,
    limits: &Limits,
    claim: &mut Claim,
) -> Result<Vec<Claim>> {
    let (subject, mut service) = open(check, stage, claim)?;
    let mut verdicts = match check.task().0 {
        Task::Explore => explore(check, &subject, limits, claim)?,
        _ => match run(check, stage, &subject, claim)? {
            Some(verdicts) => verdicts,
            None => return Ok(Vec::new()),
        },
    };
    if check.not_vacuous && verdicts.iter().all(|verdict| verdict.id != NOT_VACUOUS) {
        verdicts.push(drill_of(&subject, "`not_vacuous`")?.not_vacuous());
    }
    sum_up(check, &verdicts, claim);
    require_verdicts(check, &subject, &verdicts, claim);
    require_choices(check, &subject, claim)?;
    if let Some(service) = &mut service
        && !service.is_running()
    {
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
pub(super) fn shrink(
    check: &Check,
    stage: &Stage,
    limits: &Limits,
    claim: &mut Claim,
) -> Result<()> {
    let (subject, _) = open(check, stage, claim)?;
    let schedule = schedule(check, stage, claim)?;
    let limits = limits.clone().time(check.time_limit());
    let Some(run) = run_in_time(check, &subject, &schedule, claim)? else { return Ok(()) };
    if run.outcome() != Outcome::Fail {
        (claim.outcome, claim.explanation) = (Outcome::Fail, "the schedule fails nothing".into());
        return Ok(());
    }
    let shrunk = subject.shrink(&schedule, None, &limits)?;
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

fn open(
    check: &Check,
    stage: &Stage,
    claim: &mut Claim,
) -> Result<(Arc<Subject>, Option<Program>)> {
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
        let (program, url) = Program::serve(stage, &declared.command)?;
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
        claim.inputs.insert("setting".into(), setting(drill)?);
        require_built_ins(check, check.task().1, drill, claim);
    }
    claim.inputs.insert("model".into(), subject.kind().name().into());
    claim.note("model", subject.kind().name());
    claim.assumptions.push(format!("model: the {} stands for the real system", subject.kind()));
    Ok((Arc::new(subject), service))
}

/// The digest of all of a scenario but its id and the conditions of its rules, which a repair changes.
fn setting(drill: &Drill) -> Result<String> {
    fn items<'a>(parent: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
        parent.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    let mut document: Value = Source::new("scenario", drill.scenario().to_json()).json()?;
    document["id"] = Value::Null;
    let rules = items(&mut document, "actors").flat_map(|actor| items(actor, "decision_rules"));
    for rule in rules.filter_map(Value::as_object_mut) {
        rule.retain(|key, _| key != "when" && key != "window_ns");
    }
    Ok(canonical::hash(&document))
}

fn schedule(check: &Check, stage: &Stage, claim: &mut Claim) -> Result<Schedule> {
    let Some(file) = &check.schedule else { return Ok(Schedule::none()) };
    claim.inputs.insert("schedule".into(), stage.digest(file)?);
    Schedule::read(stage.path(file))
}

/// A small artifact can ask for a run of days. Nothing can interrupt a run, so one that is late is
/// left to its thread, and ends with the process.
fn run_in_time(
    check: &Check,
    subject: &Arc<Subject>,
    schedule: &Schedule,
    claim: &mut Claim,
) -> Result<Option<Run>> {
    let (subject, schedule, (sender, receiver)) =
        (subject.clone(), schedule.clone(), mpsc::channel());
    let runner = thread::Builder::new().spawn(move || drop(sender.send(subject.run(&schedule))));
    runner.map_err(|error| {
        Diagnostic::error("threads_unavailable", format!("cannot start the run: {error}"))
    })?;
    match receiver.recv_timeout(check.time_limit()) {
        Ok(run) => run.map(Some),
        Err(RecvTimeoutError::Disconnected) => panic!("the run has panicked"),
        Err(RecvTimeoutError::Timeout) => {
            let why = format!("it ran past {} s", check.time_limit().as_secs());
            claim.object(Outcome::Unknown, "run_unfinished", why);
            Ok(None)
        }
    }
}

/// The verdicts, unless the run is late.
fn run(
    check: &Check,
    stage: &Stage,
    subject: &Arc<Subject>,
    claim: &mut Claim,
) -> Result<Option<Vec<Verdict>>> {
    let schedule = schedule(check, stage, claim)?;
    let Some(run) = run_in_time(check, subject, &schedule, claim)? else { return Ok(None) };
    let faults = if schedule.is_empty() { "none" } else { "those of the schedule alone" };
    claim.assumptions.push(format!("faults: {faults}"));
    claim.explanation = run.summary;
    claim.note(
        "costs",
        run.report.costs.into_iter().map(|(name, cost)| (name, cost.into())).collect::<Map<_, _>>(),
    );
    Ok(Some(run.report.verdicts))
}

fn explore(
    check: &Check,
    subject: &Subject,
    limits: &Limits,
    claim: &mut Claim,
) -> Result<Vec<Verdict>> {
    let limits = limits.clone().time(check.time_limit());
    let found = subject.explore(&query(check)?, &limits)?;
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
        let unsettled = found.verdicts.iter().filter(|tally| !tally.unknown.is_zero());
        claim.assumptions.extend(unsettled.map(|tally| {
            format!("unsettled: {} may stay unknown, as in {:#} schedules", tally.id, tally.unknown)
        }));
    } else if is_finished(&found) {
        // Nothing is proved of a service or by a sample, but what ran can still have held.
        let held = found.verdicts.iter().filter(|tally| {
            !tally.passing.is_zero() && tally.failing.is_zero() && tally.unknown.is_zero()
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
