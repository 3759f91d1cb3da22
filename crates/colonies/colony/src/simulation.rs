//! Running a colony tick by tick, with its log.

use std::collections::VecDeque;

use crewlab_model::{Chain, Moment, Rejected, Report};
use crewlab_source::Diagnostic;

use crate::event::Event;
use crate::site::Facts;
use crate::turn::Turn;
use crate::{
    Colony, Decider, Fault, Order, Recorded, Scene, State, Summary, Trip, record, verdicts, words,
};

/// One run of a colony. It keeps only the latest events, so its memory does not grow with time.
#[derive(Clone, Debug)]
pub struct Simulation {
    colony: Colony,
    state: State,
    /// The faults still to strike, by tick.
    schedule: VecDeque<Fault>,
    /// What the latest `new`, `step` or `order` brought about.
    events: Vec<(u64, Event)>,
}

impl Simulation {
    /// A colony at tick 0, with the orders for that tick given.
    ///
    /// # Errors
    /// When a fault names no pawn of this colony, or a tick or a delay that cannot be.
    pub fn new(colony: &Colony, schedule: &[Fault]) -> Result<Self, Rejected> {
        for (number, fault) in (1..).zip(schedule) {
            check(colony, fault).map_err(|why| Rejected::new(format!("fault {number}: {why}")))?;
        }
        let mut schedule = schedule.to_vec();
        schedule.sort_by_key(Fault::tick);
        let state = State::new(&colony.plan);
        let mut simulation =
            Self { colony: colony.clone(), state, schedule: schedule.into(), events: Vec::new() };
        simulation.turn().close_tick();
        Ok(simulation)
    }

    /// Whether a run ends here: at the last tick, or with nothing open and nothing to come. A live
    /// colony may step on, up to its last tick.
    pub fn is_over(&self) -> bool {
        self.colony.is_over(&self.state)
    }

    /// Lets this tick's faults strike and runs the next tick; at the last tick, does nothing.
    ///
    /// A question with no recorded reply goes to `decider`, or else to the pawn's script and rules.
    /// What `decider` says is returned, and joins the [`colony`](Self::colony).
    pub fn step(&mut self, decider: Option<&mut dyn Decider>) -> Vec<Recorded> {
        let now = self.tick();
        let due = self.schedule.iter().take_while(|fault| fault.tick() == now).count();
        let faults: Vec<Fault> = self.schedule.drain(..due).collect();
        let is_last = now >= self.colony.last_tick();
        let mut turn = self.turn();
        if is_last {
            return Vec::new();
        }
        turn.decider = decider.map(|decider| decider as _);
        faults.iter().for_each(|fault| turn.strike(fault));
        turn.step();
        let recorded = turn.responses;
        recorded.iter().for_each(|recorded| self.colony.add_reply(recorded.clone()));
        recorded
    }

    /// Follows `order` now. It joins the [`colony`](Self::colony), so a replay follows it too.
    ///
    /// # Errors
    /// When it names nothing here or the coordinator refuses it. Nothing has then changed.
    pub fn order(&mut self, order: Order) -> Result<(), Diagnostic> {
        self.turn().follow(&order)?;
        self.colony.add_order(self.tick(), order);
        Ok(())
    }

    /// The colony with the orders and outside replies so far: what replays this run.
    pub fn colony(&self) -> &Colony {
        &self.colony
    }

    /// The present tick.
    pub fn tick(&self) -> u64 {
        self.state.site.tick
    }

    /// What the latest [`new`](Self::new), [`step`](Self::step) or [`order`](Self::order) logged.
    ///
    /// Each `event` is one of `offer`, `review`, `accept`, `refuse`, `counter`, `continue`,
    /// `withdraw`, `unusable`, `discarded`, `agreed`, `dispatch`, `begin`, `ignored`, `pick_up`,
    /// `deliver`, `put_down`, `completed`, `failed`, `interrupted`, `hold`, `release`, `ended`,
    /// `skipped`, `need` and `fault`.
    pub fn moments(&self) -> impl Iterator<Item = Moment> {
        self.events.iter().map(|(tick, event)| words::moment(self.facts(), *tick, event))
    }

    /// The trips that ended among those [`moments`](Self::moments).
    pub fn trips_ended(&self) -> impl Iterator<Item = Trip> {
        self.events.iter().filter_map(|(tick, event)| Trip::ended_by(self.facts(), *tick, event))
    }

    /// The faults that hit something among those [`moments`](Self::moments).
    pub fn faults_struck(&self) -> impl Iterator<Item = &Fault> {
        self.events.iter().filter_map(|(_, event)| match event {
            Event::Struck(fault) => Some(fault),
            _ => None,
        })
    }

    /// Writes the events behind those [`moments`](Self::moments) to `chain`.
    pub fn record(&self, chain: &mut Chain) {
        if chain.is_on() && !self.events.is_empty() {
            chain.record(self.tick(), &self.event_bytes());
        }
    }

    /// The events behind those [`moments`](Self::moments), in their frozen form for hashing.
    pub fn event_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (tick, event) in &self.events {
            record::encode(self.facts(), *tick, event, &mut bytes);
        }
        bytes
    }

    /// The messages that a fault of this tick can hit, each with the pawn that it is from or to.
    pub fn just_sent(&self) -> impl Iterator<Item = (crate::Message, &str)> {
        self.state.just_sent().map(|(message, pawn)| (message, self.facts().pawn_name(pawn)))
    }

    /// Where everything is now.
    pub fn scene(&self) -> Scene {
        Scene::of(self.facts(), &self.state.haul)
    }

    /// Counts of all that has happened.
    pub fn summary(&self) -> &Summary {
        &self.state.summary
    }

    /// The verdicts on the run so far.
    pub fn report(&self) -> Report {
        verdicts::report(&self.colony.plan, &self.state)
    }

    fn facts(&self) -> Facts<'_> {
        self.state.facts(&self.colony.plan)
    }

    fn turn<'d>(&mut self) -> Turn<'_, 'd> {
        self.events.clear();
        let mut turn = Turn::new(&self.colony, &mut self.state);
        turn.events = Some(&mut self.events);
        turn
    }
}

fn check(colony: &Colony, fault: &Fault) -> Result<(), String> {
    if let Some(name) = fault.pawn() {
        colony.plan.pawn_named(name).map_err(|unknown| unknown.to_string())?;
    }
    if fault.tick() >= colony.plan.ticks {
        return Err(format!("its tick must be before the colony's last, {}", colony.plan.ticks));
    }
    if let Fault::Delay { by: 0, .. } = fault {
        return Err("`by` must be at least 1".to_owned());
    }
    Ok(())
}
