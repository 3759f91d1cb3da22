//! The order in which cells act.

use std::hint::black_box;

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
///
/// Keys are random, so a processor would mispredict half the branches of an ordinary sort. This
/// one has almost none that depend on a key.
#[derive(Clone, Debug, Default)]
pub struct ActivationOrder {
    unsorted: Vec<Entry>,
    sorted: Vec<Entry>,
    buckets: Vec<u16>,
    order: Vec<u16>,
    ranked: [u16; RANKED_MAX],
}

/// The top half of a cell's key, then its id, then its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u64);

impl Entry {
    #[inline(always)]
    fn new(key: u64, id: CellId, position: u16) -> Self {
        Self(key >> 32 << 32 | u64::from(id.0) << 16 | u64::from(position))
    }

    fn half_key(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn id(self) -> CellId {
        CellId((self.0 >> 16) as u16)
    }

    fn position(self) -> u16 {
        self.0 as u16
    }
}

impl ActivationOrder {
    /// Takes up to 65,535 distinct cells, and gives their positions in acting order.
    #[inline]
    pub fn sort(
        &mut self,
        seed: u64,
        tick: Tick,
        cells: impl ExactSizeIterator<Item = CellId> + Clone,
    ) -> &[u16] {
        let count = cells.len();
        let key = move |id| {
            // Left to itself the compiler vectorises the keys, with slow imitations of their products.
            black_box(());
            activation_key(seed, tick, id)
        };
        if count <= RANKED_MAX && self.rank(cells.clone().map(key)) {
            return &self.ranked[..count];
        }
        self.unsorted.clear();
        self.unsorted.extend(cells.enumerate().map(|(at, id)| Entry::new(key(id), id, at as u16)));
        self.scatter();
        self.finish(seed, tick);
        &self.order
    }

    /// Counts the keys below each by their top 16 bits, in a form that compiles to vector
    /// instructions. Gives up if two of those are equal.
    #[inline(always)]
    fn rank(&mut self, keys: impl ExactSizeIterator<Item = u64>) -> bool {
        let (count, mut tops, mut ranks) = (keys.len(), [i16::MIN; RANKED_MAX], [0; RANKED_MAX]);
        tops.iter_mut().zip(keys).for_each(|(top, key)| *top = (key >> 48) as i16 ^ i16::MIN);
        for &other in &tops[..count] {
            // The inner loop is the one to vectorise.
            black_box(());
            ranks.iter_mut().zip(tops).for_each(|(rank, top)| *rank += u16::from(top > other));
        }
        for (at, &rank) in (0..).zip(&ranks[..count]) {
            self.ranked[usize::from(rank) % RANKED_MAX] = at;
        }
        2 * usize::from(ranks.into_iter().sum::<u16>()) + count == count * count
    }

    /// Keys are uniform, so their top bits put nearly every cell in its place.
    fn scatter(&mut self) {
        let bits = self.unsorted.len().ilog2() + 1;
        let bucket = |entry: Entry| (entry.0 >> (64 - bits)) as usize;
        self.buckets.clear();
        self.buckets.resize(1 << bits, 0);
        self.sorted.resize(self.unsorted.len(), Entry(0));
        let (buckets, sorted) = (&mut self.buckets[..], &mut self.sorted[..]);
        self.unsorted.iter().for_each(|&entry| buckets[bucket(entry)] += 1);
        let mut start = 0;
        buckets.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        for &entry in &self.unsorted {
            let next = &mut buckets[bucket(entry)];
            sorted[usize::from(*next)] = entry;
            *next += 1;
        }
        // Two passes of a bubble sort, which needs no branch, order every bucket of up to three.
        let [first, second, ..] = *sorted else { return };
        let (mut lesser, mut greatest) = (first.min(second), first.max(second));
        for at in 2..sorted.len() {
            let passed = greatest.min(sorted[at]);
            greatest = greatest.max(sorted[at]);
            (sorted[at - 2], lesser) = (lesser.min(passed), lesser.max(passed));
        }
        let end = sorted.len();
        sorted[end - 2..].copy_from_slice(&[lesser, greatest]);
    }

    /// An insertion sort by whole keys, of entries that are almost in order.
    fn finish(&mut self, seed: u64, tick: Tick) {
        let (sorted, key) =
            (&mut self.sorted[..], |entry: Entry| activation_key(seed, tick, entry.id()));
        let is_after =
            |one: Entry, other: Entry| one.half_key() >= other.half_key() && key(one) > key(other);
        for end in 1..sorted.len() {
            let mut at = end;
            while at > 0 && is_after(sorted[at - 1], sorted[at]) {
                sorted.swap(at - 1, at);
                at -= 1;
            }
        }
        self.order.clear();
        self.order.extend(sorted.iter().map(|entry| entry.position()));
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
            let ids: Vec<CellId> = experiment.all_cells().map(|cell| cell.id).collect();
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
    fn keys_that_agree_in_their_top_half_are_ordered_by_the_rest() {
        let (mut order, mut ties) = (ActivationOrder::default(), 0);
        for tick in 1..=8 {
            let mut all: Vec<_> =
                (0..=u16::MAX).map(|id| (activation_key(7, tick, CellId(id)), id)).collect();
            all.sort_unstable();
            for pair in all.windows(2).filter(|pair| pair[0].0 >> 32 == pair[1].0 >> 32) {
                let ids = [pair[0].1, pair[1].1];
                assert_eq!(order.sort(7, tick, ids.iter().rev().map(|&id| CellId(id))), [1, 0]);
                ties += usize::from(ids[0] > ids[1]);
            }
        }
        assert!(ties > 0, "no tie would have been broken wrongly by id");
    }

    #[test]
    fn every_size_of_crew_is_in_order_of_key() {
        let mut order = ActivationOrder::default();
        for count in (1..40).chain([1000, u16::MAX, 3]) {
            let mut expected: Vec<u16> = (0..count).collect();
            expected.sort_by_cached_key(|&id| activation_key(7, count.into(), CellId(id)));
            assert_eq!(order.sort(7, count.into(), (0..count).map(CellId)), expected);
        }
    }
}
