//! The parts of a world that no run changes.

use std::collections::BTreeMap;

use crewlab_experiment::{Edge, EventBody, Point, Spark, ValidExperiment, Valve};

use crate::grid::Grid;

/// An experiment's grid and stations, arranged for look-up. Every [`Physics`](crate::Physics) of that
/// experiment shares one.
#[derive(Debug)]
pub struct Layout {
    pub(crate) experiment: ValidExperiment,
    pub(crate) grid: Grid,
    /// Every edge that some event names, sorted.
    pub(crate) edges: Vec<Edge>,
    pub(crate) valves: Vec<Junction>,
    /// The beacons that share each `drain_every`, so that a tick visits only those that drain.
    pub(crate) drains: Vec<(u32, Vec<usize>)>,
    /// Source by source.
    pub(crate) sparks: Vec<Spark>,
}

/// A valve, with its neighbours as positions in their lists.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Junction {
    pub(crate) position: Point,
    pub(crate) depot: usize,
    pub(crate) beacons: [usize; 2],
}

impl Layout {
    /// Takes time and memory in proportion to the experiment, plus three bits for each tile.
    pub fn new(experiment: &ValidExperiment) -> Self {
        let named = experiment.events.iter().filter_map(|event| match event.event {
            EventBody::EdgeBlocked { edge, .. } => Some(edge),
            _ => None,
        });
        let mut edges: Vec<Edge> = named.collect();
        edges.sort_unstable();
        edges.dedup();
        let mut drains = BTreeMap::<u32, Vec<usize>>::new();
        for (at, beacon) in experiment.beacons.iter().enumerate() {
            drains.entry(beacon.drain_every).or_default().push(at);
        }
        Self {
            experiment: experiment.clone(),
            grid: Grid::new(experiment),
            edges,
            valves: experiment.valves.iter().map(|valve| junction(experiment, valve)).collect(),
            drains: drains.into_iter().collect(),
            sparks: experiment.sparks().collect(),
        }
    }

    /// The experiment that it was made from.
    #[inline]
    pub fn experiment(&self) -> &ValidExperiment {
        &self.experiment
    }

    /// How many sparks the experiment declares.
    #[inline]
    pub fn spark_count(&self) -> usize {
        self.sparks.len()
    }
}

fn junction(experiment: &ValidExperiment, valve: &Valve) -> Junction {
    let beacon = |id| experiment.beacon_index(id).expect("a valid valve has its beacons");
    Junction {
        position: valve.position,
        depot: experiment.depot_index(valve.depot).expect("a valid valve has its depot"),
        beacons: [beacon(valve.beacon_zero), beacon(valve.beacon_one)],
    }
}
