//! The order in which cells act.

use crewlab_experiment::{CellId, Tick, ValidExperiment};

/// A world whose whole run has no more activations than this keeps every tick's order, since a
/// search runs the same ticks many times over.
const TIMETABLE_ENTRIES_MAX: u64 = 1 << 14;

/// Up to this many cells, comparing every pair is faster than sorting.
const RANKED_MAX: usize = 16;

/// Cells act in ascending order of this key: SplitMix64 of the seed, the tick and the cell's id.
/// That function is one to one, so two cells never tie.
#[inline]
pub fn activation_key(seed: u64, tick: Tick, cell: CellId) -> u64 {
    let mixed =
        (seed ^ u64::from(tick) << 32 ^ u64::from(cell.0)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// Sorts cells by [`activation_key`] in linear time, reusing its buffers.
#[derive(Clone, Debug, Default)]
pub struct ActivationOrder {
    unsorted: Vec<(u64, u16)>,
    sorted: Vec<(u64, u16)>,
    buckets: Vec<u16>,
    order: Vec<u16>,
}

impl ActivationOrder {
    /// Takes up to 65,535 distinct cells, each with a label, and gives the labels in acting order.
    #[inline]
    pub fn sort(
        &mut self,
        seed: u64,
        tick: Tick,
        cells: impl Iterator<Item = (CellId, u16)>,
    ) -> &[u16] {
        self.unsorted.clear();
        self.unsorted.extend(cells.map(|(id, label)| (activation_key(seed, tick, id), label)));
        self.order.resize(self.unsorted.len(), 0);
        if self.unsorted.len() <= RANKED_MAX {
            self.rank()
        } else {
            self.scatter()
        }
        &self.order
    }

    /// Has no branch that depends on a key, which the processor could not predict.
    fn rank(&mut self) {
        for &(key, label) in &self.unsorted {
            self.order[self.unsorted.iter().filter(|&&(other, _)| other < key).count()] = label;
        }
    }

    /// Keys are uniform, so their top bits put nearly every cell in its place.
    fn scatter(&mut self) {
        let bits = self.unsorted.len().ilog2() + 2;
        let bucket = |key: u64| (key >> (64 - bits)) as usize;
        self.buckets.clear();
        self.buckets.resize(1 << bits, 0);
        self.unsorted.iter().for_each(|&(key, _)| self.buckets[bucket(key)] += 1);
        let mut start = 0;
        self.buckets.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        self.sorted.resize(self.unsorted.len(), (0, 0));
        for &entry in &self.unsorted {
            let next = &mut self.buckets[bucket(entry.0)];
            self.sorted[usize::from(*next)] = entry;
            *next += 1;
        }
        for end in 1..self.sorted.len() {
            let mut at = end;
            while at > 0 && self.sorted[at - 1].0 > self.sorted[at].0 {
                self.sorted.swap(at - 1, at);
                at -= 1;
            }
        }
        self.order.iter_mut().zip(&self.sorted).for_each(|(slot, &(_, label))| *slot = label);
    }
}

/// Each tick's order of every cell that can ever live; empty for a world too large to keep it.
#[derive(Debug)]
pub(crate) struct Timetable {
    cells: usize,
    orders: Vec<u16>,
}

impl Timetable {
    pub(crate) fn new(experiment: &ValidExperiment) -> Self {
        let cells = experiment.program_indices().len();
        let mut orders = Vec::new();
        if cells as u64 * u64::from(experiment.ticks) <= TIMETABLE_ENTRIES_MAX {
            let ids: Vec<(CellId, u16)> =
                experiment.all_cells().map(|cell| cell.id).zip(0..).collect();
            let mut order = ActivationOrder::default();
            for tick in 1..=experiment.ticks {
                orders.extend_from_slice(order.sort(experiment.seed, tick, ids.iter().copied()));
            }
        }
        Self { cells, orders }
    }

    #[inline]
    pub(crate) fn get(&self, tick: Tick) -> Option<&[u16]> {
        let end = (tick as usize).checked_mul(self.cells)?;
        self.orders.get(end - self.cells..end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_of_crew_is_in_order_of_key() {
        let mut order = ActivationOrder::default();
        for count in (1..40).chain([1000, u16::MAX, 3]) {
            let mut expected: Vec<u16> = (0..count).collect();
            expected.sort_by_cached_key(|&id| activation_key(7, count.into(), CellId(id)));
            assert_eq!(
                order.sort(7, count.into(), (0..count).map(|id| (CellId(id), id))),
                expected
            );
        }
    }
}
