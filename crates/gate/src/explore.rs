//! The check that explores a model, and the verdicts that come of an exploration.

use crewlab_evidence::{Check, Claim, Kind};
use crewlab_explore::{Conclusion, Count, Method, VerdictTally};
use crewlab_family::gate::sha256;
use crewlab_family::{Exploration, Query, Registry, Result, Scope, Subject};
use crewlab_model::{Outcome, Verdict};
use crewlab_source::{Diagnostic, Source, suggest};
use serde_json::{Value, json};

use crate::checker::Checker;

pub(super) fn explore(
    checker: &Checker,
    subject: &dyn Subject,
    claim: &mut Claim,
) -> Result<Vec<Verdict>> {
    let query = query(&checker.check, &checker.registry)?;
    let found = subject.explore(&query, &checker.limits)?;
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
        for tally in found.verdicts.iter().filter(|tally| has_held(&found, tally)) {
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

/// Whether the schedules that were run would prove the verdict, if they were all that there are.
pub(super) fn has_held(found: &Exploration, tally: &VerdictTally) -> bool {
    let is_open = found.unsettled.iter().any(|one| one.verdict.iter().all(|id| *id == tally.id));
    !tally.passing.is_zero() && tally.failing.is_zero() && !tally.is_unsettled() && !is_open
}

/// Whether it ran all that it set out to.
fn is_finished(found: &Exploration) -> bool {
    let is_sample = matches!(found.method, Method::Random | Method::Guided);
    found.stopped.is_none() && (found.is_covered() || is_sample && found.space.shard.is_none())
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

/// So many `schedules`; or, where runs have no end and are not counted, the states.
fn extent(found: &Exploration, schedules: &Count) -> String {
    match found.states.filter(|_| found.method == Method::Reached) {
        Some(states) => format!("every run, in {:#} states", Count::from(states)),
        None => format!("{schedules:#} schedules"),
    }
}

pub(super) fn verdicts_of(found: &Exploration) -> Vec<Verdict> {
    let verdict = |VerdictTally { id, result, passing, .. }: &VerdictTally| {
        let breaks = |shrunk_for_it: bool| {
            let mut known = found.counterexamples.iter().filter(|one| one.fails.contains(id));
            known.find(|one| (one.verdict == *id) == shrunk_for_it)
        };
        let story = match (result, breaks(true), breaks(false)) {
            (Outcome::Pass, ..) => format!("holds in {}", extent(found, passing)),
            (Outcome::Unknown, ..) if passing.is_zero() => "is not proved".to_owned(),
            (Outcome::Unknown, ..) => format!("is not proved; it held in {passing:#} schedules"),
            (_, Some(one), _) if one.schedule.is_empty() => one.explanation.clone(),
            (_, Some(one), _) => format!("{}, under {}", one.explanation, json!(one.schedule)),
            (_, None, Some(one)) => format!("fails under {}", json!(one.schedule)),
            (_, None, None) => "fails under some schedule".to_owned(),
        };
        Verdict::new(id, *result, story)
    };
    found.verdicts.iter().map(verdict).collect()
}
