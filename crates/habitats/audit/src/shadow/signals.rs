//! Links, the queue and the inboxes. The shadow writes the signal log that a tick must have.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use crewlab_experiment::{Endpoint, Link, LinkId, Point, Port, SparkId, Tick, ValidExperiment};
use crewlab_trace::{Signal, SignalEntry, SignalOutcome};

use super::{AHEAD, DECLARED, Shadow};

/// A place in a list of at most 65,535, counted from 1, or none.
pub(super) type Slip = Option<NonZeroU16>;

fn slip(place: usize) -> Slip {
    NonZeroU16::new(place as u16 + 1)
}

pub(super) fn place(slip: NonZeroU16) -> usize {
    usize::from(slip.get()) - 1
}

/// A declared link as it is now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    link: Link,
    pub(super) enabled: bool,
    /// Whether neither end can move. They began side by side.
    is_fixed: bool,
    /// The next to be born of the lines that leave its outlet.
    next: Slip,
}

#[derive(Debug)]
pub(super) struct Post {
    /// The links that exist, in order of birth.
    pub(super) links: Vec<LinkId>,
    pub(super) lines: Vec<Line>,
    /// The first and last lines that leave each port of each declared cell, then each depot.
    pub(super) first_lines: Vec<Slip>,
    last_lines: Vec<Slip>,
    /// What reached a port in this tick. A link fills at most one.
    pub(super) arrived: Vec<Signal>,
    /// What was queued in this tick, in order of id. These are all that its faults can hit.
    pub(super) fresh: Vec<Signal>,
    /// What was queued earlier, by the tick it is due. Each list is in order of id.
    calendar: BTreeMap<Tick, Vec<Signal>>,
    /// When the last signal in the calendar is or was due, for each link that keeps order.
    last_due: BTreeMap<LinkId, Tick>,
    /// An emptied list of the calendar, kept for the next.
    spare: Vec<Signal>,
    pub(super) pending_count: usize,
    pub(super) next_signal: u64,
    /// A bit for each port at which a signal waits, four to a cell in order of birth.
    unread: Vec<u64>,
    log: Vec<SignalEntry>,
}

impl Post {
    pub(super) fn new(experiment: &ValidExperiment) -> Self {
        let is_still = |id| experiment.cell(id).is_some_and(|cell| !cell.mobile);
        let line = |&link: &Link| {
            let sender_is_still = !matches!(link.from, Endpoint::Cell { id, .. } if !is_still(id));
            let is_fixed = sender_is_still && is_still(link.to_cell);
            Line { link, enabled: link.enabled, is_fixed, next: None }
        };
        let outlets = port_count(experiment) + experiment.depots.len();
        Self {
            links: Vec::new(),
            lines: experiment.all_links().map(line).collect(),
            first_lines: vec![None; outlets],
            last_lines: vec![None; outlets],
            arrived: Vec::new(),
            fresh: Vec::new(),
            calendar: BTreeMap::new(),
            last_due: BTreeMap::new(),
            spare: Vec::new(),
            pending_count: 0,
            next_signal: 1,
            unread: vec![0; port_count(experiment).div_ceil(64)],
            log: Vec::new(),
        }
    }

    pub(super) fn begin_tick(&mut self, experiment: &ValidExperiment) {
        self.log.clear();
        for signal in self.fresh.drain(..) {
            if experiment.link(signal.link).is_some_and(|link| link.fifo) {
                self.last_due.insert(signal.link, signal.deliver_tick);
            }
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
        for word in 0..self.post.unread.len() {
            while self.post.unread[word] != 0 {
                let port = 64 * word + self.post.unread[word].trailing_zeros() as usize;
                let (cell, port) = (self.born[port / 4], Port::ALL[port % 4]);
                if self.post.log.len() == entries_max {
                    return false;
                }
                let signal = self.take_from(cell, port).expect("an unread port holds a signal");
                self.post.log(signal, SignalOutcome::Expired);
            }
        }
        self.post.arrived.clear();
        true
    }

    /// Empties a port.
    pub(super) fn take_from(&mut self, cell: usize, port: Port) -> Option<Signal> {
        let slip = self.cells[cell].inbox[port.index()].take()?;
        self.flip_unread(cell, port);
        Some(self.post.arrived[place(slip)])
    }

    fn flip_unread(&mut self, cell: usize, port: Port) {
        let bit = 4 * usize::from(self.cells[cell].seniority) + port.index();
        self.post.unread[bit / 64] ^= 1 << (bit % 64);
    }

    pub(super) fn inbox(&self, cell: usize, port: Port) -> Option<&Signal> {
        self.cells[cell].inbox[port.index()].map(|slip| &self.post.arrived[place(slip)])
    }

    /// Settles what is due, until the log has `entries_max` entries. Says whether it got through.
    pub(crate) fn settle(&mut self, entries_max: usize) -> bool {
        let Some(mut due) = self.post.calendar.remove(&self.tick) else { return true };
        let settled = due.len().min(entries_max - self.post.log.len());
        for at in 0..settled {
            self.prefetch_arrival(due.get(at + 2 * AHEAD));
            self.arrive(due[at]);
        }
        due.drain(..settled);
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
        let line = &self.post.lines[self.experiment.link_index(signal.link).expect(DECLARED)];
        let outcome = match self.hindrance(line) {
            Some(hindrance) => hindrance,
            None if self.cells[cell].inbox[port].is_some() => SignalOutcome::Full,
            None => {
                self.cells[cell].inbox[port] = slip(self.post.arrived.len());
                self.post.arrived.push(signal);
                self.flip_unread(cell, signal.to_port);
                SignalOutcome::Delivered
            }
        };
        self.post.log(signal, outcome);
    }

    /// Sends on every link that leaves `from`, and says whether any signal was queued.
    pub(super) fn emit(&mut self, from: Endpoint, bit: bool, evidence: Option<SparkId>) -> bool {
        let pending_before = self.post.pending_count;
        let mut next = self.post.first_lines[self.outlet(from)];
        while let Some(line) = next.map(|slip| self.post.lines[place(slip)]) {
            let link = line.link;
            next = line.next;
            let behind = self.post.last_due.get(&link.id).map_or(0, |due| due.saturating_add(1));
            let signal = Signal {
                id: self.post.next_signal,
                link: link.id,
                from,
                to_cell: link.to_cell,
                to_port: link.to_port,
                bit,
                sent_tick: self.tick,
                deliver_tick: behind.max(self.tick + link.delay),
                receipt_spark: evidence,
            };
            self.post.next_signal += 1;
            let outcome = match self.hindrance(&line) {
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
        let line = slip(self.experiment.link_index(link.id).expect(DECLARED));
        match std::mem::replace(&mut self.post.last_lines[outlet], line) {
            Some(last) => self.post.lines[place(last)].next = line,
            None => self.post.first_lines[outlet] = line,
        }
        self.post.links.push(link.id);
    }

    /// What keeps a link from carrying now, at either end of a signal's flight.
    fn hindrance(&self, &Line { link, enabled, is_fixed, .. }: &Line) -> Option<SignalOutcome> {
        let to = Endpoint::Cell { id: link.to_cell, port: link.to_port };
        if !enabled {
            Some(SignalOutcome::Disabled)
        } else if !is_fixed && !self.position(link.from).is_adjacent(self.position(to)) {
            Some(SignalOutcome::NotAdjacent)
        } else {
            None
        }
    }

    /// Where an end of a link is. A child that is not yet born is at its site.
    pub(super) fn position(&self, end: Endpoint) -> Point {
        match end {
            Endpoint::Cell { id, .. } => {
                self.positions[self.experiment.cell_index(id).expect(DECLARED)]
            }
            Endpoint::Depot { id } => {
                self.experiment.depots[self.experiment.depot_index(id).expect(DECLARED)].position
            }
        }
    }

    pub(super) fn outlet(&self, from: Endpoint) -> usize {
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
