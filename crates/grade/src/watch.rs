//! Passing the engine's events to the monitors.

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::Tick;
use crewlab_trace::{Activation, Signal, SignalOutcome};

use crate::grader::{MissionMonitor, Plan};
use crate::{Grader, Monitor, Record};

/// The [`Observer`] that [`Grader::watch`] makes.
#[derive(Debug)]
pub struct Watch<'a> {
    pub(crate) grader: &'a Grader,
    pub(crate) monitor: &'a mut Monitor,
    pub(crate) record: Option<&'a mut Record>,
    pub(crate) tick: Tick,
}

impl Observer for Watch<'_> {
    #[inline]
    fn tick_began(&mut self, tick: Tick) {
        self.tick = tick;
    }

    #[inline]
    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        let (record, tick) = (self.record.as_deref_mut(), self.tick);
        match (&self.grader.mission, &mut self.monitor.mission) {
            _ if outcome == SignalOutcome::Expired => return,
            (Plan::Ports(ports), MissionMonitor::Ports(lanes)) => {
                lanes.signal(
                    ports,
                    signal,
                    outcome,
                    tick,
                    record.map_or(&mut [], |it| &mut it.lanes),
                );
            }
            (Plan::Answer(plan), MissionMonitor::Answer(answer)) => {
                answer.signal(plan, signal, outcome, tick, record.map(|it| &mut it.answer));
            }
            (Plan::Construction(roles), _) => {
                if let Some(record) = record {
                    record.construction.signal(roles, signal, outcome);
                }
            }
            _ => {}
        }
        if !self.monitor.promises.is_idle() {
            self.monitor.promises.signal(&self.grader.promises, signal, outcome, tick);
        }
    }

    #[inline(always)]
    fn activation(&mut self, activation: &Activation, effect: Effect, view: View<'_>) {
        let mut record = self.record.as_deref_mut();
        if let Some(record) = &mut record {
            record.service.activation(activation, self.tick);
        }
        match (&self.grader.mission, &mut self.monitor.mission) {
            (Plan::Ports(ports), MissionMonitor::Ports(lanes)) => {
                lanes.activation(
                    ports,
                    activation,
                    effect,
                    view,
                    record.map_or(&mut [], |it| &mut it.lanes),
                );
            }
            (Plan::Answer(plan), MissionMonitor::Answer(answer)) if effect != Effect::None => {
                answer.transfer(plan, activation, effect, view, record.map(|it| &mut it.answer));
            }
            (Plan::Construction(roles), MissionMonitor::Construction(built)) => {
                built.activation(
                    roles,
                    activation,
                    effect,
                    self.tick,
                    record.map(|it| &mut it.construction),
                );
            }
            _ => {}
        }
        if !self.monitor.promises.is_idle() {
            self.monitor.promises.activation(&self.grader.promises, activation, effect, view);
        }
    }

    #[inline]
    fn tick_ended(&mut self, view: View<'_>) {
        let (grader, record) = (self.grader, self.record.as_deref_mut());
        match (&grader.mission, &mut self.monitor.mission) {
            (Plan::Ports(ports), MissionMonitor::Ports(lanes)) => lanes.tick_ended(ports, view),
            (Plan::Answer(plan), MissionMonitor::Answer(answer)) => {
                answer.tick_ended(plan, view, record.map(|it| &mut it.answer));
            }
            (Plan::Construction(roles), MissionMonitor::Construction(built)) => {
                built.tick_ended(roles, view, record.map(|it| &mut it.construction));
            }
            _ => {}
        }
        if let Some(record) = &mut self.record {
            record.service.tick_ended(view);
        }
        if !self.monitor.promises.is_idle() {
            let records = self.record.as_deref_mut().map_or(&mut [][..], |it| &mut it.promises);
            self.monitor.promises.tick_ended(&grader.promises, view, &grader.names, records);
        }
    }
}
