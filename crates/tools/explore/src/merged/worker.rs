//! Carries states from one layer into the next, under every choice of faults.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;

use crewlab_model::{Key, Stepwise};
use foldhash::quality::FixedState;

use super::layer::{Layer, Node};
use super::outbox::Outbox;
use super::pass::Pass;
use super::trail::Keep;
use super::ways::Ways;

/// How often a worker reports what it has spent, and learns that the pass has stopped.
const STEPS_PER_REPORT: u64 = 256;
const BYTES_PER_REPORT: u64 = 1 << 20;

pub(super) struct Worker<'a, M: Stepwise> {
    pass: &'a Pass<'a, M>,
    model: &'a M,
    outbox: Outbox<'a, M>,
    step: u64,
    round: usize,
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
    choices: Vec<Vec<M::Fault>>,
    steps: u64,
}

struct Fork<M: Stepwise> {
    state: M::State,
    open_start: usize,
    /// The next of its open faults to try.
    cursor: usize,
}

/// The pass has stopped.
struct Stopped;

impl<'a, M: Stepwise> Worker<'a, M> {
    pub(super) fn new(pass: &'a Pass<'a, M>, next: &'a Layer<M>, step: u64, round: usize) -> Self {
        let model = pass.model;
        Self {
            pass,
            model,
            outbox: Outbox::new(pass, next),
            step,
            round,
            fuel: model.fuel().filter(|_| !pass.work_in_key),
            key: Key::default(),
            struck: Vec::new(),
            forks: Vec::new(),
            open: Vec::new(),
            choices: Vec::new(),
            steps: 0,
        }
    }

    pub(super) fn visit(mut self, nodes: impl Iterator<Item = Node<M>>) {
        for node in nodes {
            if let Some(outcomes) = self.model.outcomes(&node.state) {
                self.pass.finish(node.ways, outcomes);
            } else if self.expand(node).is_err() {
                return;
            }
        }
        self.outbox.flush();
        let _ = self.report();
    }

    /// Steps a state under each list of faults that may strike it.
    #[inline]
    fn expand(&mut self, Node { mut state, ways }: Node<M>) -> Result<(), Stopped> {
        let work_before = self.model.work(&state);
        if self.pass.depth.allows(ways.least + 1) {
            self.list_faults(&state);
            if !self.open.is_empty() {
                state = self.branch(state, &ways, work_before)?;
            }
        }
        self.arrive(state, ways, work_before)
    }

    /// Appends the faults that are open in `state` in this round.
    #[inline]
    fn list_faults(&mut self, state: &M::State) {
        let start = self.open.len();
        self.model.open_faults(state, &mut self.open);
        if self.pass.rounds > 1 {
            let is_other = |fault: &mut M::Fault| self.model.round_of(fault) != self.round;
            self.open.extract_if(start.., is_other).for_each(drop);
        }
    }

    fn is_last_round(&self) -> bool {
        self.round + 1 == self.pass.rounds
    }

    /// Steps copies of `state`, whose open faults have been listed, under each list but the empty
    /// one, and gives it back.
    fn branch(
        &mut self,
        state: M::State,
        ways: &Ways<M::Fault>,
        work_before: u64,
    ) -> Result<M::State, Stopped> {
        let mut fork = Fork { state, open_start: 0, cursor: 0 };
        loop {
            let struck = if let Some(fault) = self.open.get(fork.cursor) {
                fork.cursor += 1;
                // Shards share out the first faults of schedules.
                let is_first = ways.least == 0 && self.struck.is_empty();
                if is_first && !self.pass.explorer.part().owns(self.step + fork.cursor as u64)
                    || !self.model.may_follow(&self.struck, fault)
                {
                    continue;
                }
                let mut state = self.outbox.copy(&fork.state);
                self.model.inject(&mut state, fault);
                self.struck.push(fault.clone());
                if self.pass.depth.allows(ways.least + self.struck.len() + 1) {
                    let open_start = self.open.len();
                    self.list_faults(&state);
                    let deeper = Fork { state, open_start, cursor: open_start };
                    self.forks.push(std::mem::replace(&mut fork, deeper));
                    continue;
                }
                state
            } else {
                self.open.truncate(fork.open_start);
                let Some(earlier) = self.forks.pop() else { return Ok(fork.state) };
                std::mem::replace(&mut fork, earlier).state
            };
            let ways = ways.then(&self.struck, self.pass.depth, |fault| self.cause_hash(fault));
            self.struck.pop();
            self.arrive(struck, ways, work_before)?;
        }
    }

    /// Takes the step in each way that it can go.
    #[inline]
    fn arrive(
        &mut self,
        state: M::State,
        ways: Ways<M::Fault>,
        work_before: u64,
    ) -> Result<(), Stopped> {
        if self.pass.chooses && self.is_last_round() {
            self.model.free_choices(&state, &mut self.choices);
        }
        while let Some(choice) = self.choices.pop() {
            let mut chosen = self.outbox.copy(&state);
            choice.iter().for_each(|entry| self.model.inject(&mut chosen, entry));
            self.post(chosen, ways.choosing(&choice), work_before)?;
        }
        self.post(state, ways, work_before)
    }

    /// Takes the step or ends the round, and posts the state that it gives to the next layer.
    #[inline]
    fn post(
        &mut self,
        mut state: M::State,
        mut ways: Ways<M::Fault>,
        work_before: u64,
    ) -> Result<(), Stopped> {
        if self.is_last_round() {
            self.model.step(&mut state);
            if !self.pass.work_in_key {
                self.model.tidy(&mut state);
            }
        } else {
            self.model.end_round(&mut state, self.round);
        }
        let work = self.model.work(&state);
        let greatest = ways.spend(work.saturating_sub(work_before));
        if self.fuel.is_some_and(|fuel| greatest >= fuel) {
            self.pass.fuel_matters.store(true, Relaxed);
        }
        self.key.bytes_mut().clear();
        self.model.key(&state, &mut self.key);
        if self.pass.work_in_key {
            self.key.add(&work);
        }
        if self.pass.explorer.space.shard.is_some() {
            // The run with no fault stays apart, since only some first faults may strike it.
            self.key.add(&(ways.least == 0));
        }
        self.outbox.post(Node { state, ways }, self.key.bytes());
        self.steps += 1;
        if self.steps < STEPS_PER_REPORT && self.outbox.bytes < BYTES_PER_REPORT {
            return Ok(());
        }
        self.report()
    }

    fn cause_hash(&self, fault: &M::Fault) -> u64 {
        match self.pass.keep {
            Keep::Causes => FixedState::default().hash_one((self.pass.explorer.cause)(fault)),
            Keep::Nothing | Keep::One | Keep::Every => 0,
        }
    }

    fn report(&mut self) -> Result<(), Stopped> {
        let (steps, bytes) =
            (std::mem::take(&mut self.steps), std::mem::take(&mut self.outbox.bytes));
        self.pass.spend(steps, bytes).then_some(()).ok_or(Stopped)
    }
}
