//! What sources, depots, valves and beacons hold.

use std::hash::Hasher;

use crewlab_experiment::{Spark, Tick};
use crewlab_trace::{BeaconState, Delivery};

use crate::Layout;

/// The state of every station. Its size follows what has happened, not how many sparks there are.
#[derive(Debug)]
pub struct Stations {
    /// The stretch of the layout's sparks that each source still holds.
    sources: Vec<(u32, u32)>,
    depots: Vec<Shelf>,
    /// Every spark that has entered a depot, threaded into one list for each depot.
    stored: Vec<Stored>,
    valves: Vec<bool>,
    beacons: Vec<BeaconState>,
    any_exhausted: bool,
    deliveries: Vec<Delivery>,
}

crate::clone_in_place!(Stations {
    sources,
    depots,
    stored,
    valves,
    beacons,
    any_exhausted,
    deliveries
});

/// The ends of a depot's list, which mean nothing while it is empty.
#[derive(Clone, Copy, Debug, Default)]
struct Shelf {
    front: u32,
    back: u32,
    len: u32,
}

#[derive(Clone, Copy, Debug)]
struct Stored {
    spark: Spark,
    next: u32,
}

impl Stations {
    pub(crate) fn new(layout: &Layout) -> Self {
        let experiment = layout.experiment();
        let beacons = experiment.beacons.iter().map(|beacon| BeaconState {
            id: beacon.id,
            charge: beacon.initial_charge,
            delivered: 0,
            drained: 0,
            exhausted: false,
        });
        let mut end = 0;
        let sources = experiment.sources.iter().map(|source| {
            let start = end;
            end += source.sparks.len() as u32;
            (start, end)
        });
        Self {
            sources: sources.collect(),
            depots: vec![Shelf::default(); experiment.depots.len()],
            stored: Vec::with_capacity(layout.spark_count()),
            valves: experiment.valves.iter().map(|valve| valve.enabled).collect(),
            beacons: beacons.collect(),
            any_exhausted: false,
            deliveries: Vec::with_capacity(layout.spark_count()),
        }
    }

    /// What a source still holds, first to leave first.
    #[inline]
    pub fn source<'a>(&self, layout: &'a Layout, source: usize) -> &'a [Spark] {
        let (start, end) = self.sources[source];
        &layout.sparks[start as usize..end as usize]
    }

    /// What a depot holds, first to leave first.
    #[inline]
    pub fn depot(&self, depot: usize) -> impl ExactSizeIterator<Item = Spark> + Clone {
        let Shelf { mut front, len, .. } = self.depots[depot];
        (0..len).map(move |_| {
            let stored = self.stored[front as usize];
            front = stored.next;
            stored.spark
        })
    }

    /// Whether a valve is on.
    #[inline]
    pub fn valve(&self, valve: usize) -> bool {
        self.valves[valve]
    }

    /// Switches a valve.
    pub fn set_valve(&mut self, valve: usize, enabled: bool) {
        self.valves[valve] = enabled;
    }

    /// Every beacon.
    #[inline]
    pub fn beacons(&self) -> &[BeaconState] {
        &self.beacons
    }

    /// Whether any beacon has ever been without charge.
    #[inline]
    pub fn any_exhausted(&self) -> bool {
        self.any_exhausted
    }

    /// Every delivery so far, in order.
    #[inline]
    pub fn deliveries(&self) -> &[Delivery] {
        &self.deliveries
    }

    /// Drains one beacon.
    #[inline]
    pub fn drain(&mut self, layout: &Layout, beacon: usize) {
        let state = &mut self.beacons[beacon];
        let amount = state.charge.min(layout.experiment.beacons[beacon].drain_amount);
        state.charge -= amount;
        state.drained += amount;
        state.exhausted |= state.charge == 0;
        self.any_exhausted |= state.exhausted;
    }

    /// Drains each beacon that is due at `tick`, and says how many were.
    #[inline]
    pub fn drain_due(&mut self, layout: &Layout, tick: Tick) -> u64 {
        let mut count = 0;
        for (_, beacons) in layout.drains.iter().filter(|(every, _)| tick.is_multiple_of(*every)) {
            beacons.iter().for_each(|&beacon| self.drain(layout, beacon));
            count += beacons.len() as u64;
        }
        count
    }

    #[inline]
    pub(crate) fn take(&mut self, source: usize) {
        self.sources[source].0 += 1;
    }

    #[inline]
    pub(crate) fn store(&mut self, depot: usize, spark: Spark) {
        let (shelf, at) = (&mut self.depots[depot], self.stored.len() as u32);
        match shelf.len {
            0 => shelf.front = at,
            _ => self.stored[shelf.back as usize].next = at,
        }
        (shelf.back, shelf.len) = (at, shelf.len + 1);
        self.stored.push(Stored { spark, next: 0 });
    }

    #[inline]
    pub(crate) fn release(&mut self, depot: usize) {
        let shelf = &mut self.depots[depot];
        (shelf.front, shelf.len) = (self.stored[shelf.front as usize].next, shelf.len - 1);
    }

    #[inline]
    pub(crate) fn deliver(&mut self, layout: &Layout, beacon: usize, spark: Spark, tick: Tick) {
        let state = &mut self.beacons[beacon];
        state.charge += layout.experiment.beacons[beacon].spark_charge;
        state.delivered += 1;
        self.deliveries.push(Delivery { tick, spark, beacon: state.id });
    }

    /// Valves follow from the tick, and no cell senses a beacon's charge or the past deliveries.
    #[inline]
    pub(crate) fn write_key(&self, key: &mut impl Hasher) {
        self.sources.iter().for_each(|(start, end)| key.write_u32(end - start));
        for depot in 0..self.depots.len() {
            key.write_usize(self.depot(depot).len());
            self.depot(depot).for_each(|spark| key.write_u32(spark.id.0));
        }
    }
}
