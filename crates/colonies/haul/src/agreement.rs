//! One open agreement.

use crate::{AgreementId, CallId, DispatchId, Hold, Id, Job, Terms, Tick};

/// An open negotiation, or the work that came of it. Ended agreements are not kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Agreement<P, S, C> {
    pub(crate) id: AgreementId,
    pub(crate) pawn: P,
    pub(crate) terms: Terms<S, C>,
    pub(crate) stage: Stage,
    pub(crate) revision: u32,
    /// When it ends, unless something ends it sooner.
    pub(crate) deadline: Tick,
    /// When the next trip goes out, or the present one is sent again.
    pub(crate) send_at: Option<Tick>,
    pub(crate) trips_completed: u32,
    pub(crate) calls: u32,
    /// When the latest call closes, if it is still open.
    pub(crate) call_deadline: Option<Tick>,
    pub(crate) supply_held: u32,
    pub(crate) room_held: u32,
}

/// How far an agreement has come. The order is that of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// An offer awaits the pawn's reply.
    Offered,
    /// A counter awaits the host.
    Countered,
    /// The pawn has consented, and is between trips.
    Agreed,
    /// A trip is committed, and the host has not begun it.
    Dispatched,
    /// The pawn is on its way to the stack.
    Fetching,
    /// The pawn is on its way to the cell.
    Carrying,
}

impl<P: Id, S: Id, C: Id> Agreement<P, S, C> {
    /// Its id.
    pub fn id(&self) -> AgreementId {
        self.id
    }

    /// Whose it is.
    pub fn pawn(&self) -> &P {
        &self.pawn
    }

    /// The terms that are offered, countered or agreed, as the stage says.
    pub fn terms(&self) -> &Terms<S, C> {
        &self.terms
    }

    /// How far it has come.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// How many of its trips are completed.
    pub fn trips_completed(&self) -> u32 {
        self.trips_completed
    }

    /// The call that awaits a reply.
    pub fn open_call(&self) -> Option<CallId> {
        self.call_deadline.map(|_| CallId { agreement: self.id, number: self.calls })
    }

    /// The trip that is committed and not yet over.
    pub fn job(&self) -> Option<Job<P, S, C>> {
        self.trip().map(|id| Job {
            id,
            pawn: self.pawn.clone(),
            stack: self.terms.stack.clone(),
            cell: self.terms.cell.clone(),
            quantity: self.terms.quantity,
            expires: self.deadline,
        })
    }

    /// What it holds, if anything.
    pub(crate) fn hold(&self) -> Option<Hold<P, S, C>> {
        (self.supply_held > 0 || self.room_held > 0).then(|| self.held())
    }

    pub(crate) fn trip(&self) -> Option<DispatchId> {
        (self.stage >= Stage::Dispatched)
            .then(|| DispatchId { agreement: self.id, trip: self.trips_completed + 1 })
    }

    pub(crate) fn held(&self) -> Hold<P, S, C> {
        Hold {
            agreement: self.id,
            pawn: self.pawn.clone(),
            stack: self.terms.stack.clone(),
            supply: self.supply_held,
            cell: self.terms.cell.clone(),
            room: self.room_held,
            expires: self.deadline,
        }
    }

    /// The next tick at which time alone changes it.
    pub(crate) fn wakes_at(&self) -> Tick {
        [self.send_at, self.call_deadline].into_iter().flatten().fold(self.deadline, Tick::min)
    }
}
