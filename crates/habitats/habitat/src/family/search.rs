//! A user's query as the bounds of a habitat.

use crewlab_experiment::{Fault, FaultKind, Named, Names};
use crewlab_explore::{Conclusion, MaxFaults, SingleFault, Tolerance};
use crewlab_family::{Error, Exploration, FaultMap, Limits, Query, Result, explored};
use crewlab_source::Diagnostic;
use crewlab_view::MappedFault;
use serde_json::json;

use crate::{Bounded, Bounds, Habitat};

/// How many activations are spent on the tolerance of each kind: unasked, and with `--tolerance`.
const TOLERANCE_ACTIVATIONS: u64 = 1_000_000;
const TOLERANCE_ACTIVATIONS_ASKED: u64 = 100_000_000;

pub(super) fn explore(habitat: &Habitat, query: &Query, limits: &Limits) -> Result<Exploration> {
    let bounds = bounds(habitat, query)?;
    let bounded = habitat.within(&bounds)?;
    let explorer = query.apply(bounded.explorer(), limits);
    let found = match query.sampling() {
        Some(draws) => explorer.sample(draws),
        None => explorer.merge_states(),
    };
    let mut found = explored(found.map(|found| bounded.annotate(found)))?;
    let settled = found.result == Conclusion::Proved;
    if settled && bounds.max_faults == MaxFaults::Any {
        found.tolerance = bounds.kinds.iter().map(|kind| found.tolerance_of(kind.word())).collect();
    } else if settled || query.tolerance {
        found.tolerance = tolerance(habitat, &bounded, &found, query, limits)?;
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
            (Fault::Crash { cell, .. }, _) => (1, habitat.names().of(cell)),
            (Fault::Block { edge, .. }, _) => (2, format!("edge {edge}")),
            (_, link) => (0, habitat.names().of(link?)),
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
    let kinds = query
        .kinds_among(&Vec::from_iter(FaultKind::ALL.iter().map(|&kind| (kind.word(), kind))))?;
    bounds.kinds = kinds.unwrap_or(bounds.kinds);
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
