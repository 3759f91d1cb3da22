//! One tick, and the wiring between the site and the coordinator.

mod faults;
mod idle;
mod orders;
mod planner;
mod rules;
mod talk;
mod work;

use crewlab_haul::Event as Told;

use crate::event::Event;
use crate::plan::{Coordinator, PawnId, PileId, Plan};
use crate::site::{Doing, Facts};
use crate::state::{Body, Letter, State};
use crate::{Colony, Decider, Recorded};

/// A state and all that is needed to move it on.
pub(crate) struct Turn<'a, 'd> {
    colony: &'a Colony,
    plan: &'a Plan,
    state: &'a mut State,
    /// Where events go, each with its tick, if anybody wants them.
    pub(crate) events: Option<&'a mut Vec<(u64, Event)>>,
    pub(crate) decider: Option<&'a mut (dyn Decider + 'd)>,
    /// What the decider said during this turn.
    pub(crate) responses: Vec<Recorded>,
}

impl<'a> Turn<'a, '_> {
    pub(crate) fn new(colony: &'a Colony, state: &'a mut State) -> Self {
        Self {
            colony,
            plan: &colony.plan,
            state,
            events: None,
            decider: None,
            responses: Vec::new(),
        }
    }

    /// Runs the next tick. Receipts depend on this order.
    pub(crate) fn step(&mut self) {
        self.state.site.tick += 1;
        // Time first, so that nothing is done under an agreement on the tick that it expires.
        self.coordinate(|haul, facts| haul.advance(facts));
        self.let_needs_fall();
        self.deliver_mail();
        for pawn in self.plan.every_pawn() {
            self.act(pawn);
        }
        self.close_tick();
    }

    /// The part of a tick that tick 0 has too.
    pub(crate) fn close_tick(&mut self) {
        self.follow_orders();
        let State { site, haul, monitor, .. } = self.state;
        monitor.sweep(Facts { plan: self.plan, site }, haul);
    }

    fn act(&mut self, id: PawnId) {
        let pawn = self.state.site.pawn_mut(id);
        if let Some(next) = pawn.route.pop() {
            pawn.at = next;
            return;
        }
        match pawn.doing.clone() {
            Doing::Hauling(job) => self.work(job),
            Doing::Tending(need) => self.recover(id, need),
            Doing::Nothing => self.idle(id),
        }
    }

    fn deliver_mail(&mut self) {
        let now = self.now();
        let due: Vec<Letter> = self.state.mail.extract_if(.., |letter| letter.due <= now).collect();
        for Letter { pawn, body, .. } in due {
            match body {
                Body::Question(call, terms, question) => self.consult(pawn, call, terms, question),
                Body::Reply(call, heard) => self.pass_on(pawn, call, heard),
                Body::Dispatch(job) => self.begin(job),
            }
        }
    }

    fn now(&self) -> u64 {
        self.state.site.tick
    }

    fn facts(&self) -> Facts<'_> {
        self.state.facts(self.plan)
    }

    fn emit(&mut self, event: Event) {
        self.state.observe(self.plan, &event);
        let now = self.now();
        if let Some(events) = &mut self.events {
            events.push((now, event));
        }
    }

    fn send(&mut self, pawn: PawnId, ticks: u64, body: Body) {
        let sent = self.now();
        self.state.mail.push(Letter { pawn, sent, due: sent + ticks, body });
    }

    /// Calls the coordinator and acts on what it says.
    fn coordinate<T>(&mut self, call: impl FnOnce(&mut Coordinator, &Facts<'_>) -> T) -> T {
        let result = self.ask_coordinator(call);
        self.drain();
        result
    }

    /// Calls the coordinator, leaving its events for a `drain` once the goods have moved.
    fn ask_coordinator<T>(&mut self, call: impl FnOnce(&mut Coordinator, &Facts<'_>) -> T) -> T {
        call(&mut self.state.haul, &Facts { plan: self.plan, site: &self.state.site })
    }

    fn drain(&mut self) {
        while let Some(told) = self.state.haul.poll() {
            self.handle(told);
        }
    }

    fn handle(&mut self, told: Told<PawnId, PileId, PileId>) {
        match told {
            Told::Ask { call, pawn, terms, question, deadline, .. } => {
                self.emit(Event::Asked { pawn, call, terms, question, deadline });
                self.send(pawn, 1, Body::Question(call, terms, question));
            }
            Told::Countered { agreement, pawn, .. } => self.answer_counter(pawn, agreement),
            Told::Agreed { agreement, pawn, expires, .. } => {
                self.emit(Event::Agreed { pawn, agreement, expires });
            }
            Told::Dispatch(job) => {
                self.emit(Event::Dispatched(job.clone()));
                self.send(job.pawn, 1, Body::Dispatch(job));
            }
            Told::Stop { trip, pawn, .. } => self.stop(pawn, trip),
            Told::TripEnded { job, end, .. } => {
                self.remember_trip(&job, end);
                self.emit(Event::TripEnded(job, end));
            }
            Told::Held(hold) => self.emit(Event::Held(hold)),
            Told::Ended { agreement, pawn, end, .. } => {
                self.remember_end(pawn, end);
                self.emit(Event::Ended { pawn, agreement, end });
            }
            // A question whose call was cancelled is dropped when it arrives.
            _ => {}
        }
    }
}
