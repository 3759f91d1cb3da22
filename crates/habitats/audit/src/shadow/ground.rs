//! What stands on each tile, and which edges obstruct.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_experiment::{Edge, Point, Tick, ValidExperiment};
use foldhash::fast::FixedState;
use hashbrown::HashMap;

/// What can take up a tile. No two of these are ever on one.
pub(super) const FREE: u8 = 0;
const WALL: u8 = 1;
pub(super) const CELL: u8 = 2;
pub(super) const SITE: u8 = 3;

/// A station that a cell can stand on and use, with its place in its list.
#[derive(Clone, Copy, Debug)]
pub(super) enum Station {
    Source(u16),
    Depot(u16),
    Beacon(u16),
}

#[derive(Debug)]
pub(super) struct Ground {
    width: u16,
    height: u16,
    /// Plain zeros, so that the empty parts of a large grid are never paged in.
    tiles: Vec<u8>,
    /// Never iterated, so its order cannot show.
    stations: HashMap<Point, Station, FixedState>,
    /// The edges that events have closed.
    pub(super) closed: BTreeSet<Edge>,
    /// The last tick at which a fault obstructs each edge.
    pub(super) blocked_through: BTreeMap<Edge, Tick>,
}

impl Ground {
    pub(super) fn new(experiment: &ValidExperiment) -> Self {
        let sources = experiment.sources.iter().map(|source| source.position);
        let depots = experiment.depots.iter().map(|depot| depot.position);
        let beacons = experiment.beacons.iter().map(|beacon| beacon.position);
        let stations = (sources.zip((0..=u16::MAX).map(Station::Source)))
            .chain(depots.zip((0..=u16::MAX).map(Station::Depot)))
            .chain(beacons.zip((0..=u16::MAX).map(Station::Beacon)));
        let (width, height) = (experiment.width, experiment.height);
        let mut ground = Self {
            width,
            height,
            tiles: vec![FREE; usize::from(width) * usize::from(height)],
            stations: stations.collect(),
            closed: BTreeSet::new(),
            blocked_through: BTreeMap::new(),
        };
        experiment.walls.iter().for_each(|&wall| ground.set(wall, WALL));
        ground
    }

    pub(super) fn get(&self, tile: Point) -> u8 {
        if tile.x < self.width && tile.y < self.height {
            self.tiles[self.index(tile)]
        } else {
            WALL
        }
    }

    pub(super) fn station(&self, tile: Point) -> Option<Station> {
        self.stations.get(&tile).copied()
    }

    #[inline]
    pub(super) fn prefetch(&self, tile: Point) {
        prefetch_index::prefetch_index(&self.tiles, self.index(tile));
    }

    pub(super) fn set(&mut self, tile: Point, occupant: u8) {
        let index = self.index(tile);
        self.tiles[index] = occupant;
    }

    pub(super) fn is_passable(&self, from: Point, to: Point, tick: Tick) -> bool {
        let edge = Edge::between(from, to);
        self.get(to) == FREE
            && !self.closed.contains(&edge)
            && self.blocked_through.get(&edge).is_none_or(|&through| through < tick)
    }

    fn index(&self, tile: Point) -> usize {
        usize::from(tile.y) * usize::from(self.width) + usize::from(tile.x)
    }
}
