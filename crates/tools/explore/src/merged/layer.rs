//! The distinct states after one step.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crewlab_model::Stepwise;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use prefetch_index::prefetch_index;

use super::ways::Ways;

/// One distinct state.
pub(super) struct Node<M: Stepwise> {
    /// Where one of the ways with fewest faults leads. Its work is thus within their tally, so it
    /// cannot run out of fuel unless a real run does.
    pub(super) state: M::State,
    pub(super) ways: Ways<M::Fault>,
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
    key_start: usize,
    key_bytes: u32,
    node: u32,
}

#[inline]
pub(super) fn hash(key: &[u8]) -> u64 {
    FixedState::default().hash_one(key)
}

impl<M: Stepwise> Layer<M> {
    /// What one state costs apart from its key and its heap, with room for vectors to double.
    pub(super) const NODE_BYTES: usize = 2 * (size_of::<Node<M>>() + size_of::<Place>());

    /// `buckets` is a power of two.
    pub(super) fn new(buckets: usize, nodes_expected: usize) -> Self {
        let each = nodes_expected / buckets;
        let bucket = |_| {
            let places = HashTable::with_capacity(each + each / 4);
            Mutex::new(Bucket {
                places,
                keys: Vec::new(),
                nodes: Vec::with_capacity(each + each / 8),
            })
        };
        Self { buckets: (0..buckets).map(bucket).collect() }
    }

    pub(super) fn bucket_count(&self) -> usize {
        self.buckets.len()
    }

    #[inline]
    pub(super) fn bucket_of(&self, hash: u64) -> usize {
        // The table reads the lowest and the highest bits; these are from between them.
        (hash >> 40) as usize & (self.buckets.len() - 1)
    }

    pub(super) fn lock(&self, bucket: usize) -> MutexGuard<'_, Bucket<M>> {
        self.buckets[bucket].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The nodes, without the keys, which a finished layer no longer needs.
    pub(super) fn into_nodes(self) -> Vec<Vec<Node<M>>> {
        let nodes = |bucket: Mutex<Bucket<M>>| {
            bucket.into_inner().unwrap_or_else(PoisonError::into_inner).nodes
        };
        self.buckets.into_iter().map(nodes).collect()
    }
}

impl<M: Stepwise> Bucket<M> {
    /// Fetches what filing `hashes` will need, so that the cache misses overlap, where filing would
    /// suffer them one by one.
    #[inline]
    pub(super) fn prefetch(&self, hashes: impl Iterator<Item = u64>) {
        for place in hashes.filter_map(|hash| self.places.find(hash, |_| true)) {
            prefetch_index(&self.keys, place.key_start);
            // A node may end in the line where the next one starts.
            prefetch_index(&self.nodes, place.node as usize);
            prefetch_index(&self.nodes, place.node as usize + 1);
        }
    }

    /// The node with this key. If there is none, the caller must push it.
    #[inline]
    pub(super) fn find_or_reserve(&mut self, key: &[u8], key_hash: u64) -> Option<&mut Node<M>> {
        let Self { places, keys, nodes } = self;
        let key_at = |place: &Place| &keys[place.key_start..][..place.key_bytes as usize];
        match places.entry(key_hash, |place| key_at(place) == key, |place| hash(key_at(place))) {
            Entry::Occupied(place) => Some(&mut nodes[place.get().node as usize]),
            Entry::Vacant(place) => {
                let narrow =
                    |size| u32::try_from(size).expect("a key or a bucket has outgrown 2³²");
                let (key_bytes, node) = (narrow(key.len()), narrow(nodes.len()));
                place.insert(Place { key_start: keys.len(), key_bytes, node });
                keys.extend_from_slice(key);
                None
            }
        }
    }
}
