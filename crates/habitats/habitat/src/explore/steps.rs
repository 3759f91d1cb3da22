//! A bounded habitat, tick by tick.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crewlab_engine::{Observer, Rivals, State, View};
use crewlab_experiment::{Fault, FaultKind};
use crewlab_grade::Monitor;
use crewlab_model::{Chain, Key, Model, Outcome, Rejected, Report, Stepwise};

use super::{Bounded, milder::milder};
use crate::Habitat;

/// A run between two ticks, with all that its verdicts depend on.
#[derive(Debug)]
pub struct Position {
    state: State,
    pub(super) monitor: Monitor,
    /// Whether the latest fault since the last tick was a duplicate.
    after_duplicate: bool,
    /// Whether the faults of the last tick have had their turn. They change no verdict, but they do
    /// hit the messages that it sent, so their schedules count.
    is_closed: bool,
}

impl Clone for Position {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), monitor: self.monitor.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.state.clone_from(&source.state);
        self.monitor.clone_from(&source.monitor);
        (self.after_duplicate, self.is_closed) = (source.after_duplicate, source.is_closed);
    }
}

/// The most signals that were ever in flight at once, in any run.
#[derive(Debug, Default)]
pub(super) struct Peak(AtomicUsize);

impl Peak {
    pub(super) fn get(&self) -> usize {
        self.0.load(Relaxed)
    }

    #[inline]
    fn note(&self, view: View<'_>) {
        if view.pending().len() > self.get() {
            self.0.fetch_max(view.pending().len(), Relaxed);
        }
    }
}

impl Observer for &Peak {
    #[inline]
    fn tick_ended(&mut self, view: View<'_>) {
        self.note(view);
    }
}

impl Bounded {
    pub(super) fn view<'a>(&'a self, position: &'a Position) -> View<'a> {
        self.habitat.engine().view(&position.state)
    }

    /// Where the next step leads from `position` after `entries`: the key and the work.
    fn destination(&self, position: &Position, entries: &[Fault]) -> (Vec<u8>, u64) {
        let (mut next, mut key) = (position.clone(), Key::default());
        entries.iter().for_each(|entry| self.inject(&mut next, entry));
        self.step(&mut next);
        self.habitat.engine().tidy(&mut next.state, false);
        self.key(&next, &mut key);
        (std::mem::take(key.bytes_mut()), self.work(&next))
    }
}

impl Stepwise for Bounded {
    type State = Position;

    fn start(&self) -> Position {
        self.count_execution();
        let mut monitor = self.habitat.grader().monitor();
        let state =
            self.habitat.engine().start(&mut self.habitat.grader().watch(&mut monitor, None));
        Position { state, monitor, after_duplicate: false, is_closed: false }
    }

    fn open_faults(&self, position: &Position, open: &mut Vec<Fault>) {
        self.menu.list(self.view(position), position.after_duplicate, open);
    }

    fn may_follow(&self, struck: &[Fault], next: &Fault) -> bool {
        self.menu.may_follow(struck, next)
    }

    fn inject(&self, position: &mut Position, fault: &Fault) {
        self.habitat.engine().strike(&mut position.state, fault, &mut ());
        position.after_duplicate = fault.kind() == FaultKind::Duplicate;
        self.peak.note(self.view(position));
    }

    /// The orders of turns that lead elsewhere than the seed's, and than each other.
    fn free_choices(&self, position: &Position, choices: &mut Vec<Vec<Fault>>) {
        if !self.menu.bounds.any_order {
            return;
        }
        let (grader, tick) = (self.habitat.grader(), position.state.tick());
        let rivals =
            self.habitat.engine().rivals(&position.state, |cell, it| grader.minds_order(cell, it));
        let (orders, is_whole) = rivals.orders();
        if !is_whole {
            self.crowded_at.fetch_min(tick + 1, Relaxed);
        }
        if orders.is_empty() {
            return;
        }
        let mut known = BTreeSet::from([self.destination(position, &[])]);
        let yields =
            |cells: Vec<_>| cells.into_iter().map(|cell| Fault::Yield { cell, tick }).collect();
        let orders = orders.into_iter().map(yields);
        choices.extend(
            orders.filter(|order: &Vec<Fault>| known.insert(self.destination(position, order))),
        );
    }

    fn tidy(&self, position: &mut Position) {
        self.habitat.engine().tidy(&mut position.state, self.is_roomy);
    }

    fn rounds(&self) -> usize {
        self.menu.round_ends.len() + 1
    }

    fn round_of(&self, fault: &Fault) -> usize {
        self.menu.round_of(fault)
    }

    fn end_round(&self, position: &mut Position, round: usize) {
        let last = self.menu.round_ends[round];
        self.habitat.engine().close_ports(&mut position.state, last, self.is_roomy);
    }

    fn caveat(&self) -> Option<String> {
        let (tick, most) =
            (self.crowded_at.load(Relaxed), crewlab_source::grouped(Rivals::ORDERS_MAX as u64));
        if tick != u32::MAX {
            return Some(format!(
                "in tick {tick}, the cells that can affect each other have more than {most} orders, and not \
                 all were tried: raise `queue_capacity` if the queue is what they share, or state a `seed`"
            ));
        }
        (self.menu.bounds.any_order && self.is_starved.load(Relaxed)).then(|| {
            "some runs reach the end of their fuel, where every turn can affect every other, so not all \
             orders were tried: raise `fuel`, or state a `seed`"
                .to_owned()
        })
    }

    fn step(&self, position: &mut Position) {
        (position.after_duplicate, position.is_closed) = (false, self.view(position).is_over());
        let watch = self.habitat.grader().watch(&mut position.monitor, None);
        self.habitat.engine().step(&mut position.state, &mut (watch, (&*self.fired, &self.peak)));
        if !self.view(position).is_complete() {
            self.is_starved.store(true, Relaxed);
        }
    }

    fn outcomes(&self, position: &Position) -> Option<Vec<Outcome>> {
        let view = self.view(position);
        (position.is_closed || !view.is_complete())
            .then(|| self.habitat.grader().outcomes(&position.monitor, view))
    }

    fn key(&self, position: &Position, key: &mut Key) {
        let view = self.view(position);
        if position.is_closed {
            // A run that owes stays apart from one with no trigger, so that each can be shown.
            let (grader, monitor) = (self.habitat.grader(), &position.monitor);
            return key.add(&(grader.outcomes(monitor, view), grader.owes(monitor)));
        }
        view.write_key(key);
        self.habitat.grader().write_key(&position.monitor, view, key);
    }

    fn work(&self, position: &Position) -> u64 {
        self.view(position).work_committed()
    }

    fn fuel(&self) -> Option<u64> {
        Some(self.habitat.experiment().fuel)
    }

    fn heap_bytes(&self, position: &Position) -> Option<usize> {
        let pending = if position.is_closed { 0 } else { self.view(position).pending().len() };
        Some(self.state_bytes + SIGNAL_BYTES * pending)
    }
}

impl Model for Bounded {
    type Fault = Fault;

    fn verdict_ids(&self) -> Vec<String> {
        self.habitat.verdict_ids()
    }

    fn horizon(&self) -> u64 {
        self.habitat.horizon()
    }

    fn is_self_contained(&self) -> bool {
        self.habitat.is_self_contained()
    }

    fn is_sometimes(&self, verdict: usize) -> bool {
        self.habitat.is_sometimes(verdict)
    }

    fn is_free(&self, entry: &Fault) -> bool {
        self.habitat.is_free(entry)
    }

    fn run(&self, schedule: &[Fault], chain: &mut Chain) -> Result<Report, Rejected> {
        self.habitat.run(schedule, chain).inspect(|_| self.count_execution())
    }

    fn judge(&self, schedule: &[Fault]) -> Result<Vec<Outcome>, Rejected> {
        self.habitat.judge(schedule).inspect(|_| self.count_execution())
    }

    fn faults(&self, schedule: &[Fault]) -> Vec<Fault> {
        self.count_execution();
        let mut waiting = schedule.to_vec();
        waiting.sort_by_key(Fault::tick);
        let (engine, mut waiting, mut open) = (self.habitat.engine(), &waiting[..], Vec::new());
        let mut state = engine.start(&mut ());
        while !engine.is_over(&state) && self.menu.is_unreliable_at(state.tick()) {
            let (now, later) =
                waiting.split_at(waiting.partition_point(|fault| fault.tick() <= state.tick()));
            for fault in now {
                engine.strike(&mut state, fault, &mut ());
            }
            let start = open.len();
            self.menu.list(engine.view(&state), false, &mut open);
            open.extract_if(start.., |fault| !self.menu.has_room(now, fault)).for_each(drop);
            engine.step(&mut state, &mut ());
            waiting = later;
        }
        open
    }

    fn milder(&self, fault: &Fault) -> Vec<Fault> {
        milder(fault, self.menu.bounds.has(FaultKind::Drop))
    }
}

/// A signal in flight, with room for its queue to double.
const SIGNAL_BYTES: usize = 64;

/// About what a state of this world holds on the heap, apart from its signals. It follows the
/// engine's layout loosely, and errs on the high side.
pub(super) fn state_bytes(habitat: &Habitat) -> usize {
    const ALLOCATIONS_BYTES: usize = 768;
    let world = habitat.experiment();
    let sparks: usize = world.sources.iter().map(|source| source.sparks.len()).sum();
    let stations =
        world.sources.len() + world.depots.len() + world.beacons.len() + world.valves.len();
    ALLOCATIONS_BYTES
        + 144 * world.all_cells().count()
        + 24 * world.all_links().count()
        + 32 * (stations + sparks)
        + 16 * habitat.grader().effort() as usize
}
