//! Which happenings are worth interrupting a pawn's decider for.

use crate::Need;

/// Something that might make a working pawn think again.
///
/// Its salience goes from 0 (routine) to 100 (urgent): 20 for a finished trip, and what a need lacks
/// of 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cue {
    /// It finished a trip, and has more to make.
    TripCompleted,
    /// A need has fallen to this percentage.
    NeedFell(Need, u8),
    /// Something of the host's own, such as a raid, with the score that the host gives it.
    Other(u8),
}

impl Cue {
    pub(crate) fn salience(self) -> u8 {
        match self {
            Self::TripCompleted => 20,
            Self::NeedFell(_, percent) => 100u8.saturating_sub(percent),
            Self::Other(score) => score.min(100),
        }
    }
}
