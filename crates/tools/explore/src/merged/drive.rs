//! Drives a pass from layer to layer, sharing each out among workers.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use crewlab_model::Stepwise;

use super::layer::{Layer, Node};
use super::pass::{Ends, Pass};
use super::ways::Ways;
use super::worker::Worker;
use crate::{Progress, Stop};

/// A layer that took fewer steps than this is not worth waking threads for.
const PARALLEL_STEPS_MIN: u64 = 256;

/// There should be enough buckets to keep every thread busy and to free a layer piece by piece, and
/// so few that a thread's batches for all of them stay in its cache.
const BUCKET_NODES: usize = 4096;
const BUCKETS_PER_THREAD: usize = 8;
const BUCKETS_MAX: usize = 32;

pub(super) enum Halt {
    Stopped(Stop),
    FuelMatters,
}

impl<M: Stepwise> Pass<'_, M> {
    pub(super) fn run(self) -> Result<Ends<M>, Halt> {
        let (model, limits) = (self.model, &self.explorer.limits);
        let state = model.start();
        let ways = Ways::start(model.work(&state), self.keep);
        let mut nodes = vec![vec![Node { state, ways }]];
        let (mut states, mut last_steps) = (0, 0);
        for step in 0.. {
            let size: usize = nodes.iter().map(Vec::len).sum();
            if size == 0 {
                break;
            }
            states += size as u64;
            let total = model.horizon().max(step);
            limits.report(&Progress { faults: self.depth, done: step, total, visited: states });
            let steps_before = self.steps.load(Relaxed);
            for round in 0..self.rounds {
                let bytes_before = self.bytes.load(Relaxed);
                nodes = self.advance(nodes, (step, round), last_steps >= PARALLEL_STEPS_MIN);
                // A stop comes first: it may have kept the threads from seeing that fuel matters.
                if let Some(stop) = self.stop.get() {
                    return Err(Halt::Stopped(*stop));
                }
                if self.fuel_matters.load(Relaxed) {
                    return Err(Halt::FuelMatters);
                }
                self.bytes.fetch_sub(bytes_before, Relaxed);
            }
            last_steps = self.steps.load(Relaxed) - steps_before;
        }
        let mut ends = self.ends.into_inner().unwrap_or_else(PoisonError::into_inner);
        ends.keep_shortest(self.keep);
        Ok(Ends { states, steps: self.steps.into_inner(), ..ends })
    }

    /// The layer that follows `nodes`.
    fn advance(
        &self,
        nodes: Vec<Vec<Node<M>>>,
        (step, round): (u64, usize),
        busy: bool,
    ) -> Vec<Vec<Node<M>>> {
        let size: usize = nodes.iter().map(Vec::len).sum();
        let threads = if self.parallel && busy { rayon::current_num_threads() } else { 1 };
        let buckets = (size / BUCKET_NODES).clamp(1, BUCKETS_MAX);
        let buckets = if threads > 1 { buckets.max(BUCKETS_PER_THREAD * threads) } else { buckets };
        let next = Layer::new(buckets.next_power_of_two(), size);
        let waiting = Mutex::new(nodes);
        let take = || waiting.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let work =
            || Worker::new(self, &next, step, round).visit(std::iter::from_fn(take).flatten());
        if threads == 1 {
            work();
        } else {
            rayon::scope(|scope| {
                (1..threads).for_each(|_| scope.spawn(|_| work()));
                work();
            });
        }
        next.into_nodes()
    }
}
