//! The four ways in which a spark changes hands.

use crewlab_experiment::{Spark, Tick};
use crewlab_rules::Place;
use crewlab_trace::Failure;

use crate::{Layout, Physics};

/// A spark that is free to move, from one of the `plan` methods of [`Physics`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Transfer {
    spark: Spark,
    handover: Handover,
}

/// Where a spark comes from and goes to, as positions in the experiment's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Handover {
    /// From `source` to `cell`.
    Pickup { source: usize, cell: usize },
    /// From `cell` to `depot`.
    Store { cell: usize, depot: usize },
    /// From `cell` to `beacon`.
    Deliver { cell: usize, beacon: usize },
    /// From `depot` to `beacon`.
    Route { depot: usize, beacon: usize },
}

impl Transfer {
    /// What moves.
    #[inline]
    pub fn spark(&self) -> Spark {
        self.spark
    }

    /// From where to where.
    #[inline]
    pub fn handover(&self) -> Handover {
        self.handover
    }
}

impl Physics {
    /// Finds the spark that `cell` would pick up.
    ///
    /// # Errors
    /// The first precondition that fails.
    #[inline(always)]
    pub fn plan_pickup(&self, layout: &Layout, cell: usize) -> Result<Transfer, Failure> {
        if self.cargo(cell).is_some() {
            return Err(Failure::CargoFull);
        }
        let (Place::Source, source) = self.cells[cell].station() else {
            return Err(Failure::NotAtSource);
        };
        let spark = *self.stations.source(layout, source).first().ok_or(Failure::SourceEmpty)?;
        Ok(Transfer { spark, handover: Handover::Pickup { source, cell } })
    }

    /// Finds where `cell` would drop its spark.
    ///
    /// # Errors
    /// The first precondition that fails.
    #[inline(always)]
    pub fn plan_drop(&self, layout: &Layout, cell: usize) -> Result<Transfer, Failure> {
        let spark = self.cargo(cell).ok_or(Failure::CargoEmpty)?;
        let handover = match self.cells[cell].station() {
            (Place::Depot, depot) => {
                if self.stations.depot(depot).len()
                    >= layout.experiment.depots[depot].capacity.into()
                {
                    return Err(Failure::DepotFull);
                }
                Handover::Store { cell, depot }
            }
            (Place::Beacon, beacon) => {
                if layout.experiment.beacons[beacon].accepts != spark.bit {
                    return Err(Failure::BeaconRejectsBit);
                }
                Handover::Deliver { cell, beacon }
            }
            (Place::Floor | Place::Source, _) => return Err(Failure::NotAtReceiver),
        };
        Ok(Transfer { spark, handover })
    }

    /// Finds the spark that `cell` would have `valve` pass to the beacon for `bit`.
    ///
    /// # Errors
    /// The first precondition that fails.
    #[inline(always)]
    pub fn plan_route(
        &self,
        layout: &Layout,
        cell: usize,
        valve: usize,
        bit: bool,
    ) -> Result<Transfer, Failure> {
        let junction = &layout.valves[valve];
        if !self.cells[cell].position().is_adjacent(junction.position) {
            return Err(Failure::ValveNotAdjacent);
        }
        if !self.stations.valve(valve) {
            return Err(Failure::ValveDisabled);
        }
        let (depot, beacon) = (junction.depot, junction.beacons[usize::from(bit)]);
        let spark = self.stations.depot(depot).next().ok_or(Failure::DepotEmpty)?;
        if spark.bit != bit {
            return Err(Failure::BeaconRejectsBit);
        }
        Ok(Transfer { spark, handover: Handover::Route { depot, beacon } })
    }

    /// Moves the spark. A beacon that gets it records `tick`.
    #[inline(always)]
    pub fn transfer(
        &mut self,
        layout: &Layout,
        Transfer { spark, handover }: Transfer,
        tick: Tick,
    ) {
        match handover {
            Handover::Pickup { source, cell } => {
                self.stations.take(source);
                self.carry(cell, Some(spark));
            }
            Handover::Store { cell, depot } => {
                self.carry(cell, None);
                self.stations.store(depot, spark);
            }
            Handover::Deliver { cell, beacon } => {
                self.carry(cell, None);
                self.stations.deliver(layout, beacon, spark, tick);
            }
            Handover::Route { depot, beacon } => {
                self.stations.release(depot);
                self.stations.deliver(layout, beacon, spark, tick);
            }
        }
    }
}
