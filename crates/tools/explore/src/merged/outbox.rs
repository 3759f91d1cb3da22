//! Files one thread's new states in the next layer, a batch at a time. That takes a lock once for
//! many states, and works on one bucket while it is in the cache.

use std::ops::Range;

use crewlab_model::Stepwise;

use super::layer::{Layer, Node, hash};
use super::pass::Pass;

/// A bucket's batch is filed when it has this many states, or this many bytes of keys. Long keys
/// mean large states, which should not wait in numbers.
const BATCH_STATES: usize = 64;
const BATCH_KEY_BYTES: usize = 2048;

/// The guess at a state's heap, per byte of its key, for a model that does not say.
const HEAP_BYTES_PER_KEY_BYTE: usize = 8;

pub(super) struct Outbox<'a, M: Stepwise> {
    pass: &'a Pass<'a, M>,
    next: &'a Layer<M>,
    batches: Vec<Batch<M>>,
    /// States that merged into others, kept for their buffers.
    spares: Vec<M::State>,
    /// The weight of the states added to the layer since this was last taken.
    pub(super) bytes: u64,
}

struct Batch<M: Stepwise> {
    keys: Vec<u8>,
    nodes: Vec<(Node<M>, Range<usize>, u64)>,
}

impl<'a, M: Stepwise> Outbox<'a, M> {
    pub(super) fn new(pass: &'a Pass<'a, M>, next: &'a Layer<M>) -> Self {
        let batch = |_| Batch { keys: Vec::new(), nodes: Vec::new() };
        let batches = (0..next.bucket_count()).map(batch).collect();
        Self { pass, next, batches, spares: Vec::new(), bytes: 0 }
    }

    /// A copy of `state`, in recycled memory if there is some.
    #[inline]
    pub(super) fn copy(&mut self, state: &M::State) -> M::State {
        let Some(mut spare) = self.spares.pop() else { return state.clone() };
        spare.clone_from(state);
        spare
    }

    #[inline]
    pub(super) fn post(&mut self, node: Node<M>, key: &[u8]) {
        let key_hash = hash(key);
        let bucket = self.next.bucket_of(key_hash);
        let batch = &mut self.batches[bucket];
        let key_start = batch.keys.len();
        batch.keys.extend_from_slice(key);
        batch.nodes.push((node, key_start..batch.keys.len(), key_hash));
        if batch.nodes.len() >= BATCH_STATES || batch.keys.len() >= BATCH_KEY_BYTES {
            self.file(bucket);
        }
    }

    pub(super) fn flush(&mut self) {
        (0..self.batches.len()).for_each(|bucket| self.file(bucket));
    }

    fn file(&mut self, index: usize) {
        let Pass { model, depth, keep, .. } = *self.pass;
        let Batch { keys, nodes } = &mut self.batches[index];
        let mut bucket = self.next.lock(index);
        bucket.prefetch(nodes.iter().map(|(_, _, key_hash)| *key_hash));
        for (mut node, key, key_hash) in nodes.drain(..) {
            let key = &keys[key];
            if let Some(known) = bucket.find_or_reserve(key, key_hash) {
                if node.ways.least < known.ways.least {
                    std::mem::swap(&mut known.state, &mut node.state);
                }
                known.ways.absorb(node.ways, depth, keep);
                if std::mem::needs_drop::<M::State>() && self.spares.len() < BATCH_STATES {
                    self.spares.push(node.state);
                }
            } else {
                let heap = model.heap_bytes(&node.state);
                let heap = heap.unwrap_or(HEAP_BYTES_PER_KEY_BYTE * key.len());
                self.bytes += (Layer::<M>::NODE_BYTES + keep.bytes() + 2 * key.len() + heap) as u64;
                bucket.nodes.push(node);
            }
        }
        keys.clear();
    }
}
