//! Carries states from one layer into the next, under every choice of faults.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;

use crewlab_model::{Key, Stepwise};
use foldhash::quality::FixedState;
use smallvec::SmallVec;

use super::layer::{Layer, Node, Tally, Ways};
use super::pass::Pass;
use super::trail::{Keep, Trail};
use crate::MaxFaults;

/// How often a worker reports what it has spent, and learns that the pass has stopped.
const STEPS_PER_REPORT: u64 = 256;
const BYTES_PER_REPORT: u64 = 1 << 20;

/// The guess at a state's heap, per byte of its key, for a model that does not say.
const HEAP_BYTES_PER_KEY_BYTE: usize = 8;

/// What a state's share of trails and large counts is taken to weigh.
const WAYS_HEAP_BYTES: usize = 128;

pub(super) struct Worker<'a, M: Stepwise> {
    pass: &'a Pass<'a, M>,
    model: &'a M,
    next: &'a Layer<M>,
    step: u64,
    /// The fuel, while it is assumed not to matter.
    fuel: Option<u64>,
    key: Key,
    /// The faults injected since the last step.
    struck: Vec<M::Fault>,
    /// The state before each fault of `struck`, and after the last. An explicit stack, since
    /// thousands of faults can strike in one step.
    forks: Vec<Fork<M>>,
    /// The open faults of all the forks, end to end.
    open: Vec<M::Fault>,
    /// A state that merged into another, kept for its buffers.
    spare: Option<M::State>,
    steps: u64,
    bytes: u64,
}

struct Fork<M: Stepwise> {
    state: M::State,
    open_start: usize,
    /// The next of its open faults to try.
    cursor: usize,
}

impl<'a, M: Stepwise> Worker<'a, M> {
    pub(super) fn new(pass: &'a Pass<'a, M>, next: &'a Layer<M>, step: u64) -> Self {
        let model = pass.explorer.model;
        Self {
            pass,
            model,
            next,
            step,
            fuel: model.fuel().filter(|_| !pass.work_in_key),
            key: Key::default(),
            struck: Vec::new(),
            forks: Vec::new(),
            open: Vec::new(),
            spare: None,
            steps: 0,
            bytes: 0,
        }
    }

    pub(super) fn visit(mut self, nodes: impl IntoIterator<Item = Node<M>>) {
        for Node { state, ways } in nodes {
            if let Some(outcomes) = self.model.outcomes(&state) {
                self.pass.finish(ways, outcomes);
            } else if !self.expand(state, &ways) {
                return;
            }
        }
        self.report();
    }

    /// Steps `state` under each list of faults that may strike it, the empty one last. Returns
    /// whether the pass may go on.
    fn expand(&mut self, state: M::State, ways: &Ways<M::Fault>) -> bool {
        let work_before = self.model.work(&state);
        if !self.pass.depth.allows(ways.least + 1) {
            return self.arrive(state, ways, work_before);
        }
        self.fork(state);
        while let Some(fork) = self.forks.last_mut() {
            let Some(fault) = self.open.get(fork.cursor) else {
                let Some(Fork { state, open_start, .. }) = self.forks.pop() else { break };
                self.open.truncate(open_start);
                if !self.arrive(state, ways, work_before) {
                    return false;
                }
                self.struck.pop();
                continue;
            };
            fork.cursor += 1;
            // Shards share out the first faults of schedules.
            let is_first = ways.least == 0 && self.struck.is_empty();
            if is_first && !self.pass.explorer.part().owns(self.step + fork.cursor as u64)
                || !self.model.may_follow(&self.struck, fault)
            {
                continue;
            }
            let mut state = match self.spare.take() {
                Some(mut spare) => {
                    spare.clone_from(&fork.state);
                    spare
                }
                None => fork.state.clone(),
            };
            self.model.inject(&mut state, fault);
            self.struck.push(fault.clone());
            if self.pass.depth.allows(ways.least + self.struck.len() + 1) {
                self.fork(state);
            } else if self.arrive(state, ways, work_before) {
                self.struck.pop();
            } else {
                return false;
            }
        }
        true
    }

    fn fork(&mut self, state: M::State) {
        let open_start = self.open.len();
        self.model.open_faults(&state, &mut self.open);
        self.forks.push(Fork { state, open_start, cursor: open_start });
    }

    /// Steps `state`, which `struck` has hit, and files it in the next layer.
    fn arrive(&mut self, mut state: M::State, from: &Ways<M::Fault>, work_before: u64) -> bool {
        self.model.step(&mut state);
        let work = self.model.work(&state);
        let least = from.least + self.struck.len();
        self.key.bytes_mut().clear();
        self.model.key(&state, &mut self.key);
        if self.pass.work_in_key {
            self.key.add(&work);
        }
        if self.pass.explorer.space.shard.is_some() {
            // The run with no fault stays apart, since only some first faults may strike it.
            self.key.add(&(least == 0));
        }
        let spent = work.saturating_sub(work_before);
        let tallies = self.tallies_within_depth(from, least);
        if let Some(fuel) = self.fuel
            && tallies.iter().any(|tally| tally.work.saturating_add(spent) >= fuel)
        {
            self.pass.fuel_matters.store(true, Relaxed);
        }

        let (mut bucket, index) = self.next.find(self.key.bytes());
        if let Some(node) = bucket.nodes.get_mut(index) {
            self.add_tallies(&mut node.ways, least, tallies, spent);
            if self.add_trails(&mut node.ways, least, from) {
                std::mem::swap(&mut node.state, &mut state);
            }
            drop(bucket);
            self.spare = Some(state);
        } else {
            self.bytes += self.weigh(&state);
            let after = |tally: &Tally| Tally {
                schedules: tally.schedules.clone(),
                work: tally.work.saturating_add(spent),
            };
            let (trails, tallies) =
                (self.trails(from).collect(), tallies.iter().map(after).collect());
            bucket.nodes.push(Node { state, ways: Ways { least, trails, tallies } });
            drop(bucket);
        }
        self.steps += 1;
        (self.steps < STEPS_PER_REPORT && self.bytes < BYTES_PER_REPORT) || self.report()
    }

    /// The tallies of the schedules that had room for the faults just struck.
    fn tallies_within_depth<'w>(&self, from: &'w Ways<M::Fault>, least: usize) -> &'w [Tally] {
        match self.pass.depth {
            MaxFaults::UpTo(most) => {
                &from.tallies[..from.tallies.len().min(most as usize - least + 1)]
            }
            MaxFaults::Any => &from.tallies,
        }
    }

    fn add_tallies(&self, ways: &mut Ways<M::Fault>, least: usize, tallies: &[Tally], spent: u64) {
        let mut offset = 0;
        if self.pass.depth != MaxFaults::Any {
            if least < ways.least {
                let mut shifted = SmallVec::from_elem(Tally::default(), ways.least - least);
                shifted.append(&mut ways.tallies);
                ways.tallies = shifted;
            }
            offset = least.saturating_sub(ways.least);
            if ways.tallies.len() < offset + tallies.len() {
                ways.tallies.resize_with(offset + tallies.len(), Tally::default);
            }
        }
        for (total, tally) in ways.tallies[offset..].iter_mut().zip(tallies) {
            total.schedules += &tally.schedules;
            total.work = total.work.max(tally.work.saturating_add(spent));
        }
    }

    /// Returns whether the first trail is now one of those added.
    fn add_trails(&self, ways: &mut Ways<M::Fault>, least: usize, from: &Ways<M::Fault>) -> bool {
        if least < ways.least {
            (ways.least, ways.trails) = (least, self.trails(from).collect());
            return true;
        }
        let mut leads = false;
        if least == ways.least {
            for trail in self.trails(from) {
                leads |= trail.order(&ways.trails[0]).is_lt();
                self.pass.keep.add(&mut ways.trails, trail);
            }
        }
        leads
    }

    /// The trails of `from`, each followed by the faults just struck.
    fn trails(&self, from: &Ways<M::Fault>) -> impl Iterator<Item = Trail<M::Fault>> {
        let cause_hash = |fault| match self.pass.keep {
            Keep::Causes(_) => FixedState::default().hash_one((self.pass.explorer.cause)(fault)),
            Keep::One | Keep::Every => 0,
        };
        from.trails.iter().map(move |trail| {
            (self.struck.iter())
                .fold(trail.clone(), |trail, fault| trail.then(fault.clone(), cause_hash(fault)))
        })
    }

    fn weigh(&self, state: &M::State) -> u64 {
        let key = self.key.bytes().len();
        let heap = self.model.heap_bytes(state).unwrap_or(HEAP_BYTES_PER_KEY_BYTE * key);
        (Layer::<M>::NODE_BYTES + WAYS_HEAP_BYTES + 2 * key + heap) as u64
    }

    fn report(&mut self) -> bool {
        self.pass.spend(std::mem::take(&mut self.steps), std::mem::take(&mut self.bytes))
    }
}
