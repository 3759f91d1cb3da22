//! Why a request, a reply or a snapshot was turned down.

use crate::{AgreementId, Need, OutOfBounds, Tick};

/// A request that the coordinator turned down. It changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Refused {
    /// The terms are outside the limits.
    #[error(transparent)]
    OutOfBounds(#[from] OutOfBounds),
    /// A pawn has one open agreement at a time.
    #[error("the pawn is already in agreement {0}")]
    Busy(AgreementId),
    /// The pawn could not work on it.
    #[error("the pawn needs {0} first")]
    Unfit(Need),
    /// The stack has too little that nobody holds.
    #[error("the stack has {free} units free, and the terms need {needed}")]
    #[non_exhaustive]
    Supply {
        /// Units that nobody holds.
        free: u32,
        /// Units of all trips.
        needed: u32,
    },
    /// The cell has too little room that nobody holds.
    #[error("the cell has room free for {free} units, and the terms need {needed}")]
    #[non_exhaustive]
    Room {
        /// Room that nobody holds.
        free: u32,
        /// Units of all trips.
        needed: u32,
    },
    /// No call is left to ask with.
    #[error("the allowance of calls is spent")]
    AllowanceSpent,
    /// Only an offer that awaits its reply can be retracted.
    #[error("no offer is pending")]
    NotPending,
    /// Only a counter can be offered back or declined.
    #[error("no counter is waiting")]
    NotCountered,
    /// Only consent can be withdrawn.
    #[error("the pawn has consented to nothing")]
    NotAgreed,
}

/// A reply that does not count. It is never consent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Discarded {
    /// The call was answered already, cancelled or out of time.
    #[error("its call is closed")]
    Late,
    /// It counters with terms outside the limits.
    #[error(transparent)]
    OutOfBounds(#[from] OutOfBounds),
    /// It is [`Unusable`](crate::Answer::Unusable), or answers another kind of question.
    #[error("it does not answer the question")]
    NoAnswer,
}

/// A snapshot that cannot be taken or restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// Events that the host has not acted on would be lost.
    #[error("events are waiting; poll them all before taking a snapshot")]
    Unpolled,
    /// One of the host's ids failed to serialize.
    #[error("an id cannot be serialized: {0}")]
    Id(String),
    /// The magic is missing.
    #[error("these bytes are not a hauling snapshot")]
    NotASnapshot,
    /// A later release wrote it.
    #[error("the snapshot has version {0}; restore it with a newer crewlab-haul")]
    Version(u16),
    /// It is damaged, or was written with other id types.
    #[error("the snapshot is damaged: {0}")]
    Damaged(&'static str),
    /// It was taken for another save.
    #[error("the snapshot belongs to another save")]
    OtherSave,
    /// It was taken for this save, but at another time.
    #[error("the snapshot is of tick {snapshot}, and the save is at tick {save}")]
    #[non_exhaustive]
    OtherTick {
        /// When the snapshot was taken.
        snapshot: Tick,
        /// The host's present tick.
        save: Tick,
    },
}
