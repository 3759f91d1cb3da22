//! Links, the queue and the inboxes. The shadow writes the signal log that a tick must have.

use std::collections::BTreeMap;

use crewlab_experiment::{Endpoint, Link, LinkId, Point, SparkId, Tick, ValidExperiment};
use crewlab_trace::{Signal, SignalEntry, SignalOutcome};

use super::{DECLARED, Shadow};

#[derive(Debug)]
pub(super) struct Post {
    /// The links that exist, in order of birth.
    pub(super) links: Vec<LinkId>,
    /// For each declared link, whether it is on.
    pub(super) enabled: Vec<bool>,
    /// The links that leave each port of each declared cell, then each depot.
    outlets: Vec<Vec<Link>>,
    /// What was queued in this tick, in order of id. These are all that its faults can hit.
    pub(super) fresh: Vec<Signal>,
    /// What was queued earlier, by the tick it is due. Each list is in order of id.
    calendar: BTreeMap<Tick, Vec<Signal>>,
    /// An emptied list of the calendar, kept for the next.
    spare: Vec<Signal>,
    pub(super) pending_count: usize,
    pub(super) next_signal: u64,
    /// The cells and ports that were delivered to in this tick.
    visited: Vec<(usize, usize)>,
    log: Vec<SignalEntry>,
}

impl Post {
    pub(super) fn new(experiment: &ValidExperiment) -> Self {
        Self {
            links: Vec::new(),
            enabled: experiment.all_links().map(|link| link.enabled).collect(),
            outlets: vec![Vec::new(); port_count(experiment) + experiment.depots.len()],
            fresh: Vec::new(),
            calendar: BTreeMap::new(),
            spare: Vec::new(),
            pending_count: 0,
            next_signal: 1,
            visited: Vec::new(),
            log: Vec::new(),
        }
    }

    pub(super) fn begin_tick(&mut self) {
        self.log.clear();
        for signal in self.fresh.drain(..) {
            let due = self.calendar.entry(signal.deliver_tick);
            due.or_insert_with(|| std::mem::take(&mut self.spare)).push(signal);
        }
    }

    pub(super) fn log(&mut self, signal: Signal, outcome: SignalOutcome) {
        self.log.push(SignalEntry { signal, outcome });
    }

    pub(super) fn pending(&self) -> Vec<Signal> {
        let mut pending: Vec<_> =
            self.calendar.values().flatten().chain(&self.fresh).copied().collect();
        pending.sort_by_key(|signal| signal.id);
        pending
    }
}

impl Shadow<'_> {
    pub(crate) fn signal_log(&self) -> &[SignalEntry] {
        &self.post.log
    }

    /// Empties the inboxes, until the log has `entries_max` entries. Says whether it got through.
    pub(crate) fn expire(&mut self, entries_max: usize) -> bool {
        self.post.visited.sort_unstable();
        for index in 0..self.post.visited.len() {
            let (cell, port) = self.post.visited[index];
            let Some(signal) = self.cells[cell].inbox[port] else { continue };
            if self.post.log.len() == entries_max {
                return false;
            }
            self.cells[cell].inbox[port] = None;
            self.post.log(signal, SignalOutcome::Expired);
        }
        self.post.visited.clear();
        true
    }

    /// Settles what is due, until the log has `entries_max` entries. Says whether it got through.
    pub(crate) fn settle(&mut self, entries_max: usize) -> bool {
        let Some(mut due) = self.post.calendar.remove(&self.tick) else { return true };
        let settled = due.len().min(entries_max - self.post.log.len());
        due.drain(..settled).for_each(|signal| self.arrive(signal));
        self.post.pending_count -= settled;
        if due.is_empty() {
            self.post.spare = due;
            return true;
        }
        self.post.calendar.insert(self.tick, due);
        false
    }

    fn arrive(&mut self, signal: Signal) {
        let (cell, port) = (self.living(signal.to_cell).expect(DECLARED), signal.to_port.index());
        let outcome = match self.hindrance(&signal) {
            Some(hindrance) => hindrance,
            None if self.cells[cell].inbox[port].is_some() => SignalOutcome::Full,
            None => {
                self.cells[cell].inbox[port] = Some(signal);
                self.post.visited.push((cell, port));
                SignalOutcome::Delivered
            }
        };
        self.post.log(signal, outcome);
    }

    /// Sends on every link that leaves `from`, and says whether any signal was queued.
    pub(super) fn emit(&mut self, from: Endpoint, bit: bool, evidence: Option<SparkId>) -> bool {
        let (outlet, pending_before) = (self.outlet(from), self.post.pending_count);
        for index in 0..self.post.outlets[outlet].len() {
            let link = self.post.outlets[outlet][index];
            let signal = Signal {
                id: self.post.next_signal,
                link: link.id,
                from,
                to_cell: link.to_cell,
                to_port: link.to_port,
                bit,
                sent_tick: self.tick,
                deliver_tick: self.tick + link.delay,
                receipt_spark: evidence,
            };
            self.post.next_signal += 1;
            let outcome = match self.hindrance(&signal) {
                Some(hindrance) => hindrance,
                None if !self.has_room() => SignalOutcome::Full,
                None => {
                    self.post.fresh.push(signal);
                    self.post.pending_count += 1;
                    SignalOutcome::Queued
                }
            };
            self.post.log(signal, outcome);
        }
        self.post.pending_count > pending_before
    }

    pub(super) fn has_room(&self) -> bool {
        self.post.pending_count < self.experiment.queue_capacity as usize
    }

    pub(super) fn connect(&mut self, link: &Link) {
        let outlet = self.outlet(link.from);
        self.post.outlets[outlet].push(*link);
        self.post.links.push(link.id);
    }

    /// What keeps a link from carrying now, at either end of a signal's flight.
    fn hindrance(&self, signal: &Signal) -> Option<SignalOutcome> {
        let to = Endpoint::Cell { id: signal.to_cell, port: signal.to_port };
        if !self.post.enabled[self.experiment.link_index(signal.link).expect(DECLARED)] {
            Some(SignalOutcome::Disabled)
        } else if !self.position(signal.from).is_adjacent(self.position(to)) {
            Some(SignalOutcome::NotAdjacent)
        } else {
            None
        }
    }

    /// Where an end of a link is. A child that is not yet born is at its site.
    pub(super) fn position(&self, end: Endpoint) -> Point {
        match end {
            Endpoint::Cell { id, .. } => match self.living(id) {
                Some(cell) => self.cells[cell].position,
                None => self.experiment.cell(id).expect(DECLARED).position,
            },
            Endpoint::Depot { id } => {
                self.experiment.depots[self.experiment.depot_index(id).expect(DECLARED)].position
            }
        }
    }

    fn outlet(&self, from: Endpoint) -> usize {
        match from {
            Endpoint::Cell { id, port } => {
                4 * self.experiment.cell_index(id).expect(DECLARED) + port.index()
            }
            Endpoint::Depot { id } => {
                port_count(self.experiment) + self.experiment.depot_index(id).expect(DECLARED)
            }
        }
    }
}

fn port_count(experiment: &ValidExperiment) -> usize {
    4 * (experiment.cells.len() + experiment.blueprints().len())
}
