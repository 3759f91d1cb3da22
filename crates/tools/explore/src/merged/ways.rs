//! What is known of the schedules that reach one state.

use smallvec::{SmallVec, smallvec};

use super::trail::{Keep, Trail};
use crate::{Count, MaxFaults};

pub(super) struct Ways<F> {
    /// The fewest faults among them.
    pub(super) least: usize,
    /// One for each number of faults from `least` up; or one for all, if their number has no bound.
    pub(super) tallies: SmallVec<[Tally; 2]>,
    /// Some of those with `least` faults, in order, if the pass keeps any.
    pub(super) trails: Box<[Trail<F>]>,
}

#[derive(Clone, Default)]
pub(super) struct Tally {
    pub(super) schedules: Count,
    /// The greatest work among them.
    pub(super) work: u64,
}

impl<F: Clone + Ord> Ways<F> {
    /// The one way to the first state.
    pub(super) fn start(work: u64, keep: Keep) -> Self {
        let trails = if keep == Keep::Nothing { Box::default() } else { [Trail::EMPTY].into() };
        Self { least: 0, tallies: smallvec![Tally { schedules: 1.into(), work }], trails }
    }

    /// Those of these ways that have room within `depth` for the faults `struck`, followed by them.
    #[inline]
    pub(super) fn then(
        &self,
        struck: &[F],
        depth: MaxFaults,
        cause_hash: impl Fn(&F) -> u64,
    ) -> Self {
        let least = self.least + struck.len();
        let room = match depth {
            MaxFaults::UpTo(most) => most as usize - least + 1,
            MaxFaults::Any => 1,
        };
        let mut tallies = SmallVec::new();
        self.tallies.iter().take(room).for_each(|tally| tallies.push(tally.clone()));
        let extend = |trail: &Trail<F>| {
            (struck.iter()).fold(trail.clone(), |trail, fault| {
                trail.then(fault.clone(), Some(cause_hash(fault)))
            })
        };
        let trails = if self.trails.is_empty() {
            Box::default()
        } else {
            self.trails.iter().map(extend).collect()
        };
        Self { least, tallies, trails }
    }

    /// These ways, followed by a free `choice`.
    pub(super) fn choosing(&self, choice: &[F]) -> Self {
        let extend = |trail: &Trail<F>| {
            choice.iter().fold(trail.clone(), |trail, entry| trail.then(entry.clone(), None))
        };
        let trails = self.trails.iter().map(extend).collect();
        Self { least: self.least, tallies: self.tallies.clone(), trails }
    }

    /// Adds `work` to every way, and returns the greatest total.
    #[inline]
    pub(super) fn spend(&mut self, work: u64) -> u64 {
        self.tallies.iter_mut().fold(0, |greatest, tally| {
            tally.work = tally.work.saturating_add(work);
            greatest.max(tally.work)
        })
    }

    /// Adds other ways to the same state. The result does not depend on the order of adding.
    #[inline]
    pub(super) fn absorb(&mut self, mut other: Self, depth: MaxFaults, keep: Keep) {
        if other.least < self.least {
            std::mem::swap(self, &mut other);
        }
        let offset = if depth == MaxFaults::Any { 0 } else { other.least - self.least };
        while self.tallies.len() < offset + other.tallies.len() {
            self.tallies.push(Tally::default());
        }
        for (total, tally) in self.tallies[offset..].iter_mut().zip(&other.tallies) {
            total.schedules += &tally.schedules;
            total.work = total.work.max(tally.work);
        }
        if other.least == self.least && keep != Keep::Nothing {
            self.trails = keep.merge(std::mem::take(&mut self.trails), other.trails);
        }
    }
}
