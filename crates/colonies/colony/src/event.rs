//! What happens in a colony, as its monitors, its chain and its log all hear of it.

use std::sync::Arc;

use crewlab_haul::{
    AgreementId, CallId, Discarded, DispatchId, End, Need, Question, Tick, TripEnd,
};

use crate::Fault;
use crate::plan::{Hold, Job, PawnId, PileId, Terms};

#[derive(Clone, Debug)]
pub(crate) enum Event {
    Asked {
        pawn: PawnId,
        call: CallId,
        terms: Terms,
        question: Question,
        deadline: Tick,
    },
    /// A reply reached the coordinator, which has yet to judge it.
    Replied {
        pawn: PawnId,
        call: CallId,
        heard: Arc<Heard>,
    },
    Discarded {
        pawn: PawnId,
        call: CallId,
        why: Discarded,
    },
    /// An outside decider said this about an earlier call, after its time was up.
    RepliedLate(String),
    Agreed {
        pawn: PawnId,
        agreement: AgreementId,
        expires: Tick,
    },
    Dispatched(Job),
    Began(Job),
    /// A dispatch arrived that was begun already, or whose agreement is over.
    Ignored(Job),
    PickedUp(Job),
    Delivered(Job),
    PutDown {
        pawn: PawnId,
        stack: PileId,
        quantity: u32,
    },
    TripEnded(Job, TripEnd),
    Held(Hold),
    Withdrew(PawnId),
    Ended {
        pawn: PawnId,
        agreement: AgreementId,
        end: End,
    },
    /// An order or a counter that could not be acted on, and why.
    Skipped {
        pawn: PawnId,
        why: String,
    },
    Tending(PawnId, Need),
    Struck(Fault),
}

/// A reply, with its names looked up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Heard {
    pub(crate) answer: crewlab_haul::Answer<PileId, PileId>,
    /// The pawn's reason; or, if the reply is unusable, what is wrong with it.
    pub(crate) reason: String,
}

impl Event {
    pub(crate) fn pawn(&self) -> Option<PawnId> {
        match self {
            Self::Asked { pawn, .. }
            | Self::Replied { pawn, .. }
            | Self::Discarded { pawn, .. }
            | Self::Agreed { pawn, .. }
            | Self::PutDown { pawn, .. }
            | Self::Withdrew(pawn)
            | Self::Ended { pawn, .. }
            | Self::Skipped { pawn, .. }
            | Self::Tending(pawn, _) => Some(*pawn),
            Self::Held(hold) => Some(hold.pawn),
            _ => self.job().map(|job| job.pawn),
        }
    }

    pub(crate) fn agreement(&self) -> Option<AgreementId> {
        match self {
            Self::Asked { call, .. }
            | Self::Replied { call, .. }
            | Self::Discarded { call, .. } => Some(call.agreement),
            Self::Agreed { agreement, .. } | Self::Ended { agreement, .. } => Some(*agreement),
            Self::Held(hold) => Some(hold.agreement),
            _ => self.trip().map(|trip| trip.agreement),
        }
    }

    pub(crate) fn trip(&self) -> Option<DispatchId> {
        self.job().map(|job| job.id)
    }

    fn job(&self) -> Option<&Job> {
        match self {
            Self::Dispatched(job)
            | Self::Began(job)
            | Self::Ignored(job)
            | Self::PickedUp(job)
            | Self::Delivered(job)
            | Self::TripEnded(job, _) => Some(job),
            _ => None,
        }
    }
}
