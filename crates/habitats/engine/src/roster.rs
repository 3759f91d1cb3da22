//! What a schedule has changed about who acts, and in which order.

use std::hash::Hasher;

use crewlab_experiment::Tick;

#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// The cells that have no turn, sorted, each with the last tick that it misses.
    resting: Vec<(u16, Tick)>,
    /// The cells that act last in the coming tick, in that order. A cell's last entry counts.
    yielding: Vec<u16>,
}

crewlab_world::clone_in_place!(Roster { resting, yielding });

impl Roster {
    /// The last tick that a cell misses when it has stopped.
    pub(crate) const FOR_GOOD: Tick = Tick::MAX;

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.resting.is_empty() && self.yielding.is_empty()
    }

    pub(crate) fn is_resting(&self, cell: u16) -> bool {
        self.resting.binary_search_by_key(&cell, |&(cell, _)| cell).is_ok()
    }

    pub(crate) fn rest(&mut self, cell: u16, last: Tick) {
        match self.resting.binary_search_by_key(&cell, |&(cell, _)| cell) {
            Ok(at) => self.resting[at].1 = last.max(self.resting[at].1),
            Err(at) => self.resting.insert(at, (cell, last)),
        }
    }

    pub(crate) fn give_way(&mut self, cell: u16) {
        self.yielding.push(cell);
    }

    /// Makes `order`, which lists every cell once, the order of this tick's turns.
    #[cold]
    pub(crate) fn amend(&self, order: &mut Vec<u16>) {
        if !self.yielding.is_empty() {
            let mut places = vec![0; order.len()];
            (1..).zip(&self.yielding).for_each(|(place, &cell)| places[usize::from(cell)] = place);
            order.sort_by_key::<usize, _>(|&cell| places[usize::from(cell)]);
        }
        order.retain(|&cell| !self.is_resting(cell));
    }

    #[inline(always)]
    pub(crate) fn end_tick(&mut self, tick: Tick) {
        if !self.is_empty() {
            self.yielding.clear();
            self.resting.retain(|&(_, last)| last > tick);
        }
    }

    #[inline]
    pub(crate) fn write_key(&self, tick: Tick, key: &mut impl Hasher) {
        key.write_usize(self.resting.len());
        for &(cell, last) in &self.resting {
            key.write_u32(cell.into());
            key.write_u32(if last == Self::FOR_GOOD { 0 } else { last - tick });
        }
    }
}
