//! Signals leaving the queue.

use crewlab_experiment::Tick;
use crewlab_trace::{Signal, SignalOutcome};

use crate::{Network, Wire, Wiring};

/// One pass over the signals that are due, in queue order. Those not settled when it is dropped
/// stay in the queue.
///
/// It reads past signals that are not yet due. A link's delay is at most 16 ticks, which bounds
/// what that adds to the cost of a signal however long the queue is.
#[derive(Debug)]
pub struct Arrivals<'a> {
    network: &'a mut Network,
    wiring: &'a Wiring,
    tick: Tick,
    /// The queue is `..kept` followed by `next..`.
    kept: usize,
    next: usize,
}

impl Network {
    /// Starts on the signals that are due at `tick`. Any that still wait at ports are discarded.
    #[inline]
    pub fn arrivals<'a>(&'a mut self, wiring: &'a Wiring, tick: Tick) -> Arrivals<'a> {
        self.inboxes.clear();
        Arrivals { network: self, wiring, tick, kept: 0, next: 0 }
    }
}

impl<'a> Arrivals<'a> {
    /// Whether another signal is due.
    #[inline(always)]
    pub fn any_left(&mut self) -> bool {
        let pending = &mut self.network.pending;
        while let Some(&packet) = pending.get(self.next) {
            if packet.due <= self.tick {
                return true;
            }
            pending[self.kept] = packet;
            self.kept += 1;
            self.next += 1;
        }
        false
    }

    /// Takes the next due signal out of the queue, and puts it at its port if it can get there.
    #[inline(always)]
    pub fn settle(
        &mut self,
        is_adjacent: impl Fn(&Wire) -> bool,
    ) -> Option<(&'a Wire, Signal, SignalOutcome)> {
        if !self.any_left() {
            return None;
        }
        let network = &mut *self.network;
        let packet = network.pending[self.next];
        self.next += 1;
        let wire = &self.wiring.wires[usize::from(packet.link)];
        let outcome = if !network.enabled[usize::from(packet.link)] {
            SignalOutcome::Disabled
        } else if !is_adjacent(wire) {
            SignalOutcome::NotAdjacent
        } else if network.inboxes.put(wire.recipient.into(), wire.port, packet) {
            SignalOutcome::Delivered
        } else {
            SignalOutcome::Full
        };
        Some((wire, packet.signal(self.wiring), outcome))
    }
}

impl Drop for Arrivals<'_> {
    #[inline]
    fn drop(&mut self) {
        let pending = &mut self.network.pending;
        if self.next < pending.len() {
            pending.copy_within(self.next.., self.kept);
        }
        pending.truncate(pending.len() - (self.next - self.kept));
    }
}
