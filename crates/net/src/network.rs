//! The state of every link and signal.

use std::hash::Hasher;
use std::ops::Range;

use crewlab_experiment::{Port, SparkId, Tick};
use crewlab_trace::{Signal, SignalOutcome};

use crate::inboxes::Inboxes;
use crate::{Outlet, Wire, Wiring};

/// A bit, and where it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    /// What cells can read.
    pub bit: bool,
    /// What only observers can.
    pub evidence: Option<SparkId>,
}

/// A [`Signal`] without the fields that its link implies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packet {
    pub(crate) id: u64,
    pub(crate) sent: Tick,
    pub(crate) due: Tick,
    /// With `has_evidence`, an `Option` that packs into less room.
    pub(crate) evidence: SparkId,
    pub(crate) has_evidence: bool,
    pub(crate) link: u16,
    pub(crate) bit: bool,
}

impl Packet {
    #[inline(always)]
    fn message(&self) -> Message {
        Message { bit: self.bit, evidence: self.has_evidence.then_some(self.evidence) }
    }

    #[inline(always)]
    pub(crate) fn signal(&self, wiring: &Wiring) -> Signal {
        let link = &wiring.links[usize::from(self.link)];
        Signal {
            id: self.id,
            link: link.id,
            from: link.from,
            to_cell: link.to_cell,
            to_port: link.to_port,
            bit: self.bit,
            sent_tick: self.sent,
            deliver_tick: self.due,
            receipt_spark: self.message().evidence,
        }
    }
}

/// The stretch of `fans` that lists one output's links. Room for unborn links follows it.
#[derive(Clone, Copy, Debug, Default)]
struct Fan {
    start: u16,
    len: u16,
}

/// The signals in flight and in inboxes, and which links are on.
///
/// Methods panic if given a position that the experiment's lists do not have, or the [`Wiring`]
/// of another experiment.
#[derive(Debug)]
pub struct Network {
    /// One for each outlet.
    outputs: Vec<Fan>,
    fans: Vec<u16>,
    pub(crate) enabled: Vec<bool>,
    /// In order of id, so what was sent in the latest tick is at the back.
    pub(crate) pending: Vec<Packet>,
    pub(crate) inboxes: Inboxes,
    pub(crate) next_id: u64,
    /// Links that are down, sorted, each with the last tick whose signals it loses.
    pub(crate) outages: Vec<(usize, Tick)>,
}

crewlab_world::clone_in_place!(Network {
    outputs,
    fans,
    enabled,
    pending,
    inboxes,
    next_id,
    outages
});

impl Network {
    /// The network at tick 0, with room for all that a run without faults can hold.
    pub fn new(wiring: &Wiring) -> Self {
        let mut outputs = vec![Fan::default(); 4 * wiring.cells + wiring.depots];
        wiring.outlets.iter().for_each(|&outlet| outputs[wiring.number(outlet)].len += 1);
        let mut start = 0;
        for fan in &mut outputs {
            start += std::mem::replace(fan, Fan { start, len: 0 }).len;
        }
        let in_flight: usize = wiring.wires.iter().map(|wire| usize::from(wire.delay)).sum();
        let mut network = Self {
            outputs,
            fans: vec![0; wiring.wires.len()],
            enabled: wiring.links.iter().map(|link| link.enabled).collect(),
            pending: Vec::with_capacity(in_flight.min(wiring.capacity)),
            inboxes: Inboxes::new(wiring.cells, wiring.wires.len()),
            next_id: 1,
            outages: Vec::new(),
        };
        (0..wiring.initial_links).for_each(|link| network.connect(wiring, link));
        network
    }

    /// Brings a blueprint's link into being, after all that its sender already has. Call it once.
    pub fn connect(&mut self, wiring: &Wiring, link: usize) {
        let fan = &mut self.outputs[wiring.number(wiring.outlets[link])];
        self.fans[usize::from(fan.start + fan.len)] = link as u16;
        fan.len += 1;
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

    /// How many links leave `outlet`.
    #[inline(always)]
    pub fn fan_out(&self, wiring: &Wiring, outlet: Outlet) -> u64 {
        self.outputs[wiring.number(outlet)].len.into()
    }

    /// Sends `message` on each link that leaves `outlet`, and says whether any signal was queued.
    #[inline(always)]
    pub fn emit(
        &mut self,
        wiring: &Wiring,
        outlet: Outlet,
        Message { bit, evidence }: Message,
        tick: Tick,
        is_adjacent: impl Fn(&Wire) -> bool,
        mut log: impl FnMut(&Signal, SignalOutcome),
    ) -> bool {
        let Fan { start, len } = self.outputs[wiring.number(outlet)];
        let (has_evidence, evidence) = (evidence.is_some(), evidence.unwrap_or(SparkId(0)));
        let before = self.pending.len();
        for &link in &self.fans[start.into()..][..len.into()] {
            let wire = &wiring.wires[usize::from(link)];
            let due = tick + Tick::from(wire.delay);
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
                SignalOutcome::Queued
            };
            log(&packet.signal(wiring), outcome);
        }
        self.pending.len() > before
    }

    /// Reads what a send or a take by `cell` would read first, and gives a meaningless digest of it.
    ///
    /// In a large network each of those reads misses the cache and waits for the one before. This
    /// has no branch to mispredict, so calling it for many cells ahead of time overlaps the waits.
    #[inline(always)]
    pub fn warm(&self, wiring: &Wiring, cell: usize) -> u16 {
        let link = self.fans.get(usize::from(self.outputs[4 * cell].start));
        link.map_or(0, |&link| wiring.wires[usize::from(link)].recipient) ^ self.inboxes.warm(cell)
    }

    /// How many signals wait at ports.
    #[inline]
    pub fn unread(&self) -> usize {
        self.inboxes.count()
    }

    /// The first port of `cells` at which a signal waits, going cell by cell.
    #[inline(always)]
    pub fn first_unread(&self, cells: Range<usize>) -> Option<(usize, Port)> {
        self.inboxes.first(cells)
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

    /// Writes all that can affect a later tick or a fault at this one, given which tick this is and
    /// the order of births. Switches follow from the tick, and inboxes are about to be emptied.
    #[inline]
    pub fn write_key(&self, tick: Tick, key: &mut impl Hasher) {
        key.write_usize(self.pending.len());
        for packet in &self.pending {
            let flags = [packet.bit, packet.sent == tick, packet.has_evidence];
            let wait = u64::from(packet.due.saturating_sub(tick));
            key.write_u32(packet.link.into());
            key.write_u64(flags.into_iter().fold(wait, |all, flag| all << 1 | u64::from(flag)));
            packet.message().evidence.into_iter().for_each(|spark| key.write_u32(spark.0));
        }
        key.write_usize(self.outages.len());
        for &(link, last) in &self.outages {
            key.write_usize(link);
            key.write_u32(last);
        }
    }
}
