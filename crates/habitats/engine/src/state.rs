//! All that a run changes.

use crewlab_construct::Workshop;
use crewlab_experiment::Tick;
use crewlab_net::{Network, Sender, Wire};
use crewlab_trace::Status;
use crewlab_world::{Meter, Physics};

use crate::roster::Roster;

/// A run, stopped between two ticks. Read it through [`Engine::view`](crate::Engine::view).
///
/// It belongs to the engine that started it, and methods of any other may panic on it.
/// `clone_from` reuses its memory.
#[derive(Debug)]
pub struct State {
    pub(crate) tick: Tick,
    pub(crate) status: Status,
    /// How many of the experiment's events have been applied.
    pub(crate) events_applied: usize,
    pub(crate) meter: Meter,
    pub(crate) parts: Parts,
    pub(crate) roster: Roster,
}

crewlab_world::clone_in_place!(State { tick, status, events_applied, meter, parts, roster });

/// The part of a state that actions change, apart from the meter that they pay.
#[derive(Debug)]
pub(crate) struct Parts {
    pub(crate) world: Physics,
    pub(crate) network: Network,
    pub(crate) workshop: Workshop,
}

crewlab_world::clone_in_place!(Parts { world, network, workshop });

impl State {
    /// The tick that it is in, or has just ended.
    #[inline]
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The work spent so far.
    #[inline]
    pub fn work(&self) -> u64 {
        self.meter.work()
    }
}

/// Whether the ends of a link are next to each other now. An unborn child counts as at its site.
#[inline(always)]
pub(crate) fn ends_are_adjacent(world: &Physics, wire: &Wire) -> bool {
    if wire.is_fixed {
        return true;
    }
    let from = match wire.sender {
        Sender::Cell(cell) => world.cell(cell.into()).position(),
        Sender::Depot(position) => position,
    };
    from.is_adjacent(world.cell(wire.recipient.into()).position())
}
