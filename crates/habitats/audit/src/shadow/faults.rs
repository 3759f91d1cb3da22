//! The faults, applied to the shadow between ticks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crewlab_experiment::{CellId, Edge, Fault, LinkId, Tick};
use crewlab_trace::Signal;

use super::Shadow;

/// A fault's place in the schedule, which is the order in which a tick's faults strike.
type Place = usize;

#[derive(Debug)]
pub(super) struct Faults<'a> {
    schedule: &'a [Fault],
    /// The faults that have not struck, the next one last.
    waiting: Vec<Place>,
    /// The outages that have begun on each link, with the tick at which each is over.
    outages: BTreeMap<LinkId, BinaryHeap<Reverse<(Place, Tick)>>>,
    /// The last tick that each cell misses.
    resting: BTreeMap<CellId, Tick>,
    /// The cells that yield in this tick, each with its place in the schedule.
    yielding: BTreeMap<CellId, Place>,
}

impl<'a> Faults<'a> {
    pub(super) fn new(schedule: &'a [Fault]) -> Self {
        let mut waiting: Vec<Place> = (0..schedule.len()).collect();
        waiting.sort_by_key(|&place| Reverse((schedule[place].tick(), place)));
        let (outages, resting, yielding) = Default::default();
        Self { schedule, waiting, outages, resting, yielding }
    }

    /// What strikes after `tick`, in order. An outage is given as a drop, if it has work to do.
    fn due(&mut self, tick: Tick, sent: &[Signal]) -> Vec<(Place, Fault)> {
        let (schedule, mut due) = (self.schedule, Vec::new());
        while let Some(place) = self.waiting.pop_if(|place| schedule[*place].tick() == tick) {
            if let Fault::Outage { link, ticks, .. } = schedule[place] {
                let over = tick.saturating_add(ticks);
                self.outages.entry(link).or_default().push(Reverse((place, over)));
            } else {
                due.push((place, schedule[place]));
            }
        }
        for &Signal { link, .. } in sent {
            due.extend(self.first_outage(link, tick).map(|at| (at, Fault::Drop { link, tick })));
        }
        due.sort_unstable();
        due
    }

    /// Later outages find nothing left to drop.
    fn first_outage(&mut self, link: LinkId, tick: Tick) -> Option<Place> {
        let outages = self.outages.get_mut(&link)?;
        while outages.peek()?.0.1 <= tick {
            outages.pop();
        }
        outages.peek().map(|&Reverse((place, _))| place)
    }
}

impl Shadow<'_> {
    pub(super) fn suffer_faults(&mut self) {
        if self.faults.schedule.is_empty() {
            return;
        }
        self.faults.yielding.clear();
        let due = self.faults.due(self.tick, &self.post.fresh);
        if due.is_empty() {
            return;
        }
        let mut sent = BTreeMap::<LinkId, Vec<Signal>>::new();
        self.post
            .fresh
            .drain(..)
            .for_each(|signal| sent.entry(signal.link).or_default().push(signal));
        for (place, fault) in due {
            let hit = fault.link().and_then(|link| sent.get_mut(&link));
            self.suffer(place, fault, hit.unwrap_or(&mut Vec::new()));
        }
        self.post.fresh.extend(sent.into_values().flatten());
        self.post.fresh.sort_unstable_by_key(|signal| signal.id);
    }

    pub(crate) fn is_resting(&self, cell: CellId) -> bool {
        self.faults.resting.get(&cell).is_some_and(|&last| self.tick <= last)
    }

    /// Where the schedule last has `cell` yield in this tick, if it does.
    pub(crate) fn yields_at(&self, cell: CellId) -> Option<Place> {
        self.faults.yielding.get(&cell).copied()
    }

    fn rest(&mut self, cell: CellId, last: Tick) {
        if self.living(cell).is_some() {
            let known = self.faults.resting.entry(cell).or_default();
            *known = last.max(*known);
        }
    }

    fn suffer(&mut self, place: Place, fault: Fault, hit: &mut Vec<Signal>) {
        match fault {
            Fault::Drop { .. } | Fault::Outage { .. } => {
                self.post.pending_count -= hit.len();
                hit.clear();
            }
            Fault::Delay { by, .. } => {
                hit.iter_mut().for_each(|signal| signal.deliver_tick = later(signal, by));
            }
            Fault::Duplicate { link, after, .. } => {
                let keeps_order = self.experiment.link(link).is_some_and(|link| link.fifo);
                for original in 0..hit.len() {
                    if !self.has_room() {
                        break;
                    }
                    let behind =
                        hit.last().filter(|_| keeps_order).map_or(0, |last| later(last, 1));
                    let (id, deliver_tick) =
                        (self.post.next_signal, later(&hit[original], after).max(behind));
                    hit.push(Signal { id, deliver_tick, ..hit[original] });
                    self.post.next_signal += 1;
                    self.post.pending_count += 1;
                }
            }
            Fault::Flip { .. } => hit.iter_mut().for_each(|signal| signal.bit = !signal.bit),
            Fault::Crash { cell, .. } => {
                let program = self.experiment.cell(cell).map(|declared| &declared.program);
                self.forget(cell, program.map_or(&[], |program| program.durable()));
            }
            Fault::Pause { cell, tick, ticks } => self.rest(cell, tick.saturating_add(ticks)),
            Fault::Stop { cell, .. } => self.rest(cell, Tick::MAX),
            Fault::Yield { cell, .. } => _ = self.faults.yielding.insert(cell, place),
            Fault::Block { edge, tick, ticks } => {
                let through = self.ground.blocked_through.entry(Edge::between(edge.a, edge.b));
                let through = through.or_default();
                *through = tick.saturating_add(ticks).max(*through);
            }
        }
    }
}

fn later(signal: &Signal, ticks: u32) -> Tick {
    signal.deliver_tick.saturating_add(ticks)
}
