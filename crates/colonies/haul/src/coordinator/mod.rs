//! The state machine: its books, its timers and the one way in which an agreement ends.

mod negotiation;
mod trips;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::holds::Totals;
use crate::{
    Agreement, AgreementId, End, Event, Hold, Id, Limits, Prospect, Stage, Tick, TripEnd, World,
};

/// Keeps every agreement of one game. `P`, `S` and `C` are its ids for pawns, stacks and cells.
///
/// No method blocks, and each costs the logarithm of the number of open agreements. Every method
/// that changes anything first lets time catch up with [`World::now`], so an expired agreement
/// permits nothing even if [`advance`](Self::advance) is never called. [`poll`](Self::poll) until
/// it is empty once a frame.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Coordinator<P, S, C> {
    pub(crate) limits: Limits,
    pub(crate) agreements_made: u64,
    pub(crate) calls_made: u64,
    pub(crate) events: VecDeque<Event<P, S, C>>,
    open: BTreeMap<AgreementId, Agreement<P, S, C>>,
    // The rest is derived from `open`.
    by_pawn: BTreeMap<P, AgreementId>,
    timers: BTreeSet<(Tick, AgreementId)>,
    supply_held: Totals<S>,
    room_held: Totals<C>,
}

impl<P: Id, S: Id, C: Id> Coordinator<P, S, C> {
    /// A coordinator with no agreements.
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            agreements_made: 0,
            calls_made: 0,
            events: VecDeque::new(),
            open: BTreeMap::new(),
            by_pawn: BTreeMap::new(),
            timers: BTreeSet::new(),
            supply_held: Totals::new(),
            room_held: Totals::new(),
        }
    }

    /// The next event, oldest first.
    pub fn poll(&mut self) -> Option<Event<P, S, C>> {
        self.events.pop_front()
    }

    /// Lets time pass: ends what has expired, closes overdue calls and sends the trips that are due.
    pub fn advance(&mut self, world: &impl World<P, S, C>) {
        let now = world.now();
        while let Some(&(_, id)) = self.timers.first().filter(|(at, _)| *at <= now) {
            let mut agreement = self.take(id);
            if agreement.deadline <= now {
                let end = if agreement.stage < Stage::Agreed { End::Lapsed } else { End::Expired };
                self.end(agreement, end);
                continue;
            }
            if agreement.call_deadline.is_some_and(|at| at <= now) {
                self.cancel_call(&mut agreement);
            }
            if agreement.send_at.is_some_and(|at| at <= now) {
                self.dispatch(world, agreement);
            } else {
                self.keep(agreement);
            }
        }
    }

    /// The next tick at which [`advance`](Self::advance) has anything to do.
    pub fn wakes_at(&self) -> Option<Tick> {
        self.timers.first().map(|&(at, _)| at)
    }

    /// How many questions it has asked, ever.
    pub fn calls_made(&self) -> u64 {
        self.calls_made
    }

    /// The open agreements, oldest first.
    pub fn agreements(&self) -> impl ExactSizeIterator<Item = &Agreement<P, S, C>> {
        self.open.values()
    }

    /// The open agreement with this id.
    pub fn agreement(&self, id: AgreementId) -> Option<&Agreement<P, S, C>> {
        self.open.get(&id)
    }

    /// The open agreement of `pawn`.
    pub fn agreement_of(&self, pawn: &P) -> Option<&Agreement<P, S, C>> {
        self.open.get(self.by_pawn.get(pawn)?)
    }

    /// Every hold, oldest first.
    pub fn holds(&self) -> impl Iterator<Item = Hold<P, S, C>> {
        self.open.values().filter_map(Agreement::hold)
    }

    /// What `pawn` could haul from `stack` to `cell`, given the holds of all others as they stood
    /// when time last caught up.
    pub fn prospect(&self, world: &impl World<P, S, C>, pawn: &P, stack: &S, cell: &C) -> Prospect {
        let own = self.agreement_of(pawn);
        let own_supply = own.filter(|it| it.terms.stack == *stack).map_or(0, |it| it.supply_held);
        let own_room = own.filter(|it| it.terms.cell == *cell).map_or(0, |it| it.room_held);
        self.measure(world, (stack, own_supply), (cell, own_room))
    }

    fn measure(&self, world: &impl World<P, S, C>, stack: (&S, u32), cell: (&C, u32)) -> Prospect {
        let (supply_observed, room_observed) = (world.supply(stack.0), world.room(cell.0));
        let supply_free = self.supply_held.free(stack.0, supply_observed, stack.1);
        let room_free = self.room_held.free(cell.0, room_observed, cell.1);
        let trip_quantity_max = supply_free.min(room_free).min(self.limits.quantity_max);
        Prospect { supply_observed, supply_free, room_observed, room_free, trip_quantity_max }
    }

    fn prospect_of(&self, world: &impl World<P, S, C>, agreement: &Agreement<P, S, C>) -> Prospect {
        let Agreement { terms, supply_held, room_held, .. } = agreement;
        self.measure(world, (&terms.stack, *supply_held), (&terms.cell, *room_held))
    }

    /// Takes an agreement out to change it. It must go to `keep` or to `end`, so that no change can
    /// leave a stale timer behind.
    fn take(&mut self, id: AgreementId) -> Agreement<P, S, C> {
        let agreement = self.open.remove(&id).expect("timers and pawns name open agreements");
        self.timers.remove(&(agreement.wakes_at(), id));
        self.by_pawn.remove(&agreement.pawn);
        agreement
    }

    fn take_if(
        &mut self,
        id: AgreementId,
        wanted: impl FnOnce(&Agreement<P, S, C>) -> bool,
    ) -> Option<Agreement<P, S, C>> {
        wanted(self.open.get(&id)?).then(|| self.take(id))
    }

    fn keep(&mut self, agreement: Agreement<P, S, C>) {
        self.timers.insert((agreement.wakes_at(), agreement.id));
        self.by_pawn.insert(agreement.pawn.clone(), agreement.id);
        self.open.insert(agreement.id, agreement);
    }

    /// Enters a restored agreement, with its holds, in the books.
    pub(crate) fn adopt(&mut self, agreement: Agreement<P, S, C>) {
        self.supply_held.change(&agreement.terms.stack, 0, agreement.supply_held);
        self.room_held.change(&agreement.terms.cell, 0, agreement.room_held);
        self.keep(agreement);
    }

    /// The only way out. It consumes the agreement, so each clean-up happens exactly once.
    fn end(&mut self, mut agreement: Agreement<P, S, C>, end: End) {
        self.cancel_call(&mut agreement);
        if let Some(job) = agreement.job() {
            self.events.push_back(Event::Stop { trip: job.id, pawn: job.pawn.clone() });
            let end = match end {
                End::TripFailed(failure) => TripEnd::Failed(failure),
                _ => TripEnd::Interrupted,
            };
            self.events.push_back(Event::TripEnded { job, end });
        }
        self.hold(&mut agreement, 0, 0);
        self.events.push_back(Event::Ended { agreement: agreement.id, pawn: agreement.pawn, end });
    }

    fn cancel_call(&mut self, agreement: &mut Agreement<P, S, C>) {
        self.events.extend(agreement.open_call().map(Event::Cancel));
        agreement.call_deadline = None;
    }

    fn hold(&mut self, agreement: &mut Agreement<P, S, C>, supply: u32, room: u32) {
        if (agreement.supply_held, agreement.room_held) == (supply, room) {
            return;
        }
        self.supply_held.change(&agreement.terms.stack, agreement.supply_held, supply);
        self.room_held.change(&agreement.terms.cell, agreement.room_held, room);
        (agreement.supply_held, agreement.room_held) = (supply, room);
        self.events.push_back(Event::Held(agreement.held()));
    }
}
