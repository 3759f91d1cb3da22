//! Beacon service. The engine's state decides it, so it needs no monitor, only notes.

use crewlab_engine::View;
use crewlab_experiment::{BeaconId, CellId, Names, Tick};
use crewlab_source::counted;
use crewlab_trace::{Activation, Failure, Status};

use crate::check_state::CheckState;
use crate::words::Reason;

pub(crate) const ID: &str = "service";

#[inline]
pub(crate) fn is_lost(view: View<'_>) -> bool {
    view.status() != Status::Complete || view.any_beacon_exhausted()
}

pub(crate) fn check_state(view: View<'_>) -> CheckState {
    CheckState::duty(view.is_over() && view.service().passed, is_lost(view))
}

/// The first of each thing that loses service.
#[derive(Clone, Debug, Default)]
pub(crate) struct ServiceRecord {
    stopped: Option<(Tick, CellId)>,
    exhausted: Option<(Tick, BeaconId)>,
}

impl ServiceRecord {
    #[inline]
    pub(crate) fn activation(&mut self, activation: &Activation, tick: Tick) {
        if activation.error == Some(Failure::ActivationLimit) {
            self.stopped.get_or_insert((tick, activation.cell));
        }
    }

    #[inline]
    pub(crate) fn tick_ended(&mut self, view: View<'_>) {
        if self.exhausted.is_none() && view.any_beacon_exhausted() {
            let beacon = view.beacons().iter().find(|beacon| beacon.exhausted);
            self.exhausted = beacon.map(|beacon| (view.tick(), beacon.id));
        }
    }

    pub(crate) fn reason(&self, view: View<'_>, names: &Names) -> Reason {
        let world = view.experiment();
        if let Some((tick, cell)) = self.stopped {
            let (cell, limit) = (names.of(cell), world.activation_fuel);
            let text = format!(
                "{cell} needed more than its activation_fuel of {limit} at tick {tick}, so its turn was undone"
            );
            return Reason::new(text).at(tick).by(cell);
        }
        if let Some((tick, beacon)) = self.exhausted {
            let beacon = names.of(beacon);
            return Reason::new(format!("{beacon} ran out of charge at tick {tick}"))
                .at(tick)
                .by(beacon);
        }
        if view.status() == Status::FuelExhausted {
            let when = match view.tick() {
                0 => "while the world was loading".to_owned(),
                tick => format!("at tick {tick} of {}", world.ticks),
            };
            return Reason::new(format!("the fuel of {} ran out {when}", world.fuel))
                .at(view.tick());
        }
        let mut beacons = view.beacons().iter().zip(&world.beacons);
        match beacons.find(|(state, beacon)| state.delivered < beacon.required_deliveries) {
            Some((state, beacon)) => {
                let (name, got) = (names.of(beacon.id), counted(state.delivered.into(), "spark"));
                let quota = beacon.required_deliveries;
                Reason::new(format!("{name} got {got} and needs {quota}")).by(name)
            }
            None => Reason::new("every beacon stayed charged and met its quota"),
        }
    }
}
