//! One value over time, stored only where it changes.

use std::hash::Hash;

use indexmap::IndexSet;
use serde::Serialize;

/// A track that is still being sampled. Its JSON is that of the [`Track`] so far.
#[derive(Debug, Serialize)]
pub struct Sampler<T> {
    values: IndexSet<T>,
    changes: Vec<u64>,
}

impl<T> Default for Sampler<T> {
    fn default() -> Self {
        Self { values: IndexSet::default(), changes: Vec::new() }
    }
}

impl<T: Eq + Hash> Sampler<T> {
    /// Ticks must come in order.
    pub fn sample(&mut self, tick: u64, value: T) {
        if self.changes.last().is_none_or(|&latest| self.values[latest as usize] != value) {
            self.changes.extend([tick, self.values.insert_full(value).0 as u64]);
        }
    }

    /// The track, with each distinct value put into the form that the page shows.
    pub fn show<U>(self, show: impl FnMut(T) -> U) -> Track<U> {
        Track { values: self.values.into_iter().map(show).collect(), changes: self.changes }
    }

    /// The track, with the values as they were sampled.
    pub fn finish(self) -> Track<T> {
        self.show(|value| value)
    }
}

/// One value over time. It has no value before its first change, as a cell has none before its birth.
#[derive(Debug, Serialize)]
pub struct Track<T> {
    values: Vec<T>,
    /// Pairs of a tick and an index into `values`.
    changes: Vec<u64>,
}

impl<T: PartialEq> Track<T> {
    fn pairs(&self) -> &[[u64; 2]] {
        self.changes.as_chunks().0
    }

    /// The value at `tick`.
    pub fn at(&self, tick: u64) -> Option<&T> {
        let latest = self.pairs().partition_point(|&[from, _]| from <= tick).checked_sub(1)?;
        Some(&self.values[self.pairs()[latest][1] as usize])
    }

    /// The first tick at which `other` has another value.
    pub fn parts_from(&self, other: &Self) -> Option<u64> {
        let ticks = itertools::merge(self.pairs(), other.pairs()).map(|&[tick, _]| tick);
        ticks.into_iter().find(|&tick| self.at(tick) != other.at(tick))
    }
}

#[cfg(test)]
mod tests {
    use super::{Sampler, Track};

    fn track(first: u64, values: &str) -> Track<char> {
        let mut sampler = Sampler::default();
        (first..).zip(values.chars()).for_each(|(tick, value)| sampler.sample(tick, value));
        sampler.finish()
    }

    #[test]
    fn only_changes_are_stored() {
        let track = track(3, "aabba");
        assert_eq!(track.changes, [3, 0, 5, 1, 7, 0]);
        assert_eq!(
            [2, 3, 6, 9].map(|tick| track.at(tick)),
            [None, Some(&'a'), Some(&'b'), Some(&'a')]
        );
    }

    #[test]
    fn tracks_part_where_either_changes_alone() {
        assert_eq!(track(0, "aabb").parts_from(&track(0, "aabb")), None);
        assert_eq!(track(0, "aabb").parts_from(&track(0, "aaab")), Some(2));
        assert_eq!(track(2, "ab").parts_from(&track(1, "aab")), Some(1));
    }
}
