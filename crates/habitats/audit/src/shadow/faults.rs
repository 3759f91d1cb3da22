//! The seven faults, applied to the shadow between ticks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crewlab_experiment::{Edge, Fault, LinkId, Tick};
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
}

impl<'a> Faults<'a> {
    pub(super) fn new(schedule: &'a [Fault]) -> Self {
        let mut waiting: Vec<Place> = (0..schedule.len()).collect();
        waiting.sort_by_key(|&place| Reverse((schedule[place].tick(), place)));
        Self { schedule, waiting, outages: BTreeMap::new() }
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
        let due = self.faults.due(self.tick, &self.post.fresh);
        if due.is_empty() {
            return;
        }
        let mut sent = BTreeMap::<LinkId, Vec<Signal>>::new();
        self.post
            .fresh
            .drain(..)
            .for_each(|signal| sent.entry(signal.link).or_default().push(signal));
        for (_, fault) in due {
            let hit = fault.link().and_then(|link| sent.get_mut(&link));
            self.suffer(fault, hit.unwrap_or(&mut Vec::new()));
        }
        self.post.fresh.extend(sent.into_values().flatten());
        self.post.fresh.sort_unstable_by_key(|signal| signal.id);
    }

    fn suffer(&mut self, fault: Fault, hit: &mut Vec<Signal>) {
        match fault {
            Fault::Drop { .. } | Fault::Outage { .. } => {
                self.post.pending_count -= hit.len();
                hit.clear();
            }
            Fault::Delay { by, .. } => {
                hit.iter_mut().for_each(|signal| signal.deliver_tick = later(signal, by));
            }
            Fault::Duplicate { after, .. } => {
                for original in 0..hit.len() {
                    if !self.has_room() {
                        break;
                    }
                    let (id, deliver_tick) = (self.post.next_signal, later(&hit[original], after));
                    hit.push(Signal { id, deliver_tick, ..hit[original] });
                    self.post.next_signal += 1;
                    self.post.pending_count += 1;
                }
            }
            Fault::Flip { .. } => hit.iter_mut().for_each(|signal| signal.bit = !signal.bit),
            Fault::Crash { cell, .. } => self.forget(cell),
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
