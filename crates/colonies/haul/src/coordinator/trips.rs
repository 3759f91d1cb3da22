//! Trips: committing them, and permitting each of their steps once.

use crate::{Agreement, Coordinator, DispatchId, End, Event, Failure, Id, Stage, TripEnd, World};

impl<P: Id, S: Id, C: Id> Coordinator<P, S, C> {
    /// Whether to start the job `trip`. True once at most, and only while its agreement stands.
    #[must_use = "start the job only if this is true"]
    pub fn begin(&mut self, world: &impl World<P, S, C>, trip: DispatchId) -> bool {
        let Some(mut agreement) = self.take_trip(world, trip, Stage::Dispatched) else {
            return false;
        };
        agreement.stage = Stage::Fetching;
        agreement.send_at = None;
        self.keep(agreement);
        true
    }

    /// Whether the pawn may take the job's quantity from the stack. If so, move it before any other
    /// call. If the stack has shrunk too far, the trip fails.
    #[must_use = "move the goods only if this is true"]
    pub fn pick_up(&mut self, world: &impl World<P, S, C>, trip: DispatchId) -> bool {
        let Some(mut agreement) = self.take_trip(world, trip, Stage::Fetching) else {
            return false;
        };
        let quantity = agreement.terms.quantity;
        if world.supply(&agreement.terms.stack) < quantity {
            self.end(agreement, End::TripFailed(Failure::StackShort));
            return false;
        }
        agreement.stage = Stage::Carrying;
        let (supply, room) = (agreement.supply_held - quantity, agreement.room_held);
        self.hold(&mut agreement, supply, room);
        self.keep(agreement);
        true
    }

    /// Whether the pawn may put its cargo in the cell. If so, move it before any other call; the
    /// next trip goes out on the next tick. If the cell has filled up, the trip fails.
    #[must_use = "move the goods only if this is true"]
    pub fn deliver(&mut self, world: &impl World<P, S, C>, trip: DispatchId) -> bool {
        let Some(mut agreement) = self.take_trip(world, trip, Stage::Carrying) else {
            return false;
        };
        let quantity = agreement.terms.quantity;
        if world.room(&agreement.terms.cell) < quantity {
            self.end(agreement, End::TripFailed(Failure::CellFull));
            return false;
        }
        let end = TripEnd::Completed;
        self.events.extend(agreement.job().map(|job| Event::TripEnded { job, end }));
        agreement.stage = Stage::Agreed;
        agreement.trips_completed += 1;
        let (supply, room) = (agreement.supply_held, agreement.room_held - quantity);
        self.hold(&mut agreement, supply, room);
        if agreement.trips_completed == agreement.terms.trips {
            self.end(agreement, End::Fulfilled);
        } else {
            // Not now: the host has yet to move the goods, and the pawn gets a moment to withdraw.
            agreement.send_at = Some(world.now().saturating_add(1));
            self.keep(agreement);
        }
        true
    }

    /// Reports that `trip` cannot be made, which ends its agreement. A trip that is over is left so.
    pub fn fail(&mut self, world: &impl World<P, S, C>, trip: DispatchId, failure: Failure) {
        self.advance(world);
        if let Some(agreement) = self.take_if(trip.agreement, |it| it.trip() == Some(trip)) {
            self.end(agreement, End::TripFailed(failure));
        }
    }

    fn take_trip(
        &mut self,
        world: &impl World<P, S, C>,
        trip: DispatchId,
        stage: Stage,
    ) -> Option<Agreement<P, S, C>> {
        self.advance(world);
        let current = |it: &Agreement<P, S, C>| it.stage == stage && it.trip() == Some(trip);
        let agreement = self.take_if(trip.agreement, current)?;
        self.if_fit(world, agreement)
    }

    /// Commits the next trip and sends it, or sends again the one that is not yet begun.
    pub(super) fn dispatch(&mut self, world: &impl World<P, S, C>, agreement: Agreement<P, S, C>) {
        let Some(mut agreement) = self.if_fit(world, agreement) else { return };
        if agreement.stage == Stage::Agreed {
            agreement.stage = Stage::Dispatched;
            if let Some(failure) = self.obstacle(world, &agreement) {
                return self.end(agreement, End::TripFailed(failure));
            }
            let Agreement { supply_held, room_held, .. } = agreement;
            let quantity = agreement.terms.quantity;
            self.hold(&mut agreement, supply_held.max(quantity), room_held.max(quantity));
        }
        agreement.send_at = Some(world.now().saturating_add(self.limits.resend_ticks.max(1)));
        self.events.extend(agreement.job().map(Event::Dispatch));
        self.keep(agreement);
    }

    fn obstacle(
        &self,
        world: &impl World<P, S, C>,
        agreement: &Agreement<P, S, C>,
    ) -> Option<Failure> {
        let prospect = self.prospect_of(world, agreement);
        [
            (prospect.supply_observed, Failure::StackShort),
            (prospect.room_observed, Failure::CellFull),
            (prospect.supply_free, Failure::StackReserved),
            (prospect.room_free, Failure::CellReserved),
        ]
        .into_iter()
        .find_map(|(amount, failure)| (amount < agreement.terms.quantity).then_some(failure))
    }
}
