//! Signals leaving the queue.

use crewlab_experiment::Tick;
use crewlab_trace::{Signal, SignalOutcome};
use prefetch_index::prefetch_index;

use crate::{Network, Wire, Wiring};

/// The links of a longer queue do not stay in the cache, so they are fetched ahead.
const CACHED_SIGNALS_MAX: usize = 1024;

/// How many signals ahead a recipient is fetched. Its link is fetched twice as far ahead.
const AHEAD: usize = 16;

/// The world that signals arrive in.
pub trait Surroundings {
    /// Whether the ends of `wire` are next to each other now.
    fn is_adjacent(&self, wire: &Wire) -> bool;

    /// Learns that a signal for `cell` is soon to be settled.
    fn expect(&self, cell: usize);

    /// Learns what became of a signal.
    fn settled(&mut self, wire: &Wire, signal: &Signal, outcome: SignalOutcome);
}

impl Network {
    /// Takes each signal that is due at `tick` out of the queue, in order, and puts it at its port
    /// if it can get there. Any that still wait at ports are discarded first. Gives how many it took.
    ///
    /// It reads past signals that are not yet due. A link's delay is at most 16 ticks, which bounds
    /// what that adds to the cost of a signal however long the queue is.
    ///
    /// # Errors
    /// If more than `most` are due. It has then taken that many, and the rest stay in the queue.
    #[inline(always)]
    pub fn settle(
        &mut self,
        wiring: &Wiring,
        tick: Tick,
        most: u64,
        surroundings: &mut impl Surroundings,
    ) -> Result<u64, u64> {
        self.inboxes.clear();
        let (pending, mut kept) = (&mut self.pending[..], 0);
        for at in 0..pending.len() {
            if pending.len() > CACHED_SIGNALS_MAX
                && let Some(later) = pending.get(at + AHEAD..=at + 2 * AHEAD)
            {
                prefetch_index(&wiring.wires, later[AHEAD].link.into());
                prefetch_index(&self.enabled, later[AHEAD].link.into());
                let cell = wiring.wires[usize::from(later[0].link)].recipient.into();
                self.inboxes.prefetch_boxes(cell);
                surroundings.expect(cell);
            }
            let packet = &pending[at];
            if packet.due > tick {
                pending[kept] = pending[at];
                kept += 1;
                continue;
            }
            if (at - kept) as u64 == most {
                self.pending.drain(kept..at);
                return Err(most);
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
            surroundings.settled(wire, &packet.signal_on(wire), outcome);
        }
        let settled = pending.len() - kept;
        self.pending.truncate(kept);
        Ok(settled as u64)
    }
}
