//! The ids that the coordinator hands out, and what it asks of the host's.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The host's time. It must never go backwards.
pub type Tick = u64;

/// What the host's ids for pawns, stacks and cells must be. Any such type qualifies.
pub trait Id: Clone + Ord {}

impl<T: Clone + Ord> Id for T {}

/// One negotiation and the work that follows it. Counted from 1, and never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AgreementId(pub u64);

/// One question put to a pawn. A reply counts only for the question that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallId {
    /// The agreement that the question is about.
    pub agreement: AgreementId,
    /// Counted from 1 within the agreement.
    pub number: u32,
}

/// One trip. The coordinator commits it before it tells the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DispatchId {
    /// The agreement that the trip is part of.
    pub agreement: AgreementId,
    /// Counted from 1 within the agreement.
    pub trip: u32,
}

impl fmt::Display for AgreementId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a{}", self.0)
    }
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.c{}", self.agreement, self.number)
    }
}

impl fmt::Display for DispatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.t{}", self.agreement, self.trip)
    }
}
