//! Asking the processor for what the audit will read next.
//!
//! A log visits a large world in random order. But all of a tick's log is known before it is followed,
//! so the waits for memory can overlap. Nothing here changes the shadow, or trusts the log.

use crewlab_experiment::{CellId, Endpoint, Port};
use crewlab_rules::{Action, BitSource};
use crewlab_trace::{Activation, Signal};
use prefetch_index::prefetch_index;

use super::Shadow;
use super::ground::Station;
use super::signals::place;

/// A crew of no more cells than this stays in the cache.
const CACHED_CELLS_MAX: usize = 1500;

impl Shadow<'_> {
    /// Takes three later turns, the furthest first. Each fetch reads what the one before brought.
    #[inline]
    pub(crate) fn prefetch_turns(&self, [far, middle, near]: [&Activation; 3]) {
        if self.cells.len() <= CACHED_CELLS_MAX {
            return;
        }
        self.prefetch_cell(far.cell);
        self.ground.prefetch(far.position_before);
        self.ground.prefetch(far.position_after);
        match middle.action {
            Action::Send { port, bit } => {
                self.first_line(middle.cell, port)
                    .inspect(|&at| prefetch_index(&self.post.lines, at));
                if let BitSource::Message { port } = bit {
                    self.prefetch_inbox(middle.cell, port);
                }
            }
            Action::TakeMessage { port, .. } => self.prefetch_inbox(middle.cell, port),
            Action::Pickup | Action::Drop => self.prefetch_station(middle),
            Action::Wait
            | Action::Turn { .. }
            | Action::WriteMemory { .. }
            | Action::Route { .. }
            | Action::GatherMaterial { .. }
            | Action::Move { .. }
            | Action::Build { .. }
            | Action::Activate { .. }
            | Action::EditDirection { .. } => {}
        }
        if let Action::Pickup = near.action
            && let Some(Station::Source(at)) = self.ground.station(near.position_before)
        {
            prefetch_index(self.sources[usize::from(at)].as_slices().0, 0);
        }
    }

    /// Takes a later signal, which is to arrive.
    #[inline]
    pub(super) fn prefetch_arrival(&self, signal: Option<&Signal>) {
        if let Some(signal) = signal.filter(|_| self.cells.len() > CACHED_CELLS_MAX) {
            self.prefetch_cell(signal.to_cell);
            let line = self.experiment.link_index(signal.link);
            line.inspect(|&at| prefetch_index(&self.post.lines, at));
        }
    }

    #[inline]
    fn prefetch_cell(&self, id: CellId) {
        if let Some(cell) = self.experiment.cell_index(id) {
            prefetch_index(&self.cells, cell);
            prefetch_index(&self.positions, cell);
            prefetch_index(&self.is_alive, cell);
            prefetch_index(&self.post.first_lines, 4 * cell);
        }
    }

    fn first_line(&self, id: CellId, port: Port) -> Option<usize> {
        self.living(id)?;
        self.post.first_lines[self.outlet(Endpoint::Cell { id, port })].map(place)
    }

    fn prefetch_inbox(&self, id: CellId, port: Port) {
        if let Some(slip) = self.living(id).and_then(|cell| self.cells[cell].inbox[port.index()]) {
            prefetch_index(&self.post.arrived, place(slip));
        }
    }

    fn prefetch_station(&self, turn: &Activation) {
        match self.ground.station(turn.position_before) {
            Some(Station::Source(at)) => prefetch_index(&self.sources, at.into()),
            Some(Station::Beacon(at)) => {
                prefetch_index(&self.gauges, at.into());
                prefetch_index(&self.experiment.beacons, at.into());
            }
            _ => {}
        }
    }
}
