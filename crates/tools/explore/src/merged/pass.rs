//! One pass: every schedule of up to some number of faults, layer by layer.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use crewlab_model::{Outcome, Stepwise};

use super::Passes;
use super::layer::{Layer, Node};
use super::trail::{Keep, Trail};
use super::ways::Ways;
use super::worker::Worker;
use crate::explorer::Watched;
use crate::{Count, Explorer, MaxFaults, Progress, Stop};

/// A layer that took fewer steps than this is not worth waking threads for.
const PARALLEL_STEPS_MIN: u64 = 256;

/// There should be enough buckets to keep every thread busy and to free a layer piece by piece, and
/// so few that a thread's batches for all of them stay in its cache.
const BUCKET_NODES: usize = 4096;
const BUCKETS_PER_THREAD: usize = 8;
const BUCKETS_MAX: usize = 32;

/// How many failing trails a pass hands on for shrinking: the shortest.
const FAILURES_MAX: usize = 4096;

pub(super) struct Pass<'a, M: Stepwise> {
    pub(super) explorer: &'a Explorer<'a, M>,
    watched: &'a Watched,
    parallel: bool,
    pub(super) depth: MaxFaults,
    pub(super) keep: Keep,
    pub(super) work_in_key: bool,
    /// Set when some run may have reached the end of its fuel.
    pub(super) fuel_matters: AtomicBool,
    steps_max: u64,
    steps: AtomicU64,
    /// The weight of the last layer, and of as much of the next as has been built.
    bytes: AtomicU64,
    stop: OnceLock<Stop>,
    ends: Mutex<Ends<M>>,
}

/// How the runs of a pass ended.
pub(super) struct Ends<M: Stepwise> {
    pub(super) states: u64,
    pub(super) steps: u64,
    pub(super) schedules: BTreeMap<Vec<Outcome>, Count>,
    /// The fewest faults of any that fail.
    pub(super) least_failing: Option<usize>,
    /// Shortest first, if the pass keeps trails.
    pub(super) failures: Vec<(Trail<M::Fault>, Vec<Outcome>)>,
}

pub(super) enum Halt {
    Stopped(Stop),
    FuelMatters,
}

impl<'a, M: Stepwise> Pass<'a, M> {
    pub(super) fn new(passes: &Passes<'a, M>, depth: MaxFaults, keep: Keep) -> Self {
        Self {
            explorer: passes.explorer,
            watched: passes.watched,
            parallel: passes.parallel && passes.explorer.model.is_self_contained(),
            depth,
            keep,
            work_in_key: passes.work_in_key,
            fuel_matters: AtomicBool::new(false),
            // Finding the trail to a known failure retraces steps that were already paid for.
            steps_max: if passes.retracing { u64::MAX } else { passes.steps_left },
            steps: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            stop: OnceLock::new(),
            ends: Mutex::new(Ends {
                states: 0,
                steps: 0,
                schedules: BTreeMap::new(),
                least_failing: None,
                failures: Vec::new(),
            }),
        }
    }

    pub(super) fn run(self) -> Result<Ends<M>, Halt> {
        let Explorer { model, limits, .. } = self.explorer;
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
            let (steps_before, bytes_before) = (self.steps.load(Relaxed), self.bytes.load(Relaxed));
            nodes = self.advance(nodes, step, size, last_steps >= PARALLEL_STEPS_MIN);
            // A stop comes first: it may have kept the threads from seeing that fuel matters.
            if let Some(stop) = self.stop.get() {
                return Err(Halt::Stopped(*stop));
            }
            if self.fuel_matters.load(Relaxed) {
                return Err(Halt::FuelMatters);
            }
            self.bytes.fetch_sub(bytes_before, Relaxed);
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
        step: u64,
        size: usize,
        busy: bool,
    ) -> Vec<Vec<Node<M>>> {
        let threads = if self.parallel && busy { rayon::current_num_threads() } else { 1 };
        let buckets = (size / BUCKET_NODES).clamp(1, BUCKETS_MAX);
        let buckets = if threads > 1 { buckets.max(BUCKETS_PER_THREAD * threads) } else { buckets };
        let next = Layer::new(buckets.next_power_of_two(), size);
        let waiting = Mutex::new(nodes);
        let take = || waiting.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let work = || Worker::new(self, &next, step).visit(std::iter::from_fn(take).flatten());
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

    /// Adds to what has been spent, and says whether the pass may go on. Totals only grow within a
    /// layer, so whether a budget runs out in it does not depend on who adds first.
    pub(super) fn spend(&self, steps: u64, bytes: u64) -> bool {
        let limits = &self.explorer.limits;
        let steps = self.steps.fetch_add(steps, Relaxed) + steps;
        let bytes = self.bytes.fetch_add(bytes, Relaxed) + bytes;
        let stop = (limits.interruption())
            .or((bytes > limits.memory_bytes).then_some(Stop::Memory))
            .or((steps > self.steps_max).then_some(Stop::Steps));
        if let Some(stop) = stop {
            self.stop.get_or_init(|| stop);
        }
        self.stop.get().is_none()
    }

    /// Takes in the runs that end in one state.
    pub(super) fn finish(&self, ways: Ways<M::Fault>, outcomes: Vec<Outcome>) {
        if ways.least == 0 && !self.explorer.part().owns(0) {
            return;
        }
        let mut ends = self.ends.lock().unwrap_or_else(PoisonError::into_inner);
        if self.watched.any_fails(&outcomes) {
            ends.least_failing = Some(ends.least_failing.unwrap_or(usize::MAX).min(ways.least));
            ends.failures.extend(ways.trails.into_iter().map(|trail| (trail, outcomes.clone())));
            if ends.failures.len() > 2 * FAILURES_MAX && self.keep != Keep::Every {
                ends.keep_shortest(self.keep);
            }
        }
        let schedules = ends.schedules.entry(outcomes).or_default();
        ways.tallies.iter().for_each(|tally| *schedules += &tally.schedules);
    }
}

impl<M: Stepwise> Ends<M> {
    fn keep_shortest(&mut self, keep: Keep) {
        self.failures.sort_by(|(one, _), (other, _)| {
            one.len().cmp(&other.len()).then_with(|| one.order(other))
        });
        if keep != Keep::Every {
            self.failures.truncate(FAILURES_MAX);
        }
    }
}
