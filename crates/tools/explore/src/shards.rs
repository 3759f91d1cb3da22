//! Joins the results of the shards of one search.

use itertools::Itertools;

use crate::causes::is_within;
use crate::{Counterexample, Error, Exploration, Space};

impl<F> Exploration<F> {
    /// The result for the whole space, from those of all its shards, given in any order.
    ///
    /// Counts of schedules are those of one whole search that went as deep. `states` is larger,
    /// since shards cannot merge states with each other.
    ///
    /// # Errors
    /// If a shard is missing or repeated, or the shards are of different searches.
    pub fn merge(shards: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        let mut shards: Vec<Self> = shards.into_iter().collect();
        shards.sort_by_key(|part| part.space.shard);
        check_complete(&shards)?;
        let mut shards = shards.into_iter();
        let mut whole = shards.next().ok_or_else(|| refusal("there are no shards"))?;
        (whole.space.shard, whole.recorded) = (None, None);
        for part in shards {
            whole.absorb(part)?;
        }
        let mut whole = whole.conclude();
        for found in std::mem::take(&mut whole.counterexamples) {
            if !whole.counterexamples.iter().any(|kept| explains(kept, &found)) {
                whole.counterexamples.push(found);
            }
        }
        Ok(whole)
    }

    fn absorb(&mut self, part: Self) -> Result<(), Error> {
        let ids = |of: &Self| of.verdicts.iter().map(|tally| tally.id.clone()).collect_vec();
        if (self.method, ids(self), &self.space)
            != (part.method, ids(&part), &Space { shard: None, ..part.space })
        {
            return Err(refusal("the shards differ in their method, bounds or verdicts"));
        }
        let sum = |one: Option<u64>, other: Option<u64>| Some(one?.saturating_add(other?));
        self.covered = self.covered.min(part.covered);
        self.stopped = self.stopped.max(part.stopped);
        self.self_contained &= part.self_contained;
        self.states = sum(self.states, part.states);
        self.runs = sum(self.runs, part.runs);
        self.schedules += &part.schedules;
        self.failing += &part.failing;
        for (mine, theirs) in self.verdicts.iter_mut().zip(&part.verdicts) {
            mine.passing += &theirs.passing;
            mine.failing += &theirs.failing;
            mine.unknown += &theirs.unknown;
            mine.sometimes |= theirs.sometimes;
        }
        self.counterexamples.extend(part.counterexamples);
        part.unsettled.into_iter().for_each(|open| open.join(&mut self.unsettled));
        self.unused.retain(|unused| part.unused.contains(unused));
        Ok(())
    }
}

/// Refuses sorted `shards` unless they are numbered 1 to n of n.
fn check_complete<F>(shards: &[Exploration<F>]) -> Result<(), Error> {
    let parts: Option<Vec<_>> = shards.iter().map(|part| part.space.shard).collect();
    let parts = parts.ok_or_else(|| refusal("one result is of a whole search, not of a shard"))?;
    let Some(of) = parts.first().map(|part| part.of()) else { return Ok(()) };
    if parts.iter().any(|part| part.of() != of) {
        return Err(refusal("the space was cut into different numbers of shards"));
    }
    if let Some(twice) = parts.iter().duplicates_by(|part| part.number()).next() {
        return Err(refusal(&format!("shard {twice} is given twice")));
    }
    let is_missing =
        |number: &u32| parts.get(*number as usize - 1).is_none_or(|part| part.number() != *number);
    match (1..=of).find(is_missing) {
        Some(number) => Err(refusal(&format!("shard {number}/{of} is missing"))),
        None => Ok(()),
    }
}

fn explains<F>(kept: &Counterexample<F>, found: &Counterexample<F>) -> bool {
    (&kept.verdict, &kept.effect) == (&found.verdict, &found.effect)
        && is_within(&kept.cause, &found.cause)
}

fn refusal(reason: &str) -> Error {
    Error::Shards(reason.into())
}
