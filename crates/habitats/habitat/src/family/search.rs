//! A user's query as the bounds of a habitat.

use crewlab_experiment::{Fault, FaultKind, Named, Names};
use crewlab_explore::{Conclusion, MaxFaults, SingleFault, Tolerance};
use crewlab_family::{Error, Exploration, FaultMap, Limits, Query, Result, explored};
use crewlab_source::Diagnostic;
use crewlab_view::MappedFault;
use serde_json::json;

use super::faults::extension;
use crate::explore::EXTEND_TO;
use crate::{Bounded, Bounds, Habitat};

/// How many activations are spent on the tolerance of each kind: unasked, and with `--tolerance`.
const TOLERANCE_ACTIVATIONS: u64 = 1_000_000;
const TOLERANCE_ACTIVATIONS_ASKED: u64 = 100_000_000;

pub(super) fn explore(
    habitat: &Habitat,
    states_seed: bool,
    query: &Query,
    limits: &Limits,
) -> Result<Exploration> {
    let mut bounds = bounds(habitat, query)?;
    if query.bound("forever")? {
        return forever(habitat, &bounds, query, limits);
    }
    if bounds.any_order && query.sampling().is_some() {
        return Err(Error::usage(
            "a sample keeps to the order of the seed",
            "leave out --any-order or --strategy",
        ));
    }
    bounds.any_order |= !states_seed && query.sampling().is_none();
    let bounded = habitat.within(&bounds)?;
    let explorer = query.apply(bounded.explorer(), limits);
    let found = match query.sampling() {
        Some(draws) => explorer.sample(draws).map(|found| bounded.annotate(found)),
        None => bounded.search(&explorer),
    };
    let mut found = explored(found)?;
    let settled = found.result == Conclusion::Proved;
    if settled && bounds.max_faults == MaxFaults::Any {
        found.tolerance = bounds.kinds.iter().map(|kind| found.tolerance_of(kind.word())).collect();
    } else if settled || query.tolerance {
        found.tolerance = tolerance(habitat, &bounded, &found, query, limits)?;
    }
    Ok(found)
}

fn forever(
    habitat: &Habitat,
    bounds: &Bounds,
    query: &Query,
    limits: &Limits,
) -> Result<Exploration> {
    let others = [
        ("--all", query.all),
        ("--tolerance", query.tolerance),
        ("--shard", query.shard.is_some()),
        ("--strategy", query.sampling().is_some()),
    ];
    if let Some((flag, _)) = others.into_iter().find(|&(_, is_given)| is_given) {
        return Err(Error::usage(
            format!("{flag} does not apply with --forever"),
            format!("leave out {flag}"),
        ));
    }
    let limits = limits.clone().steps(query.budget.unwrap_or(u64::MAX));
    let mut found = explored(Ok(habitat.prove_forever(bounds, &query.verdicts, &limits)?))?;
    found.counterexamples.truncate(query.counterexamples.unwrap_or(usize::MAX).max(1));
    // With these, a schedule repeats its run wherever one is taken.
    for example in &mut found.counterexamples {
        if let Some(last) = example.details.remove(EXTEND_TO) {
            example.story.push(format!("the run goes on to tick {last}"));
            example.schedule.push(extension(last));
        }
    }
    for schedule in found.unsettled.iter_mut().filter_map(|open| open.schedule.as_mut()) {
        let last = schedule.last().and_then(|entry| entry["tick"].as_u64());
        let beyond = last.filter(|&last| last >= habitat.experiment().ticks.into());
        schedule.extend(beyond.map(|last| extension(last + 1)));
    }
    Ok(found)
}

pub(super) fn fault_map(
    habitat: &Habitat,
    query: &Query,
    limits: &Limits,
) -> Result<Option<FaultMap>> {
    let bounded = habitat.within(&bounds(habitat, query)?)?;
    let explorer = bounded.explorer().verdicts(&query.verdicts).limits(limits.clone());
    let singles = explorer.single_faults().map_err(Error::of_search)?;
    let mapped = |SingleFault { fault, mut fails, unsettled, .. }: SingleFault<Fault>| {
        let target = match (fault, fault.link()) {
            (Fault::Block { edge, .. }, _) => (2, format!("edge {edge}")),
            (_, Some(link)) => (0, habitat.names().of(link)),
            (_, None) => (1, habitat.names().of(fault.cell()?)),
        };
        let (tick, sentence) = (fault.tick().into(), habitat.describe(&fault));
        fails.extend(unsettled.iter().map(|id| format!("{id} (unknown)")));
        Some(MappedFault { target, tick, sentence, fault: json!(fault), fails })
    };
    Ok(FaultMap::new(singles.into_iter().filter_map(mapped)))
}

/// The habitat as a model for shrinking, which may weaken a fault to any kind.
pub(super) fn unbounded(habitat: &Habitat) -> Result<Bounded> {
    Ok(habitat.within(&Bounds::new(FaultKind::ALL, MaxFaults::Any))?)
}

fn tolerance(
    habitat: &Habitat,
    bounded: &Bounded,
    found: &Exploration,
    query: &Query,
    limits: &Limits,
) -> Result<Vec<Tolerance>> {
    let activations =
        if query.tolerance { TOLERANCE_ACTIVATIONS_ASKED } else { TOLERANCE_ACTIVATIONS };
    let steps = activations / habitat.experiment().all_cells().count().max(10) as u64;
    let mut kinds = bounded.tolerance(&query.verdicts, &limits.clone().steps(steps))?;
    // What the crew survives of all the kinds together, it survives of each.
    let together = found.tolerance_of("").survives;
    kinds.iter_mut().for_each(|kind| kind.survives = kind.survives.max(together));
    Ok(kinds)
}

/// The faults that `explore` tries for `query`.
///
/// # Errors
/// When it names a kind, a link or a cell that the world does not have.
pub fn bounds(habitat: &Habitat, query: &Query) -> Result<Bounds> {
    let mut bounds = Bounds::default();
    let known = Vec::from_iter(FaultKind::ALL.iter().map(|&kind| (kind.word(), kind)));
    if let Some(kinds) = query.kinds_among(&known)? {
        // Hardly any crew survives a stop, so `all` takes a cell's turns away only if asked by name.
        let is_named = |kind: &FaultKind| {
            query.kinds.iter().any(|it| it.trim().eq_ignore_ascii_case(kind.word()))
        };
        bounds.kinds = kinds
            .into_iter()
            .filter(|kind| FaultKind::RUNNING.contains(kind) || is_named(kind))
            .collect();
    }
    bounds.any_order = query.bound("any-order")?;
    bounds.max_faults = query.max_faults.unwrap_or(bounds.max_faults);
    bounds.max_delay = query.max_delay_ticks()?.unwrap_or(bounds.max_delay);
    bounds.links = resolve(habitat.names(), &query.bound::<Vec<_>>("links")?)?;
    bounds.cells = resolve(habitat.names(), &query.bound::<Vec<_>>("cells")?)?;
    bounds.reliable_after = query.reliable_after;
    bounds.per_message = query.bound("per-message")?;
    Ok(bounds)
}

fn resolve<I: Named>(names: &Names, words: &[String]) -> Result<Vec<I>> {
    let one = |word: &String| {
        names.resolve(word.trim()).map_err(|hint| {
            let message = format!("there is no {} called `{word}`", I::KIND);
            Diagnostic::error("invalid_bounds", message).with_hint(hint).into()
        })
    };
    words.iter().map(one).collect()
}
