//! Passing the engine's events to the monitors.

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::Tick;
use crewlab_rules::Action;
use crewlab_trace::{Activation, Failure, Signal, SignalOutcome};

use crate::mission::Sieve;
use crate::{Grader, Monitor, Record};

/// The [`Observer`] that [`Grader::watch`] makes.
#[derive(Debug)]
pub struct Watch<'a> {
    grader: &'a Grader,
    monitor: &'a mut Monitor,
    record: Option<&'a mut Record>,
    tick: Tick,
    has_promises: bool,
    /// Whether promises, or the record of a mission, want every signal.
    hears_all: bool,
    sieve: Sieve,
}

impl Grader {
    /// The observer to attach to the engine. It costs nothing to make, so make one for each call.
    /// Leave out the `record` if only outcomes are wanted.
    #[inline]
    pub fn watch<'a>(
        &'a self,
        monitor: &'a mut Monitor,
        record: Option<&'a mut Record>,
    ) -> Watch<'a> {
        let (has_promises, sieve) = (!monitor.promises.is_idle(), self.mission.sieve());
        let hears_all = has_promises || record.is_some() && !self.mission.ids().is_empty();
        Watch { grader: self, monitor, record, tick: 0, has_promises, hears_all, sieve }
    }
}

impl Watch<'_> {
    #[inline(never)]
    fn pass_signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        let (record, tick) = (self.record.as_deref_mut().map(|it| &mut it.mission), self.tick);
        self.monitor.mission.signal(&self.grader.mission, signal, outcome, tick, record);
        if !self.monitor.promises.is_idle() {
            self.monitor.promises.signal(&self.grader.promises, signal, outcome, tick);
        }
    }

    #[inline(never)]
    fn pass_activation(&mut self, activation: &Activation, effect: Effect, view: View<'_>) {
        self.sieve.first_turn_of.take_if(|child| *child == activation.cell);
        let mut record = self.record.as_deref_mut();
        if let Some(record) = &mut record {
            record.service.activation(activation, self.tick);
        }
        let record = record.map(|it| &mut it.mission);
        self.monitor.mission.activation(&self.grader.mission, activation, effect, view, record);
        if !self.monitor.promises.is_idle() {
            self.monitor.promises.activation(&self.grader.promises, activation, effect, view);
        }
    }
}

/// Most events matter to no monitor. Those are sifted out inside the engine's loop, and the rest are
/// copied as they leave it, so that the engine need not put the others together.
impl Observer for Watch<'_> {
    #[inline]
    fn tick_began(&mut self, tick: Tick) {
        self.tick = tick;
    }

    #[inline(always)]
    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        let matters = || self.hears_all || self.grader.mission.hears(signal, outcome);
        if outcome != SignalOutcome::Expired && matters() {
            self.pass_signal(&{ *signal }, outcome);
        }
    }

    #[inline(always)]
    fn activation(&mut self, activation: &Activation, effect: Effect, view: View<'_>) {
        if self.has_promises
            || !matches!(effect, Effect::None)
            || matches!(activation.action, Action::Send { .. }) && self.sieve.sends
            || matches!(activation.action, Action::TakeMessage { .. }) && self.sieve.takes
            || matches!(activation.action, Action::Route { .. }) && self.sieve.routes
            || activation.error == Some(Failure::ActivationLimit)
            || Some(activation.cell) == self.sieve.first_turn_of
        {
            self.pass_activation(&{ *activation }, effect, view);
        }
    }

    #[inline]
    fn tick_ended(&mut self, view: View<'_>) {
        let (grader, record) = (self.grader, self.record.as_deref_mut());
        self.monitor.mission.tick_ended(&grader.mission, view, record.map(|it| &mut it.mission));
        if let Some(record) = &mut self.record {
            record.service.tick_ended(view);
        }
        if !self.monitor.promises.is_idle() {
            let records = self.record.as_deref_mut().map_or(&mut [][..], |it| &mut it.promises);
            self.monitor.promises.tick_ended(&grader.promises, view, &grader.names, records);
        }
    }
}
