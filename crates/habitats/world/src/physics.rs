//! The state of the physical world, and movement within it.

use std::hash::Hasher;

use crewlab_experiment::{Edge, Heading, Point, Tick};
use crewlab_trace::Failure;

use crate::cell::Load;
use crate::grid::Occupancy;
use crate::{Barriers, Layout, LiveCell, Stations};

/// Everything physical that a run changes, in a few flat lists.
///
/// Methods panic if given a position that the experiment's lists do not have, or the [`Layout`]
/// of another experiment.
#[derive(Debug)]
pub struct Physics {
    /// One for each cell that can ever live. A child waits here, off the grid, until its birth.
    pub(crate) cells: Vec<LiveCell>,
    pub(crate) loads: Vec<Load>,
    pub(crate) occupancy: Occupancy,
    pub(crate) stations: Stations,
    barriers: Barriers,
}

crate::clone_in_place!(Physics { cells, loads, occupancy, stations, barriers });

/// A move that is open to a cell, from [`Physics::plan_step`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Step {
    cell: usize,
    heading: Heading,
    from: usize,
    to: usize,
}

impl Physics {
    /// The world at tick 0.
    pub fn new(layout: &Layout) -> Self {
        let experiment = layout.experiment();
        let cells: Vec<_> =
            experiment.all_cells().map(|cell| LiveCell::new(cell, &layout.grid)).collect();
        let mut world = Self {
            occupancy: Occupancy::new(&layout.grid, cells.len()),
            loads: vec![Load::EMPTY; cells.len()],
            cells,
            stations: Stations::new(layout),
            barriers: Barriers::new(layout),
        };
        experiment.cells.iter().for_each(|cell| world.occupy(layout, cell.position));
        world
    }

    /// A cell, by its position among all that can ever live.
    #[inline]
    pub fn cell(&self, cell: usize) -> &LiveCell {
        &self.cells[cell]
    }

    /// [`cell`](Self::cell), to change.
    #[inline]
    pub fn cell_mut(&mut self, cell: usize) -> &mut LiveCell {
        &mut self.cells[cell]
    }

    /// The stations.
    #[inline]
    pub fn stations(&self) -> &Stations {
        &self.stations
    }

    /// The stations, to change.
    #[inline]
    pub fn stations_mut(&mut self) -> &mut Stations {
        &mut self.stations
    }

    /// The edges that stop movement.
    #[inline]
    pub fn barriers(&self) -> &Barriers {
        &self.barriers
    }

    /// The edges that stop movement, to change.
    #[inline]
    pub fn barriers_mut(&mut self) -> &mut Barriers {
        &mut self.barriers
    }

    /// Whether a tile of the grid is a wall, or holds a cell or an assembly.
    pub fn is_taken(&self, layout: &Layout, point: Point) -> bool {
        self.occupancy.is_taken(&layout.grid, layout.grid.tile(point))
    }

    /// Takes up a tile, for an assembly and then for the child that it becomes.
    pub fn occupy(&mut self, layout: &Layout, point: Point) {
        self.occupancy.take(layout.grid.tile(point));
    }

    /// Whether anything stops a step from a tile of the grid.
    #[inline(always)]
    pub fn is_obstructed(&self, layout: &Layout, from: Point, heading: Heading) -> bool {
        let grid = &layout.grid;
        let is_taken = self.occupancy.is_taken(grid, grid.beside(grid.tile(from), heading));
        if self.barriers.is_empty() {
            return is_taken;
        }
        std::hint::cold_path();
        is_taken || self.barriers.obstructs(layout, Edge::between(from, ahead(from, heading)))
    }

    /// Finds whether the cell is mobile, and the way open.
    ///
    /// # Errors
    /// [`Failure::MovementBlocked`].
    #[inline(always)]
    pub fn plan_step(
        &self,
        layout: &Layout,
        cell: usize,
        heading: Heading,
    ) -> Result<Step, Failure> {
        let live = &self.cells[cell];
        if !live.is_mobile() || self.is_obstructed(layout, live.position(), heading) {
            return Err(Failure::MovementBlocked);
        }
        let from = layout.grid.tile(live.position());
        Ok(Step { cell, heading, from, to: layout.grid.beside(from, heading) })
    }

    /// Moves a cell one tile, and faces it that way.
    #[inline(always)]
    pub fn step(&mut self, layout: &Layout, Step { cell, heading, from, to }: Step) {
        let cell = &mut self.cells[cell];
        cell.stand(ahead(cell.position(), heading), layout.grid.station(to));
        cell.face(heading);
        self.occupancy.shift(from, to);
    }

    /// Writes all that can affect a cell after `tick`, apart from the switches that events set.
    #[inline]
    pub fn write_key(&self, tick: Tick, key: &mut impl Hasher) {
        (0..self.cells.len()).for_each(|cell| self.write_cell_key(cell, key));
        self.stations.write_key(key);
        self.barriers.write_key(tick, key);
    }
}

/// The next tile, where that is known to be on the grid.
#[inline]
fn ahead(from: Point, heading: Heading) -> Point {
    const STEPS: [(i16, i16); 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];
    let (east, south) = STEPS[heading as usize];
    Point::new(from.x.wrapping_add_signed(east), from.y.wrapping_add_signed(south))
}
