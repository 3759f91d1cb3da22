//! A pawn on a trip. Each step that touches goods asks the coordinator first.

use crewlab_haul::{Cue, DispatchId, Failure};

use super::Turn;
use crate::event::Event;
use crate::plan::{Job, PawnId, PileId};
use crate::site::Doing;

impl Turn<'_, '_> {
    pub(super) fn begin(&mut self, job: Job) {
        let is_fresh = self.coordinate(|haul, facts| haul.begin(facts, job.id));
        #[cfg(test)]
        let is_fresh = is_fresh || self.colony.is_careless;
        if !is_fresh {
            return self.emit(Event::Ignored(job));
        }
        self.stop_hauling(job.pawn);
        self.state.site.pawn_mut(job.pawn).doing = Doing::Hauling(job.clone());
        self.emit(Event::Began(job.clone()));
        self.head_for(&job, job.stack);
    }

    /// The pawn has arrived at the stack, or at the cell.
    pub(super) fn work(&mut self, job: Job) {
        if self.facts().pawn(job.pawn).cargo.is_none() {
            self.pick_up(&job);
        } else {
            self.deliver(&job);
        }
        self.drain();
    }

    fn pick_up(&mut self, job: &Job) {
        if !self.ask_coordinator(|haul, facts| haul.pick_up(facts, job.id)) {
            return self.stop_hauling(job.pawn);
        }
        let item = self.facts().pile(job.stack).item;
        *self.state.site.quantity_mut(job.stack) -= job.quantity;
        self.state.site.pawn_mut(job.pawn).cargo = Some((item, job.quantity));
        self.emit(Event::PickedUp(job.clone()));
        self.head_for(job, job.cell);
    }

    fn deliver(&mut self, job: &Job) {
        if !self.ask_coordinator(|haul, facts| haul.deliver(facts, job.id)) {
            return self.stop_hauling(job.pawn);
        }
        *self.state.site.quantity_mut(job.cell) += job.quantity;
        self.state.site.pawn_mut(job.pawn).cargo = None;
        self.stop_hauling(job.pawn);
        self.emit(Event::Delivered(job.clone()));
        self.coordinate(|haul, facts| haul.notice(facts, &job.pawn, Cue::TripCompleted));
    }

    fn head_for(&mut self, job: &Job, pile: PileId) {
        let facts = self.facts();
        match self.plan.grid.route(facts.pawn(job.pawn).at, facts.pile(pile).at) {
            Some(route) => self.state.site.pawn_mut(job.pawn).route = route,
            None => self.coordinate(|haul, facts| haul.fail(facts, job.id, Failure::Unreachable)),
        }
    }

    pub(super) fn stop(&mut self, pawn: PawnId, trip: DispatchId) {
        if matches!(&self.facts().pawn(pawn).doing, Doing::Hauling(job) if job.id == trip) {
            self.stop_hauling(pawn);
        }
    }

    /// The only way in which a pawn stops hauling, so cargo is never forgotten in its hands.
    fn stop_hauling(&mut self, id: PawnId) {
        let pawn = self.state.site.pawn_mut(id);
        pawn.doing = Doing::Nothing;
        pawn.route.clear();
        let at = pawn.at;
        if let Some((item, quantity)) = pawn.cargo.take() {
            let stack = self.state.site.drop_at(self.plan, at, item, quantity);
            self.emit(Event::PutDown { pawn: id, stack, quantity });
        }
    }
}
