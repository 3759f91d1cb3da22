//! What the coordinator tells its host.

use std::fmt;

use crate::{AgreementId, CallId, Cue, DispatchId, Hold, Need, Terms, Tick};

/// One output of the coordinator. A host must act on `Ask`, `Dispatch` and `Stop`, and should on
/// `Countered`; the rest are news.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event<P, S, C> {
    /// Put a question to a pawn, and pass its answer to [`reply`](crate::Coordinator::reply) in any
    /// later frame.
    #[non_exhaustive]
    Ask {
        /// What the reply must name.
        call: CallId,
        /// Whom to ask.
        pawn: P,
        /// The terms on offer, or under review.
        terms: Terms<S, C>,
        /// What is asked.
        question: Question,
        /// The first tick at which a reply is late.
        deadline: Tick,
    },
    /// No reply to this call will count any more: abandon it. Said once at most.
    Cancel(CallId),
    /// A pawn countered. [`offer_back`](crate::Coordinator::offer_back) or
    /// [`decline`](crate::Coordinator::decline); left alone, the counter lapses.
    #[non_exhaustive]
    Countered {
        /// Which negotiation.
        agreement: AgreementId,
        /// Who countered.
        pawn: P,
        /// What it would rather do.
        terms: Terms<S, C>,
    },
    /// A pawn consented.
    #[non_exhaustive]
    Agreed {
        /// Which agreement.
        agreement: AgreementId,
        /// Who consented.
        pawn: P,
        /// To what.
        terms: Terms<S, C>,
        /// The first tick at which nothing more may be done under it.
        expires: Tick,
    },
    /// Start this job if [`begin`](crate::Coordinator::begin) allows. It may come more than once.
    Dispatch(Job<P, S, C>),
    /// If the pawn is on this trip, stop it and put down what it carries. Said once at most.
    #[non_exhaustive]
    Stop {
        /// Which trip.
        trip: DispatchId,
        /// Whose.
        pawn: P,
    },
    /// A trip is over. Said exactly once for each.
    #[non_exhaustive]
    TripEnded {
        /// Which trip.
        job: Job<P, S, C>,
        /// How.
        end: TripEnd,
    },
    /// What an agreement holds has changed to this; zeros release it.
    Held(Hold<P, S, C>),
    /// An agreement is over. Said exactly once for each.
    #[non_exhaustive]
    Ended {
        /// Which agreement.
        agreement: AgreementId,
        /// Whose.
        pawn: P,
        /// Why.
        end: End,
    },
}

/// What a call asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Question {
    /// Accept, refuse or counter? The number counts revisions: 0 for the first offer.
    Offer(u32),
    /// Continue or withdraw, given this? The work goes on meanwhile.
    Review(Cue),
}

/// One trip, as the host is to make it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Job<P, S, C> {
    /// What every report about the trip must name.
    pub id: DispatchId,
    /// Who goes.
    pub pawn: P,
    /// Where from.
    pub stack: S,
    /// Where to.
    pub cell: C,
    /// How many units; never 0.
    pub quantity: u32,
    /// When the agreement expires, so that the job can stop itself without asking.
    pub expires: Tick,
}

/// How a trip ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TripEnd {
    /// The goods are in the cell.
    Completed,
    /// It could not be made, and is never tried again.
    Failed(Failure),
    /// Its agreement ended first.
    Interrupted,
}

/// Why a trip could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Failure {
    /// The stack has too few units.
    StackShort,
    /// The stack has enough, but others hold them.
    StackReserved,
    /// The cell has too little room.
    CellFull,
    /// The cell has room, but others hold it.
    CellReserved,
    /// The host found no way there.
    Unreachable,
    /// The host gave up for a reason of its own.
    Abandoned,
}

/// Why an agreement ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum End {
    /// Every trip was completed.
    Fulfilled,
    /// The pawn refused.
    Refused,
    /// The reply was unusable or out of bounds.
    NoConsent,
    /// No reply came in time, or the host left a counter unanswered.
    Lapsed,
    /// The host retracted its offer.
    Retracted,
    /// The host declined a counter.
    Declined,
    /// The pawn countered the last revision.
    RevisionsSpent,
    /// The pawn withdrew.
    Withdrawn,
    /// The pawn's need fell too low.
    Unfit(Need),
    /// The time limit passed.
    Expired,
    /// A trip failed.
    TripFailed(Failure),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StackShort => "the stack has too little",
            Self::StackReserved => "the stack is reserved",
            Self::CellFull => "the cell is full",
            Self::CellReserved => "the cell is reserved",
            Self::Unreachable => "there is no way there",
            Self::Abandoned => "it was abandoned",
        })
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fulfilled => "fulfilled",
            Self::Refused => "refused",
            Self::NoConsent => "no consent",
            Self::Lapsed => "no reply in time",
            Self::Retracted => "retracted",
            Self::Declined => "counter declined",
            Self::RevisionsSpent => "no revision left",
            Self::Withdrawn => "withdrawn",
            Self::Unfit(need) => return write!(f, "{need} is too low"),
            Self::Expired => "expired",
            Self::TripFailed(_) => "a trip failed",
        })
    }
}
