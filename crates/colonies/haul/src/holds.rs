//! Who has spoken for how much.

use std::collections::BTreeMap;

use crate::{AgreementId, Id, Tick};

/// A claim on a quantity of a stack and on room in a cell, never on the whole of either.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Hold<P, S, C> {
    /// The agreement that it serves.
    pub agreement: AgreementId,
    /// Whose it is.
    pub pawn: P,
    /// The stack.
    pub stack: S,
    /// Units of the stack that are held.
    pub supply: u32,
    /// The cell.
    pub cell: C,
    /// Room in the cell that is held.
    pub room: u32,
    /// The first tick at which it no longer holds.
    pub expires: Tick,
}

/// What one stack and one cell have to offer, for a planner or for a pawn's view.
///
/// What can be seen is kept apart from what one trip may move, so that a pawn who sees 75 steel is
/// not led to think that it is asked to carry 75.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Prospect {
    /// Units that lie in the stack.
    pub supply_observed: u32,
    /// Those that no other pawn holds.
    pub supply_free: u32,
    /// Room in the cell.
    pub room_observed: u32,
    /// Room that no other pawn holds.
    pub room_free: u32,
    /// The most that one trip could move; 0 if there is no job here.
    pub trip_quantity_max: u32,
}

/// The sum of all holds on each stack, or on each cell. Sums of zero are not kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Totals<K>(BTreeMap<K, u64>);

impl<K: Id> Totals<K> {
    pub(crate) fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// What is left of `present` after every hold but `own`.
    pub(crate) fn free(&self, key: &K, present: u32, own: u32) -> u32 {
        let others = self.0.get(key).map_or(0, |total| total - u64::from(own));
        present.saturating_sub(u32::try_from(others).unwrap_or(u32::MAX))
    }

    /// Changes one hold on `key` from `before` to `after`.
    pub(crate) fn change(&mut self, key: &K, before: u32, after: u32) {
        let total = self.0.get(key).unwrap_or(&0) + u64::from(after) - u64::from(before);
        if total == 0 {
            self.0.remove(key);
        } else {
            self.0.insert(key.clone(), total);
        }
    }
}
