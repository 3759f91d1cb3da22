//! Asking the processor for what a turn will read.
//!
//! Cells act in random order, so in a large world each turn would wait for memory several times
//! over. These calls change nothing; made some turns ahead, they let the waits overlap.

use crewlab_rules::Place;
use prefetch_index::prefetch_index;

use crate::{Layout, Physics};

impl Physics {
    /// Fetches what every turn of `cell` reads. The other fetches read it, so make this one first.
    #[inline(always)]
    pub fn prefetch_cell(&self, cell: usize) {
        prefetch_index(&self.cells, cell);
    }

    /// Fetches the tiles ahead of `cell`.
    #[inline(always)]
    pub fn prefetch_step(&self, layout: &Layout, cell: usize) {
        let (grid, cell) = (&layout.grid, &self.cells[cell]);
        let tile = grid.tile(cell.position());
        let ahead = grid.beside(tile, cell.senses().heading());
        self.occupancy.prefetch(tile);
        self.occupancy.prefetch(ahead);
        grid.prefetch(ahead);
    }

    /// Fetches what `cell` holds, and the station that it stands on.
    #[inline(always)]
    pub fn prefetch_transfer(&self, layout: &Layout, cell: usize) {
        prefetch_index(&self.loads, cell);
        match self.cells[cell].station() {
            (Place::Source, source) => {
                prefetch_index(self.stations.source(layout, source), 0);
            }
            (Place::Beacon, beacon) => {
                prefetch_index(&layout.experiment.beacons, beacon);
                prefetch_index(self.stations.beacons(), beacon);
            }
            (Place::Floor | Place::Depot, _) => {}
        }
    }
}
