//! The state of every link and signal.

use std::hash::Hasher;
use std::ops::Range;

use crewlab_experiment::{CellId, Port, SparkId, Tick, ValidExperiment};
use crewlab_trace::{Signal, SignalOutcome};
use prefetch_index::prefetch_index;

use crate::inboxes::Inboxes;
use crate::packet::{Message, Packet};
use crate::{Outlet, Wire, Wiring};

/// The links that a message is about to take, from [`Network::plan_emission`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Emission(Range<usize>);

impl Emission {
    /// How many there are.
    #[inline(always)]
    pub fn links(&self) -> u64 {
        self.0.end.wrapping_sub(self.0.start) as u64
    }
}

/// Holds the place in `fans` of a link that is not yet born. No link has this position.
const UNBORN: u16 = u16::MAX;

/// The signals in flight and in inboxes, and which links are on.
///
/// Methods panic if given a position that the experiment's lists do not have, or the [`Wiring`]
/// of another experiment.
#[derive(Debug)]
pub struct Network {
    /// The links of each outlet in turn, in order of birth.
    fans: Vec<u16>,
    pub(crate) enabled: Vec<bool>,
    /// In order of id until it is [sorted](Self::sort). What was sent in the latest tick is at the back.
    pub(crate) pending: Vec<Packet>,
    pub(crate) inboxes: Inboxes,
    pub(crate) next_id: u64,
    /// Links that are down, sorted, each with the last tick whose signals it loses.
    pub(crate) outages: Vec<(usize, Tick)>,
    /// For each link that keeps order, when its last signal is or was due. Empty if no link does.
    pub(crate) tails: Vec<Tick>,
    /// After this tick, so many signals at the front of the queue were [put beyond faults](Self::close).
    closed: Option<(Tick, usize)>,
}

crewlab_world::clone_in_place!(Network {
    fans,
    enabled,
    pending,
    inboxes,
    next_id,
    outages,
    tails,
    closed
});

impl Network {
    /// The network at tick 0, with room for all that a run without faults can hold.
    pub fn new(experiment: &ValidExperiment, wiring: &Wiring) -> Self {
        let mut fans = vec![UNBORN; wiring.wires.len()];
        let mut filled = vec![0; fans.len()];
        for (link, &outlet) in (0..).zip(&wiring.outlets[..experiment.links.len()]) {
            let start = wiring.fan(outlet).start;
            fans[start + filled[start]] = link;
            filled[start] += 1;
        }
        let in_flight: usize = wiring.wires.iter().map(|wire| usize::from(wire.delay)).sum();
        let any_fifo = wiring.wires.iter().any(|wire| wire.fifo);
        Self {
            tails: if any_fifo { vec![0; fans.len()] } else { Vec::new() },
            fans,
            enabled: experiment.all_links().map(|link| link.enabled).collect(),
            pending: Vec::with_capacity(in_flight.min(wiring.capacity)),
            inboxes: Inboxes::new(wiring.cells, wiring.wires.len()),
            next_id: 1,
            outages: Vec::new(),
            closed: None,
        }
    }

    /// Brings a blueprint's link into being, after all that its sender already has. Call it once.
    pub fn connect(&mut self, wiring: &Wiring, link: usize) {
        let next = self.fan(wiring, wiring.outlets[link]).end;
        self.fans[next] = link as u16;
    }

    /// The stretch of `fans` that lists the living links of `outlet`.
    #[inline(always)]
    fn fan(&self, wiring: &Wiring, outlet: Outlet) -> Range<usize> {
        let mut fan = wiring.fan(outlet);
        while fan.start < fan.end && self.fans[fan.end - 1] == UNBORN {
            std::hint::cold_path();
            fan.end -= 1;
        }
        fan
    }

    /// Whether a link is on.
    #[inline]
    pub fn is_enabled(&self, link: usize) -> bool {
        self.enabled[link]
    }

    /// Switches a link. Its signals stay in flight.
    pub fn set_enabled(&mut self, link: usize, enabled: bool) {
        self.enabled[link] = enabled;
    }

    /// The id that the next signal will have.
    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    /// The signals in flight, in queue order.
    #[inline]
    pub fn pending<'a>(
        &'a self,
        wiring: &'a Wiring,
    ) -> impl DoubleEndedIterator<Item = Signal> + ExactSizeIterator + Clone + 'a {
        self.pending.iter().map(|packet| packet.signal(wiring))
    }

    /// The living links that leave `outlet` and are on, and whether it has any that are not yet born.
    pub fn outgoing<'a>(
        &'a self,
        wiring: &'a Wiring,
        outlet: Outlet,
    ) -> (impl Iterator<Item = &'a Wire>, bool) {
        let fan = self.fan(wiring, outlet);
        let has_unborn = fan != wiring.fan(outlet);
        let links = self.fans[fan].iter().map(|&link| usize::from(link));
        (links.filter(|&link| self.enabled[link]).map(|link| &wiring.wires[link]), has_unborn)
    }

    /// Finds the links that leave `outlet`.
    #[inline(always)]
    pub fn plan_emission(&self, wiring: &Wiring, outlet: Outlet) -> Emission {
        Emission(self.fan(wiring, outlet))
    }

    /// Sends `message` on each of those links, and says whether any signal was queued.
    #[inline(always)]
    pub fn emit(
        &mut self,
        wiring: &Wiring,
        Emission(fan): Emission,
        Message { bit, evidence }: Message,
        tick: Tick,
        is_adjacent: impl Fn(&Wire) -> bool,
        mut log: impl FnMut(&Signal, SignalOutcome),
    ) -> bool {
        let (has_evidence, evidence) = (evidence.is_some(), evidence.unwrap_or(SparkId(0)));
        let mut any_queued = false;
        for at in fan {
            let link = self.fans[at];
            let wire = &wiring.wires[usize::from(link)];
            let mut due = tick + Tick::from(wire.delay);
            if wire.fifo {
                std::hint::cold_path();
                due = due.max(self.tails[usize::from(link)].saturating_add(1));
            }
            let packet =
                Packet { id: self.next_id, sent: tick, due, evidence, has_evidence, link, bit };
            self.next_id += 1;
            let outcome = if !self.enabled[usize::from(link)] {
                SignalOutcome::Disabled
            } else if !is_adjacent(wire) {
                SignalOutcome::NotAdjacent
            } else if self.pending.len() >= wiring.capacity {
                SignalOutcome::Full
            } else {
                self.pending.push(packet);
                if wire.fifo {
                    self.tails[usize::from(link)] = due;
                }
                any_queued = true;
                SignalOutcome::Queued
            };
            log(&packet.signal_on(wire), outcome);
        }
        any_queued
    }

    /// Asks the processor for the tables of `cell`, which the other fetches read. None of them
    /// changes anything: made some turns ahead, they spare a large network the wait for memory.
    #[inline(always)]
    pub fn prefetch_cell(&self, wiring: &Wiring, cell: usize) {
        wiring.prefetch_fans(cell);
        self.inboxes.prefetch_boxes(cell);
    }

    /// Fetches the first link that leaves `outlet`.
    #[inline(always)]
    pub fn prefetch_emission(&self, wiring: &Wiring, outlet: Outlet) {
        if let Some(&link) = self.fans.get(wiring.fan(outlet).start) {
            // A wire may end in the line where the next one starts.
            prefetch_index(&wiring.wires, link.into());
            prefetch_index(&wiring.wires, usize::from(link) + 1);
            prefetch_index(&self.enabled, link.into());
        }
    }

    /// Fetches the signal that waits at a port.
    #[inline(always)]
    pub fn prefetch_signal(&self, cell: usize, port: Port) {
        self.inboxes.prefetch_packet(cell, port);
    }

    /// How many signals wait at ports.
    #[inline]
    pub fn unread(&self) -> usize {
        self.inboxes.count()
    }

    /// Empties up to `most` of the ports of `cells`, cell by cell, and says how many it did.
    #[inline(always)]
    pub fn expire(
        &mut self,
        wiring: &Wiring,
        cells: Range<usize>,
        most: u64,
        mut log: impl FnMut(usize, Port, &Signal),
    ) -> u64 {
        self.inboxes
            .drain(cells, most, |cell, port, packet| log(cell, port, &packet.signal(wiring)))
    }

    /// The message that waits at a port.
    #[inline(always)]
    pub fn read(&self, cell: usize, port: Port) -> Option<Message> {
        self.inboxes.get(cell, port).map(Packet::message)
    }

    /// The whole signal that waits at a port.
    #[inline]
    pub fn inbox(&self, wiring: &Wiring, cell: usize, port: Port) -> Option<Signal> {
        self.inboxes.get(cell, port).map(|packet| packet.signal(wiring))
    }

    /// Empties a port.
    #[inline(always)]
    pub fn take(&mut self, wiring: &Wiring, cell: usize, port: Port) -> Option<Signal> {
        self.inboxes.take(cell, port).map(|packet| packet.signal(wiring))
    }

    /// Where the signals start that a fault after `tick` can still strike.
    #[inline]
    pub(crate) fn first_open(&self, tick: Tick) -> usize {
        match self.closed {
            Some((at, count)) if at == tick => count,
            _ => self.pending.partition_point(|packet| packet.sent < tick),
        }
    }

    /// After `tick`: sorts the queue, keeping the order only of signals that may race for a port.
    /// Nothing else depends on that order, unless fuel ends among the arrivals of a tick.
    pub fn sort(&mut self, wiring: &Wiring, tick: Tick) {
        self.sort_with(wiring, |packet, _| packet.sent == tick);
    }

    /// As [`sort`](Self::sort), once faults have finished with every port up to `last`. The new
    /// signals for those ports then count as old ones.
    pub fn close(&mut self, wiring: &Wiring, tick: Tick, last: (CellId, Port)) {
        let is_open =
            |packet: &Packet, wire: &Wire| packet.sent == tick && (wire.to_cell, wire.port) > last;
        self.sort_with(wiring, is_open);
        let is_closed = |packet: &Packet| !is_open(packet, &wiring.wires[usize::from(packet.link)]);
        self.closed = Some((tick, self.pending.partition_point(is_closed)));
    }

    fn sort_with(&mut self, wiring: &Wiring, is_open: impl Fn(&Packet, &Wire) -> bool) {
        self.pending.sort_by_key(|packet| {
            let wire = &wiring.wires[usize::from(packet.link)];
            let is_open = is_open(packet, wire);
            // A fault can still put off an open one.
            (is_open, wire.recipient, wire.port.index(), if is_open { 0 } else { packet.due })
        });
    }

    /// After [`sort`](Self::sort): removes each signal that is bound to find its port taken by an
    /// equal one. Says how many of them were due by tick `last`.
    pub fn shed(&mut self, tick: Tick, last: Tick) -> u64 {
        let (open, before) = (self.first_open(tick), self.pending.len());
        let (mut count, mut at) = (0, 0);
        self.pending.dedup_by(|next, kept| {
            at += 1;
            let is_spare = at < open
                && (next.link, next.due, next.message()) == (kept.link, kept.due, kept.message());
            count += u64::from(is_spare && next.due <= last);
            is_spare
        });
        if let Some((_, closed)) = &mut self.closed {
            *closed = open - (before - self.pending.len());
        }
        count
    }

    /// Writes all that can affect a later tick or a fault at this one, given which tick this is and
    /// the order of births. Switches follow from the tick, and inboxes are about to be emptied.
    #[inline]
    pub fn write_key(&self, tick: Tick, key: &mut impl Hasher) {
        key.write_usize(self.pending.len());
        let open = self.first_open(tick);
        for (at, packet) in self.pending.iter().enumerate() {
            let flags = [packet.bit, at >= open, packet.has_evidence];
            let wait = u64::from(packet.due.saturating_sub(tick));
            key.write_u32(packet.link.into());
            key.write_u64(flags.into_iter().fold(wait, |all, flag| all << 1 | u64::from(flag)));
            packet.message().evidence.into_iter().for_each(|spark| key.write_u32(spark.0));
        }
        key.write_usize(self.outages.len());
        for &(link, last) in &self.outages {
            key.write_usize(link);
            key.write_u32(last.saturating_sub(tick));
        }
    }
}
