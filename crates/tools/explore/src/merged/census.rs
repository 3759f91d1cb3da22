//! Counts the schedules of a whole from those of its parts.

use std::collections::BTreeMap;

use crewlab_model::Outcome;

use crate::explorer::Watched;
use crate::{Count, Exploration, MaxFaults};

/// How many schedules of one part end in each list of outcomes, by their number of faults. Where
/// that number has no bound, all count as having none.
#[derive(Default)]
pub(super) struct Census(BTreeMap<Vec<Outcome>, Vec<Count>>);

impl Census {
    /// Adds `counts` of schedules with `least` faults, with one more, and so on.
    pub(super) fn add<'a>(
        &mut self,
        outcomes: Vec<Outcome>,
        least: usize,
        counts: impl Iterator<Item = &'a Count>,
    ) {
        let totals = self.0.entry(outcomes).or_default();
        (least..).zip(counts).for_each(|(faults, count)| add_at(totals, faults, count));
    }

    pub(super) fn widened(self, widen: impl Fn(&[Outcome]) -> Vec<Outcome>) -> Self {
        Self(self.0.into_iter().map(|(outcomes, counts)| (widen(&outcomes), counts)).collect())
    }
}

/// Sets the counts of `found`. A schedule of the whole is one of each part, with at most `depth`
/// faults between them, and each verdict is the worst that any part gives it.
pub(super) fn count<F>(
    parts: &[Census],
    depth: MaxFaults,
    watched: &Watched,
    found: &mut Exploration<F>,
) {
    let all = count_where(parts, depth, |_| true);
    found.failing = &all - &count_where(parts, depth, |outcomes| !watched.any_fails(outcomes));
    for ((place, _), tally) in watched.0.iter().zip(&mut found.verdicts) {
        let outcome =
            |outcomes: &[Outcome]| outcomes.get(*place).copied().unwrap_or(Outcome::Unknown);
        let [passing, unbroken] = [Outcome::Pass, Outcome::Unknown]
            .map(|worst| count_where(parts, depth, |outcomes| outcome(outcomes) <= worst));
        (tally.failing, tally.unknown) = (&all - &unbroken, &unbroken - &passing);
        tally.passing = passing;
    }
    found.schedules = all;
}

/// Whether no schedule has as many as `depth` faults, so that none has more. An earlier pass cannot
/// tell, since parts apart and the whole may count orders differently.
pub(super) fn is_exhausted(parts: &[Census], depth: MaxFaults) -> bool {
    let within = |faults: u32| count_where(parts, faults.into(), |_| true);
    matches!(depth, MaxFaults::UpTo(most @ 1..) if within(most - 1) == within(most))
}

/// The schedules of the whole in which every part ends as `wanted`.
fn count_where(parts: &[Census], depth: MaxFaults, wanted: impl Fn(&[Outcome]) -> bool) -> Count {
    let mut so_far = vec![Count::from(1)];
    for part in parts {
        let mut next = Vec::new();
        for (_, counts) in part.0.iter().filter(|(outcomes, _)| wanted(outcomes)) {
            for (earlier, ways) in so_far.iter().enumerate() {
                for (faults, count) in
                    (earlier..).zip(counts).take_while(|&(faults, _)| depth.allows(faults))
                {
                    add_at(&mut next, faults, &(ways * count));
                }
            }
        }
        so_far = next;
    }
    let mut total = Count::default();
    so_far.iter().for_each(|count| total += count);
    total
}

fn add_at(totals: &mut Vec<Count>, at: usize, count: &Count) {
    totals.resize(totals.len().max(at + 1), Count::default());
    totals[at] += count;
}
