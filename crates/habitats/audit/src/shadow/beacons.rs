//! Deliveries and drains. A beacon is brought up to date only when it is fed or looked at, so that
//! idle beacons cost nothing in a tick.

use crewlab_experiment::{Beacon, Spark, Tick};
use crewlab_trace::{BeaconState, Delivery, Failure};

use super::actions::Attempt;
use super::{Shadow, need};
use crate::Law;
use crate::law::{Checked, require};

/// A beacon as it was after the drains of one tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gauge {
    state: BeaconState,
    through: Tick,
}

impl Gauge {
    pub(super) fn new(beacon: &Beacon) -> Self {
        let (id, charge) = (beacon.id, beacon.initial_charge);
        Self {
            state: BeaconState { id, charge, delivered: 0, drained: 0, exhausted: false },
            through: 0,
        }
    }

    fn after(self, beacon: &Beacon, tick: Tick) -> Self {
        let through = tick.max(self.through);
        let drains = through / beacon.drain_every - self.through / beacon.drain_every;
        let mut state = self.state;
        let amount = drains.saturating_mul(beacon.drain_amount).min(state.charge);
        state.charge -= amount;
        state.drained += amount;
        state.exhausted |= state.charge == 0;
        Self { state, through }
    }
}

impl Shadow<'_> {
    pub(super) fn deliver(&mut self, index: usize, spark: Spark) -> Attempt {
        let beacon = &self.experiment.beacons[index];
        need(spark.bit == beacon.accepts, Failure::BeaconRejectsBit)?;
        let gauge = &mut self.gauges[index];
        *gauge = gauge.after(beacon, self.drained_through);
        gauge.state.charge += beacon.spark_charge;
        gauge.state.delivered += 1;
        self.delivered.push(Delivery { tick: self.tick, spark, beacon: beacon.id });
        Ok(())
    }

    /// Ends the tick. In an incomplete one, only the first `paid` beacons that are due get drained.
    pub(crate) fn drain(&mut self, complete: bool, mut paid: u64) -> Checked {
        if complete {
            self.drained_through = self.tick;
            return Ok(());
        }
        for (gauge, beacon) in self.gauges.iter_mut().zip(&self.experiment.beacons) {
            if paid > 0 && self.tick.is_multiple_of(beacon.drain_every) {
                *gauge = gauge.after(beacon, self.tick);
                paid -= 1;
            }
        }
        require!(Law::Beacons, paid == 0, "{paid} more drains are paid for than are due");
        Ok(())
    }

    pub(super) fn beacons(&self) -> impl Iterator<Item = BeaconState> {
        let gauges = self.gauges.iter().zip(&self.experiment.beacons);
        gauges.map(|(gauge, beacon)| gauge.after(beacon, self.drained_through).state)
    }

    /// Whether no beacon has been empty, and whether each has had its quota.
    pub(crate) fn service(&self) -> (bool, bool) {
        let quotas = self.experiment.beacons.iter().map(|beacon| beacon.required_deliveries);
        (
            self.beacons().all(|beacon| !beacon.exhausted),
            self.beacons().zip(quotas).all(|(beacon, quota)| beacon.delivered >= quota),
        )
    }
}
