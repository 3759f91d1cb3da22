//! Edges that stop movement.

use std::hash::Hasher;

use crewlab_experiment::{Edge, Tick};

use crate::Layout;
use crate::bits::Bits;

/// The edges that events have closed, and those that faults block.
#[derive(Debug)]
pub struct Barriers {
    /// One bit for each of the layout's edges.
    closed: Bits,
    closed_count: u64,
    /// Each with the last tick in which it obstructs, sorted.
    blocked: Vec<(Edge, Tick)>,
}

crate::clone_in_place!(Barriers { closed, closed_count, blocked });

impl Barriers {
    pub(crate) fn new(layout: &Layout) -> Self {
        Self { closed: Bits::new(layout.edges.len()), closed_count: 0, blocked: Vec::new() }
    }

    /// How many edges events have closed. Looking and moving cost this much more.
    #[inline]
    pub fn closed_count(&self) -> u64 {
        self.closed_count
    }

    /// The edges that events have closed, sorted.
    pub fn closed<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = Edge> + 'a {
        layout
            .edges
            .iter()
            .enumerate()
            .filter(|&(at, _)| self.closed.get(at))
            .map(|(_, &edge)| edge)
    }

    /// The edges that faults block, sorted, each with the last tick in which it obstructs.
    pub fn blocked(&self) -> &[(Edge, Tick)] {
        &self.blocked
    }

    /// Closes or opens an edge. One that no event of the experiment names stays open.
    pub fn set_closed(&mut self, layout: &Layout, edge: Edge, closed: bool) {
        if let Ok(at) = layout.edges.binary_search(&edge) {
            self.closed_count =
                self.closed_count + u64::from(closed) - u64::from(self.closed.get(at));
            self.closed.set(at, closed);
        }
    }

    /// Blocks an edge at least until `last` has ended.
    pub fn block(&mut self, edge: Edge, last: Tick) {
        match self.blocked.binary_search_by_key(&edge, |&(edge, _)| edge) {
            Ok(at) => self.blocked[at].1 = last.max(self.blocked[at].1),
            Err(at) => self.blocked.insert(at, (edge, last)),
        }
    }

    /// Lifts the blocks that end with `tick`.
    #[inline]
    pub fn lift(&mut self, tick: Tick) {
        self.blocked.retain(|&(_, last)| last > tick);
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.closed_count == 0 && self.blocked.is_empty()
    }

    pub(crate) fn obstructs(&self, layout: &Layout, edge: Edge) -> bool {
        layout.edges.binary_search(&edge).is_ok_and(|at| self.closed.get(at))
            || self.blocked.binary_search_by_key(&edge, |&(edge, _)| edge).is_ok()
    }

    /// Closed edges follow from the tick.
    #[inline]
    pub(crate) fn write_key(&self, tick: Tick, key: &mut impl Hasher) {
        key.write_usize(self.blocked.len());
        for &(Edge { a, b }, last) in &self.blocked {
            [a.x, a.y, b.x, b.y].into_iter().for_each(|part| key.write_u32(part.into()));
            key.write_u32(last.saturating_sub(tick));
        }
    }
}
