//! The distinct states after one step, and what is known of the ways to each.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crewlab_model::Stepwise;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use smallvec::SmallVec;

use super::trail::Trails;
use crate::Count;

/// One distinct state.
pub(super) struct Node<M: Stepwise> {
    /// The very state that the first trail leads to, work and all.
    pub(super) state: M::State,
    pub(super) ways: Ways<M::Fault>,
}

/// The schedules that reach one state.
pub(super) struct Ways<F> {
    /// The fewest faults that do.
    pub(super) least: usize,
    /// Some of the schedules of `least` faults, in order; at least one.
    pub(super) trails: Trails<F>,
    /// One for each number of faults from `least` up; or one for all, if their number has no bound.
    pub(super) tallies: SmallVec<[Tally; 2]>,
}

#[derive(Clone, Default)]
pub(super) struct Tally {
    pub(super) schedules: Count,
    /// The greatest work among them.
    pub(super) work: u64,
}

/// A layer being built, cut into buckets so that threads rarely wait for each other.
pub(super) struct Layer<M: Stepwise> {
    buckets: Vec<Mutex<Bucket<M>>>,
}

pub(super) struct Bucket<M: Stepwise> {
    places: HashTable<Place>,
    /// All the keys, end to end.
    keys: Vec<u8>,
    pub(super) nodes: Vec<Node<M>>,
}

/// Where a node and its key are in their bucket.
struct Place {
    hash: u64,
    node: usize,
    key_start: usize,
    key_end: usize,
}

impl<M: Stepwise> Layer<M> {
    /// What one state costs apart from its key and its heap, with room for vectors to double.
    pub(super) const NODE_BYTES: usize = 2 * (size_of::<Node<M>>() + size_of::<Place>());

    /// `buckets` is a power of two.
    pub(super) fn new(buckets: usize, nodes_expected: usize) -> Self {
        let each = nodes_expected / buckets;
        let bucket = |_| {
            let (places, nodes) = (HashTable::with_capacity(each), Vec::with_capacity(each));
            Mutex::new(Bucket { places, keys: Vec::new(), nodes })
        };
        Self { buckets: (0..buckets).map(bucket).collect() }
    }

    /// Locks the bucket of `key`, and gives the index of its node there. If the key is new, that is
    /// one past the end, and the caller must push the node.
    #[inline]
    pub(super) fn find(&self, key: &[u8]) -> (MutexGuard<'_, Bucket<M>>, usize) {
        let hash = FixedState::default().hash_one(key);
        // The table reads the lowest and the highest bits; these are from between them.
        let bucket = &self.buckets[(hash >> 40) as usize & (self.buckets.len() - 1)];
        let mut guard = bucket.lock().unwrap_or_else(PoisonError::into_inner);
        let Bucket { places, keys, nodes } = &mut *guard;
        let is_key = |place: &Place| keys[place.key_start..place.key_end] == *key;
        let node = match places.entry(hash, is_key, |place| place.hash) {
            Entry::Occupied(place) => place.get().node,
            Entry::Vacant(place) => {
                let (node, key_start) = (nodes.len(), keys.len());
                keys.extend_from_slice(key);
                place.insert(Place { hash, node, key_start, key_end: keys.len() });
                node
            }
        };
        (guard, node)
    }

    /// The nodes, without the keys, which a finished layer no longer needs.
    pub(super) fn into_nodes(self) -> Vec<Vec<Node<M>>> {
        let nodes = |bucket: Mutex<Bucket<M>>| {
            bucket.into_inner().unwrap_or_else(PoisonError::into_inner).nodes
        };
        self.buckets.into_iter().map(nodes).collect()
    }
}
