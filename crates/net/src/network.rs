//! The state of every link and signal.

use std::hash::Hasher;

use crewlab_experiment::{Link, Port, SparkId, Tick};
use crewlab_trace::{Signal, SignalOutcome};

use crate::{Outlet, Wire, Wiring};

/// Marks a port that holds no signal.
pub(crate) const EMPTY: u32 = u32::MAX;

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
    pub(crate) evidence: Option<SparkId>,
    pub(crate) link: u16,
    pub(crate) bit: bool,
}

impl Packet {
    #[inline]
    pub(crate) fn on(&self, link: &Link) -> Signal {
        Signal {
            id: self.id,
            link: link.id,
            from: link.from,
            to_cell: link.to_cell,
            to_port: link.to_port,
            bit: self.bit,
            sent_tick: self.sent,
            deliver_tick: self.due,
            receipt_spark: self.evidence,
        }
    }

    #[inline]
    pub(crate) fn signal(&self, wiring: &Wiring) -> Signal {
        self.on(&wiring.wires[usize::from(self.link)].link)
    }
}

/// The inputs and outputs of one cell or depot.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Node {
    /// For each port, a position in `arrived`.
    pub(crate) inbox: [u32; 4],
    outputs: [Fan; 4],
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
    pub(crate) nodes: Vec<Node>,
    fans: Vec<u16>,
    pub(crate) enabled: Vec<bool>,
    /// In order of id, so what was sent in the latest tick is at the back.
    pub(crate) pending: Vec<Packet>,
    /// What reached a port in the latest tick, taken since or not.
    pub(crate) arrived: Vec<Packet>,
    pub(crate) unread: usize,
    pub(crate) next_id: u64,
    /// Links that are down, sorted, each with the last tick whose signals it loses.
    pub(crate) outages: Vec<(usize, Tick)>,
}

crewlab_world::clone_in_place!(Network {
    nodes,
    fans,
    enabled,
    pending,
    arrived,
    unread,
    next_id,
    outages
});

impl Network {
    /// The network at tick 0, with room for all that a run without faults can hold.
    pub fn new(wiring: &Wiring) -> Self {
        let node = Node { inbox: [EMPTY; 4], outputs: [Fan::default(); 4] };
        let mut nodes = vec![node; wiring.cells + wiring.depots];
        for (node, port) in wiring.outlets.iter().map(|&outlet| wiring.node(outlet)) {
            nodes[node].outputs[port].len += 1;
        }
        let mut start = 0;
        for fan in nodes.iter_mut().flat_map(|node| &mut node.outputs) {
            start += std::mem::replace(fan, Fan { start, len: 0 }).len;
        }
        let in_flight: usize = wiring.wires.iter().map(|wire| wire.link.delay as usize).sum();
        let mut network = Self {
            nodes,
            fans: vec![0; wiring.wires.len()],
            enabled: wiring.wires.iter().map(|wire| wire.link.enabled).collect(),
            pending: Vec::with_capacity(in_flight.min(wiring.capacity)),
            arrived: Vec::with_capacity(wiring.wires.len()),
            unread: 0,
            next_id: 1,
            outages: Vec::new(),
        };
        (0..wiring.initial_links).for_each(|link| network.connect(wiring, link));
        network
    }

    /// Brings a blueprint's link into being, after all that its sender already has. Call it once.
    pub fn connect(&mut self, wiring: &Wiring, link: usize) {
        let (node, port) = wiring.node(wiring.outlets[link]);
        let fan = &mut self.nodes[node].outputs[port];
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
    #[inline]
    pub fn fan_out(&self, wiring: &Wiring, outlet: Outlet) -> u64 {
        let (node, port) = wiring.node(outlet);
        self.nodes[node].outputs[port].len.into()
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
        let (node, port) = wiring.node(outlet);
        let Fan { start, len } = self.nodes[node].outputs[port];
        let before = self.pending.len();
        for &link in &self.fans[start.into()..][..len.into()] {
            let wire = &wiring.wires[usize::from(link)];
            let due = tick + wire.link.delay;
            let packet = Packet { id: self.next_id, sent: tick, due, evidence, link, bit };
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
            log(&packet.on(&wire.link), outcome);
        }
        self.pending.len() > before
    }

    /// How many signals wait at ports.
    #[inline]
    pub fn unread(&self) -> usize {
        self.unread
    }

    /// The message that waits at a port.
    #[inline]
    pub fn read(&self, cell: usize, port: Port) -> Option<Message> {
        self.waiting(cell, port)
            .map(|packet| Message { bit: packet.bit, evidence: packet.evidence })
    }

    /// The whole signal that waits at a port.
    #[inline]
    pub fn inbox(&self, wiring: &Wiring, cell: usize, port: Port) -> Option<Signal> {
        self.waiting(cell, port).map(|packet| packet.signal(wiring))
    }

    /// Empties a port.
    #[inline]
    pub fn take(&mut self, wiring: &Wiring, cell: usize, port: Port) -> Option<Signal> {
        let signal = self.inbox(wiring, cell, port)?;
        self.nodes[cell].inbox[port.index()] = EMPTY;
        self.unread -= 1;
        Some(signal)
    }

    #[inline]
    fn waiting(&self, cell: usize, port: Port) -> Option<&Packet> {
        self.arrived.get(self.nodes[cell].inbox[port.index()] as usize)
    }

    /// Writes all that can affect a later tick or a fault at this one, given which tick this is and
    /// the order of births. Switches follow from the tick, and inboxes are about to be emptied.
    #[inline]
    pub fn write_key(&self, tick: Tick, key: &mut impl Hasher) {
        key.write_usize(self.pending.len());
        for packet in &self.pending {
            let flags = [packet.bit, packet.sent == tick, packet.evidence.is_some()];
            let wait = u64::from(packet.due.saturating_sub(tick));
            key.write_u32(packet.link.into());
            key.write_u64(flags.into_iter().fold(wait, |all, flag| all << 1 | u64::from(flag)));
            packet.evidence.into_iter().for_each(|spark| key.write_u32(spark.0));
        }
        key.write_usize(self.outages.len());
        for &(link, last) in &self.outages {
            key.write_usize(link);
            key.write_u32(last);
        }
    }
}
