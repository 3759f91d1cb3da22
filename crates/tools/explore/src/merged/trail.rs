//! The faults that led to a state, shared between all its descendants.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

/// The most causes that one state remembers having been reached by.
const CAUSES_MAX: usize = 64;

/// Which of the shortest trails to a state are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Nothing,
    One,
    /// One for each cause.
    Causes,
    Every,
}

/// A list of faults that grows at its end without being copied.
pub(super) struct Trail<F>(Option<Arc<Link<F>>>);

struct Link<F> {
    fault: F,
    earlier: Trail<F>,
    /// The sum of the hashes of the causes so far. A collision can only hide a second counterexample.
    causes: u64,
    /// How many entries there are so far, and how many of those are faults.
    len: u32,
    faults: u32,
}

impl<F: Clone + Ord> Trail<F> {
    pub(super) const EMPTY: Self = Self(None);

    /// A free choice has no cause.
    pub(super) fn then(&self, fault: F, cause_hash: Option<u64>) -> Self {
        let (causes, (faults, len)) =
            (self.causes().wrapping_add(cause_hash.unwrap_or(0)), self.size());
        let (faults, len) = (faults + u32::from(cause_hash.is_some()), len + 1);
        Self(Some(Arc::new(Link { fault, earlier: self.clone(), causes, len, faults })))
    }

    fn size(&self) -> (u32, u32) {
        self.0.as_ref().map_or((0, 0), |link| (link.faults, link.len))
    }

    pub(super) fn faults(&self) -> Vec<F> {
        let mut faults: Vec<F> = self.latest_first().cloned().collect();
        faults.reverse();
        faults
    }

    /// A total order. The least is kept, whichever thread came first.
    pub(super) fn shortest_first(&self, other: &Self) -> Ordering {
        self.size().cmp(&other.size()).then_with(|| self.latest_first().cmp(other.latest_first()))
    }

    fn causes(&self) -> u64 {
        self.0.as_ref().map_or(0, |link| link.causes)
    }

    fn latest_first(&self) -> impl Iterator<Item = &F> {
        std::iter::successors(self.0.as_deref(), |link| link.earlier.0.as_deref())
            .map(|link| &link.fault)
    }
}

impl<F> Clone for Trail<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<F> Drop for Link<F> {
    /// A loop, since the derived recursion would overflow the stack on a very long trail.
    fn drop(&mut self) {
        let mut earlier = self.earlier.0.take();
        while let Some(mut link) = earlier.and_then(Arc::into_inner) {
            earlier = link.earlier.0.take();
        }
    }
}

impl Keep {
    /// Joins two sorted lists, so that the result does not depend on which came first.
    pub(super) fn merge<F: Clone + Ord>(
        self,
        one: Box<[Trail<F>]>,
        other: Box<[Trail<F>]>,
    ) -> Box<[Trail<F>]> {
        let both = one.into_iter().merge_by(other, |one, other| one.shortest_first(other).is_le());
        match self {
            Self::Nothing => Box::default(),
            Self::One => both.take(1).collect(),
            Self::Causes => both.unique_by(Trail::causes).take(CAUSES_MAX).collect(),
            Self::Every => both.collect(),
        }
    }

    /// What one state's trails and large counts are taken to weigh.
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Nothing => 64,
            Self::One | Self::Every => 192,
            Self::Causes => 1024,
        }
    }
}
