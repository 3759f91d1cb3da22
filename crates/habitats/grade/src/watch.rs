//! Passing the engine's events to the monitors.

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{CellId, Tick};
use crewlab_rules::Action;
use crewlab_trace::{Activation, Failure, Signal, SignalOutcome};

use crate::grader::{MissionMonitor, Plan};
use crate::{Grader, Monitor, Record};

/// The [`Observer`] that [`Grader::watch`] makes.
#[derive(Debug)]
pub struct Watch<'a> {
    grader: &'a Grader,
    monitor: &'a mut Monitor,
    record: Option<&'a mut Record>,
    tick: Tick,
    has_promises: bool,
    has_lanes: bool,
    /// The child of a construction contract, until this has seen it act.
    unseen_child: Option<CellId>,
}

impl<'a> Watch<'a> {
    #[inline]
    pub(crate) fn new(
        grader: &'a Grader,
        monitor: &'a mut Monitor,
        record: Option<&'a mut Record>,
    ) -> Self {
        let has_promises = !monitor.promises.is_idle();
        let has_lanes = matches!(grader.mission, Plan::Ports(_));
        let unseen_child =
            if let Plan::Construction(roles) = &grader.mission { Some(roles.child) } else { None };
        Self { grader, monitor, record, tick: 0, has_promises, has_lanes, unseen_child }
    }

    #[inline(never)]
    fn pass_signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        let (record, tick) = (self.record.as_deref_mut(), self.tick);
        match (&self.grader.mission, &mut self.monitor.mission) {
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

    #[inline(never)]
    fn pass_activation(&mut self, activation: &Activation, effect: Effect, view: View<'_>) {
        self.unseen_child.take_if(|child| *child == activation.cell);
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
        let matters = || match &self.grader.mission {
            _ if self.has_promises => true,
            Plan::Service => false,
            _ if self.record.is_some() => true,
            Plan::Ports(ports) => ports.may_turn_on(signal, outcome),
            Plan::Answer(_) => true,
            Plan::Construction(_) => false,
        };
        if outcome != SignalOutcome::Expired && matters() {
            self.pass_signal(&{ *signal }, outcome);
        }
    }

    #[inline(always)]
    fn activation(&mut self, activation: &Activation, effect: Effect, view: View<'_>) {
        if self.has_promises
            || !matches!(effect, Effect::None)
            || matches!(activation.action, Action::Send { .. }) && self.has_lanes
            || activation.error == Some(Failure::ActivationLimit)
            || Some(activation.cell) == self.unseen_child
        {
            self.pass_activation(&{ *activation }, effect, view);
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
