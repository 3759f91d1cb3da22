//! The faults that led to a state, shared between all its descendants.

use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::SmallVec;

/// How many of the shortest trails to a state are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    One,
    /// One for each of this many causes.
    Causes(usize),
    Every,
}

/// A list of faults that grows at its end without being copied.
pub(super) struct Trail<F>(Option<Arc<Link<F>>>);

struct Link<F> {
    fault: F,
    earlier: Trail<F>,
    /// The sum of the hashes of the causes so far. A collision can only hide a second counterexample.
    causes: u64,
}

pub(super) type Trails<F> = SmallVec<[Trail<F>; 1]>;

impl<F: Clone + Ord> Trail<F> {
    pub(super) const EMPTY: Self = Self(None);

    pub(super) fn then(&self, fault: F, cause_hash: u64) -> Self {
        let causes = self.causes().wrapping_add(cause_hash);
        Self(Some(Arc::new(Link { fault, earlier: self.clone(), causes })))
    }

    pub(super) fn len(&self) -> usize {
        self.latest_first().count()
    }

    pub(super) fn faults(&self) -> Vec<F> {
        let mut faults: Vec<F> = self.latest_first().cloned().collect();
        faults.reverse();
        faults
    }

    /// A total order on trails of one length. The least is kept, whichever thread came first.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        self.latest_first().cmp(other.latest_first())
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
    /// Adds `trail` to the sorted `kept`, so that the result does not depend on the order of adding.
    pub(super) fn add<F: Clone + Ord>(self, kept: &mut Trails<F>, trail: Trail<F>) {
        let place = kept.partition_point(|other| other.order(&trail).is_le());
        match self {
            Self::One if place == 0 => kept[0] = trail,
            Self::One => {}
            Self::Every => kept.insert(place, trail),
            Self::Causes(most) => {
                match kept.iter().position(|other| other.causes() == trail.causes()) {
                    Some(rival) if rival < place => return,
                    Some(rival) => drop(kept.remove(rival)),
                    None => {}
                }
                kept.insert(place, trail);
                kept.truncate(most);
            }
        }
    }
}
