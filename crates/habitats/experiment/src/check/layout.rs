//! Walls, stations and stocks.

use super::{Checker, Path, Seen};
use crate::{Beacon, Kind, Point, Valve};

impl Checker<'_> {
    pub(super) fn raise_walls(&mut self) {
        let experiment = self.experiment;
        let tiles = usize::from(experiment.width) * usize::from(experiment.height);
        self.walls = vec![0; tiles.div_ceil(64)];
        for (at, &wall) in experiment.walls.iter().enumerate() {
            let path = format_args!("walls[{at}]");
            let Some(tile) = self.tile(path, wall) else { continue };
            if self.is_wall(tile) {
                let message = format_args!("there is already a wall at {wall}");
                self.problems.add("shared_tile", path, message, "remove one of them");
            }
            self.walls[tile / 64] |= 1 << (tile % 64);
        }
    }

    fn is_wall(&self, tile: usize) -> bool {
        self.walls[tile / 64] >> (tile % 64) & 1 == 1
    }

    fn tile(&mut self, path: Path, point: Point) -> Option<usize> {
        let (width, height) = (self.experiment.width, self.experiment.height);
        if point.x >= width || point.y >= height {
            let message = format_args!("{point} is outside the {width} by {height} grid");
            let hint =
                format_args!("x goes from 0 to {}, and y from 0 to {}", width - 1, height - 1);
            self.problems.add("off_grid", path, message, hint);
            return None;
        }
        Some(usize::from(point.y) * usize::from(width) + usize::from(point.x))
    }

    pub(super) fn usable(&mut self, path: Path, point: Point) {
        if self.tile(path, point).is_some_and(|tile| self.is_wall(tile)) {
            let hint = "choose an open tile, or remove the wall";
            self.problems.add("on_wall", path, format_args!("{point} is a wall"), hint);
        }
    }

    /// Checks the `position` of the record at `path`, which may not share it with its `kind`.
    pub(super) fn place(&mut self, path: Path, kind: &str, taken: &mut Seen<Point>, point: Point) {
        let path = format_args!("{path}.position");
        self.usable(path, point);
        if !taken.insert(point) {
            let message = format_args!("there is already a {kind} at {point}");
            self.problems.add("shared_tile", path, message, "move one of them");
        }
    }

    pub(super) fn stations(&mut self) {
        let experiment = self.experiment;
        let (mut taken, mut sparks) = (Seen::default(), Seen::default());
        for (at, source) in experiment.sources.iter().enumerate() {
            let path = format_args!("sources[{at}]");
            self.unique(path, Kind::Source, source.id.0, at);
            self.place(path, "station", &mut taken, source.position);
            for (at, spark) in source.sparks.iter().enumerate() {
                if !sparks.insert(spark.id) {
                    self.repeated(format_args!("{path}.sparks[{at}].id"), "spark", spark.id.0);
                }
            }
        }
        for (at, depot) in experiment.depots.iter().enumerate() {
            let path = format_args!("depots[{at}]");
            self.unique(path, Kind::Depot, depot.id.0, at);
            self.place(path, "station", &mut taken, depot.position);
            self.problems.range(format_args!("{path}.capacity"), depot.capacity, 1..=128);
        }
        for (at, beacon) in experiment.beacons.iter().enumerate() {
            let path = format_args!("beacons[{at}]");
            self.unique(path, Kind::Beacon, beacon.id.0, at);
            self.place(path, "station", &mut taken, beacon.position);
            self.beacon(path, beacon);
        }
        for (at, valve) in experiment.valves.iter().enumerate() {
            let path = format_args!("valves[{at}]");
            self.unique(path, Kind::Valve, valve.id.0, at);
            self.place(path, "station", &mut taken, valve.position);
            self.valve(path, valve);
        }
    }

    fn beacon(&mut self, path: Path, beacon: &Beacon) {
        for (key, value, range) in [
            ("initial_charge", beacon.initial_charge, 1..=10_000),
            ("drain_every", beacon.drain_every, 1..=128),
            ("drain_amount", beacon.drain_amount, 1..=1024),
            ("spark_charge", beacon.spark_charge, 1..=64),
            ("required_deliveries", beacon.required_deliveries, 0..=128),
        ] {
            self.problems.range(format_args!("{path}.{key}"), value, range);
        }
    }

    fn valve(&mut self, path: Path, valve: &Valve) {
        let experiment = self.experiment;
        let depot_path = format_args!("{path}.depot");
        if let Some(at) = self.known(depot_path, Kind::Depot, valve.depot.0) {
            let depot = experiment.depots[at].position;
            self.adjacent(depot_path, "the valve and its depot", valve.position, depot);
        }
        for (key, id, bit) in
            [("beacon_zero", valve.beacon_zero, false), ("beacon_one", valve.beacon_one, true)]
        {
            let path = format_args!("{path}.{key}");
            let Some(at) = self.known(path, Kind::Beacon, id.0) else { continue };
            let beacon = &experiment.beacons[at];
            self.adjacent(path, "the valve and its beacon", valve.position, beacon.position);
            if beacon.accepts != bit {
                let message = format_args!("beacon {id} accepts the other bit");
                let hint = format_args!("name a beacon whose `accepts` is {bit}");
                self.problems.add("wrong_beacon", path, message, hint);
            }
        }
    }

    pub(super) fn stocks(&mut self) {
        let (mut taken, mut tokens) = (Seen::default(), Seen::default());
        for (at, stock) in self.experiment.stocks().iter().enumerate() {
            let path = format_args!("construction.stocks[{at}]");
            self.unique(path, Kind::Stock, stock.id.0, at);
            self.place(path, "stock", &mut taken, stock.position);
            for (at, &token) in stock.units.iter().enumerate() {
                if !tokens.insert(token) {
                    self.repeated(format_args!("{path}.units[{at}]"), "token", token.0);
                }
            }
        }
    }
}
