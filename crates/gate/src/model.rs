//! The checks that run, explore or shrink a model.

use std::path::Path;
use std::sync::Arc;

use crewlab_evidence::{Check, Claim, Kind, Task};
use crewlab_explore::{Conclusion, Method};
use crewlab_family::gate::{Demands, Job, Stage as _, sha256};
use crewlab_family::{Exploration, Query, Registry, Result, Run, Schedule, Scope, Subject};
use crewlab_model::{Outcome, Verdict};
use crewlab_source::{Diagnostic, Source, suggest};
use serde_json::{Map, Value, json};

use crate::command::{Running, confining_options};
use crate::demands::require_verdicts;
use crate::junit::{extent, verdicts_of};
use crate::work::Work;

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
pub(super) fn judge(work: &Work, claim: &mut Claim) -> Result<Vec<Claim>> {
    let check = &work.check;
    let Opened { subject, job, demands, service } = open(work, claim)?;
    let mut verdicts = match check.task().0 {
        Task::Explore => explore(work, &*subject, claim)?,
        _ => match run(work, &subject, claim)? {
            Some(verdicts) => verdicts,
            None => return Ok(Vec::new()),
        },
    };
    let is_new = |extra: &Verdict| verdicts.iter().all(|judged| judged.id != extra.id);
    verdicts.extend(Vec::from_iter(demands.verdicts.into_iter().filter(is_new)));
    sum_up(check, &verdicts, claim);
    let required = if check.verdicts.is_empty() { &demands.required } else { &check.verdicts };
    require_verdicts(required.iter().map(String::as_str), &verdicts, claim);
    if let Some(examine) = demands.afterwards {
        work.in_time(claim, move |_, claim| examine(&job, claim))?;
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
pub(super) fn shrink(work: &Work, claim: &mut Claim) -> Result<()> {
    let subject = open(work, claim)?.subject;
    let schedule = schedule(work, claim)?;
    let Some(run) = run_in_time(work, &subject, &schedule, claim)? else { return Ok(()) };
    if run.outcome() != Outcome::Fail {
        (claim.outcome, claim.explanation) = (Outcome::Fail, "the schedule fails nothing".into());
        return Ok(());
    }
    let shrunk = subject.shrink(&schedule, None, &work.limits)?;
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

fn open(work: &Work, claim: &mut Claim) -> Result<Opened> {
    let Work { check, stage, registry, .. } = work;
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
    let mut options = (confining_options(work).with("contract", contract))
        .with("programs", programs)
        .with("invariants", invariants);
    let mut service = None;
    if let Some(declared) = &check.service {
        let mapping = pinnable("mapping", &declared.mapping)?;
        let (program, url) = Running::service(work, &declared.command)?;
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
    let job = work.job(options);
    Ok(Opened { demands: subject.admit(&job, claim)?, subject, job, service })
}

fn schedule(Work { check, stage, .. }: &Work, claim: &mut Claim) -> Result<Schedule> {
    let Some(file) = &check.schedule else { return Ok(Schedule::none()) };
    claim.inputs.insert("schedule".into(), stage.digest(file)?);
    Schedule::read(&stage.input(file)?.source)
}

fn run_in_time(
    work: &Work,
    subject: &Arc<dyn Subject>,
    schedule: &Schedule,
    claim: &mut Claim,
) -> Result<Option<Run>> {
    let (subject, schedule) = (subject.clone(), schedule.clone());
    work.in_time(claim, move |_, _| subject.run(&schedule))
}

/// The verdicts, unless the run is late.
fn run(work: &Work, subject: &Arc<dyn Subject>, claim: &mut Claim) -> Result<Option<Vec<Verdict>>> {
    let schedule = schedule(work, claim)?;
    let Some(run) = run_in_time(work, subject, &schedule, claim)? else { return Ok(None) };
    let faults = if schedule.is_empty() { "none" } else { "those of the schedule alone" };
    claim.assumptions.push(format!("faults: {faults}"));
    claim.explanation = run.summary;
    claim.note(
        "costs",
        run.report.costs.into_iter().map(|(name, cost)| (name, cost.into())).collect::<Map<_, _>>(),
    );
    Ok(Some(run.report.verdicts))
}

fn explore(work: &Work, subject: &dyn Subject, claim: &mut Claim) -> Result<Vec<Verdict>> {
    let query = query(&work.check, &work.registry)?;
    let found = subject.explore(&query, &work.limits)?;
    claim.assumptions.push(format!("max_faults: {}", found.space.max_faults));
    claim
        .assumptions
        .extend(found.space.bounds.iter().map(|(name, bound)| format!("{name}: {bound}")));
    claim.note("conclusion", found.result.to_string());
    claim.note("method", json!(found.method));
    claim.note("space", json!(found.space));
    match found.method {
        Method::Reached => claim.note("states", found.states),
        _ => claim.note("schedules", json!(found.schedules)),
    };
    if let Some(least) = found.counterexamples.first() {
        claim.note("counterexample", least.schedule.clone());
    }

    let mut verdicts = verdicts_of(&found);
    if found.result == Conclusion::Proved {
        claim.strength = Kind::ProvedWithinModel;
        claim.explanation = format!("proved for {}", extent(&found, &found.schedules));
        if let Some(proof) = subject.proof(&query, &found)? {
            claim.note("proof", sha256(proof));
        }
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
        claim.explanation =
            format!("held in {}, which is no proof", extent(&found, &found.schedules));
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
fn query(check: &Check, registry: &Registry) -> Result<Query> {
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
    let refuse = |message: &str, hint: Option<&String>| {
        let refusal = Diagnostic::error("invalid_policy", message).at_path("bounds");
        hint.into_iter().fold(refusal, Diagnostic::with_hint)
    };
    let query: Query = (Source::new("bounds", json!(bounds).to_string()).json())
        .map_err(|problem| refuse(&problem.message, problem.hint.as_ref()))?;
    let flags = registry.kinds().flat_map(|kind| kind.flags).filter(|it| it.scope == Scope::Search);
    let own = Vec::from_iter(flags.map(|flag| flag.name.replace('-', "_")));
    if let Some(key) = query.bounds.keys().find(|key| !own.contains(key)) {
        let hint = suggest(key, Query::KEYS.into_iter().chain(own.iter().map(String::as_str)));
        return Err(refuse(&format!("unknown key `{key}`"), Some(&hint)).into());
    }
    Ok(query)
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
