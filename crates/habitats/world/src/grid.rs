//! Tiles: which are walls, which hold stations, and which are taken.

use crewlab_experiment::{Experiment, Heading, Point};
use crewlab_rules::Place;
use foldhash::fast::FixedState;
use hashbrown::HashSet;
use prefetch_index::prefetch_index;

use crate::bits::Bits;

/// A state copies a bitmap of the grid only while that is no larger than its cells are.
const DENSE_TILES_PER_CELL: usize = 512;

/// What stands on a tile, with its position in the experiment's list. Cells cannot sense valves.
pub(crate) type Station = (Place, u16);

/// Tiles are numbered row by row, inside a border of walls, so that a step needs no bounds test.
#[derive(Debug)]
pub(crate) struct Grid {
    stride: usize,
    tiles: usize,
    steps: [isize; 4],
    walls: Bits,
    /// For each 64 tiles: a bit for each that has a station, and how many stations come before.
    marks: Vec<(u64, usize)>,
    /// In order of tile.
    stations: Vec<Station>,
}

impl Grid {
    pub(crate) fn new(experiment: &Experiment) -> Self {
        let (stride, rows) =
            (usize::from(experiment.width) + 2, usize::from(experiment.height) + 2);
        let tiles = stride * rows;
        let mut grid = Self {
            stride,
            tiles,
            steps: [-stride.cast_signed(), 1, stride.cast_signed(), -1],
            walls: Bits::new(tiles),
            marks: vec![(0, 0); tiles.div_ceil(64)],
            stations: Vec::new(),
        };
        let top_and_bottom = (0..stride).flat_map(|x| [x, tiles - 1 - x]);
        let sides = (0..rows).flat_map(|y| [y * stride, (y + 1) * stride - 1]);
        top_and_bottom.chain(sides).for_each(|tile| grid.walls.set(tile, true));
        for &wall in &experiment.walls {
            grid.walls.set(grid.tile(wall), true);
        }
        grid.place_stations(experiment);
        grid
    }

    fn place_stations(&mut self, experiment: &Experiment) {
        let placed = |place| move |(at, position)| (position, (place, at as u16));
        let sources = experiment.sources.iter().map(|source| source.position).enumerate();
        let depots = experiment.depots.iter().map(|depot| depot.position).enumerate();
        let beacons = experiment.beacons.iter().map(|beacon| beacon.position).enumerate();
        let mut stations: Vec<(Point, Station)> = (sources.map(placed(Place::Source)))
            .chain(depots.map(placed(Place::Depot)))
            .chain(beacons.map(placed(Place::Beacon)))
            .collect();
        stations.sort_unstable_by_key(|&(position, _)| self.tile(position));
        for (position, station) in stations {
            let tile = self.tile(position);
            let (bits, before) = &mut self.marks[tile / 64];
            if *bits == 0 {
                *before = self.stations.len();
            }
            *bits |= 1 << (tile % 64);
            self.stations.push(station);
        }
    }

    #[inline]
    pub(crate) fn tile(&self, point: Point) -> usize {
        (usize::from(point.y) + 1) * self.stride + usize::from(point.x) + 1
    }

    #[inline]
    pub(crate) fn beside(&self, tile: usize, heading: Heading) -> usize {
        tile.wrapping_add_signed(self.steps[heading as usize])
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, tile: usize) {
        prefetch_index(&self.marks, tile / 64);
    }

    #[inline(always)]
    pub(crate) fn station(&self, tile: usize) -> Station {
        let ((bits, before), bit) = (self.marks[tile / 64], 1 << (tile % 64));
        if bits & bit == 0 {
            return (Place::Floor, 0);
        }
        self.stations[before + (bits & (bit - 1)).count_ones() as usize]
    }
}

/// The tiles that cells and assemblies take up.
#[derive(Debug)]
pub(crate) enum Occupancy {
    /// Walls are set too, so that one bit says whether a tile is free.
    Dense(Bits),
    Sparse(TileSet),
}

/// Never iterated, so its order cannot show. Its methods stay out of line, to keep the tick small.
#[derive(Debug)]
pub(crate) struct TileSet {
    tiles: HashSet<u32, FixedState>,
}

crate::clone_in_place!(TileSet { tiles });

impl TileSet {
    #[inline(never)]
    fn contains(&self, tile: usize) -> bool {
        self.tiles.contains(&(tile as u32))
    }

    #[inline(never)]
    fn shift(&mut self, from: usize, to: usize) {
        self.tiles.remove(&(from as u32));
        self.tiles.insert(to as u32);
    }
}

impl Occupancy {
    pub(crate) fn new(grid: &Grid, cells_max: usize) -> Self {
        if grid.tiles <= DENSE_TILES_PER_CELL * (cells_max + 4) {
            return Self::Dense(grid.walls.clone());
        }
        // At under half full, the table clears its tombstones in place and never grows.
        let tiles = HashSet::with_capacity_and_hasher(2 * cells_max + 2, FixedState::default());
        Self::Sparse(TileSet { tiles })
    }

    #[inline(always)]
    pub(crate) fn is_taken(&self, grid: &Grid, tile: usize) -> bool {
        match self {
            Self::Dense(taken) => taken.get(tile),
            Self::Sparse(taken) => grid.walls.get(tile) || taken.contains(tile),
        }
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, tile: usize) {
        match self {
            Self::Dense(tiles) => tiles.set(tile, true),
            Self::Sparse(tiles) => _ = tiles.tiles.insert(tile as u32),
        }
    }

    /// Frees a tile that is taken, and takes one that is free.
    #[inline(always)]
    pub(crate) fn shift(&mut self, from: usize, to: usize) {
        match self {
            Self::Dense(tiles) => [from, to].into_iter().for_each(|tile| tiles.flip(tile)),
            Self::Sparse(tiles) => tiles.shift(from, to),
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, tile: usize) {
        if let Self::Dense(tiles) = self {
            tiles.prefetch(tile);
        }
    }
}

impl Clone for Occupancy {
    fn clone(&self) -> Self {
        match self {
            Self::Dense(tiles) => Self::Dense(tiles.clone()),
            Self::Sparse(tiles) => Self::Sparse(tiles.clone()),
        }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (Self::Dense(tiles), Self::Dense(source)) => tiles.clone_from(source),
            (Self::Sparse(tiles), Self::Sparse(source)) => tiles.clone_from(source),
            (other, source) => *other = source.clone(),
        }
    }
}
