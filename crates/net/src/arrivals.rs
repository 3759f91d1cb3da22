//! Signals leaving the queue.

use crewlab_experiment::Tick;
use crewlab_trace::{Signal, SignalOutcome};

use crate::{Network, Wire, Wiring};

/// The world that signals arrive in.
pub trait Surroundings {
    /// Why arrivals stopped.
    type Stop;

    /// Pays for the next arrival.
    ///
    /// # Errors
    /// If it cannot. That signal and the later ones then stay in the queue.
    fn pay(&mut self) -> Result<(), Self::Stop>;

    /// Whether the ends of `wire` are next to each other now.
    fn is_adjacent(&self, wire: &Wire) -> bool;

    /// Learns what became of a signal.
    fn settled(&mut self, wire: &Wire, signal: &Signal, outcome: SignalOutcome);
}

impl Network {
    /// Takes each signal that is due at `tick` out of the queue, in order, and puts it at its port
    /// if it can get there. Any that still wait at ports are discarded first.
    ///
    /// It reads past signals that are not yet due. A link's delay is at most 16 ticks, which bounds
    /// what that adds to the cost of a signal however long the queue is.
    ///
    /// # Errors
    /// The first error of [`Surroundings::pay`].
    #[inline(always)]
    pub fn settle<S: Surroundings>(
        &mut self,
        wiring: &Wiring,
        tick: Tick,
        surroundings: &mut S,
    ) -> Result<(), S::Stop> {
        self.inboxes.clear();
        let (pending, mut kept) = (&mut self.pending[..], 0);
        for at in 0..pending.len() {
            let packet = pending[at];
            if packet.due > tick {
                pending[kept] = packet;
                kept += 1;
                continue;
            }
            if let Err(stop) = surroundings.pay() {
                self.pending.drain(kept..at);
                return Err(stop);
            }
            let wire = &wiring.wires[usize::from(packet.link)];
            let outcome = if !self.enabled[usize::from(packet.link)] {
                SignalOutcome::Disabled
            } else if !surroundings.is_adjacent(wire) {
                SignalOutcome::NotAdjacent
            } else if self.inboxes.put(wire.recipient.into(), wire.port, packet) {
                SignalOutcome::Delivered
            } else {
                SignalOutcome::Full
            };
            surroundings.settled(wire, &packet.signal(wiring), outcome);
        }
        self.pending.truncate(kept);
        Ok(())
    }
}
