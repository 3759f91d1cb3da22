//! What is offered, and what a pawn may say to it.

use serde::{Deserialize, Serialize};

use crate::Tick;

/// Exactly what a pawn is asked to do. Consent covers these five, so there will be no more.
// Snapshots store them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms<S, C> {
    /// Where the goods are.
    pub stack: S,
    /// Where they go.
    pub cell: C,
    /// Units on each trip.
    pub quantity: u32,
    /// How many trips.
    pub trips: u32,
    /// Ticks from consent until the agreement expires.
    pub time_limit: Tick,
}

impl<S, C> Terms<S, C> {
    /// The units of all trips together.
    pub(crate) fn total(&self) -> u32 {
        self.quantity.saturating_mul(self.trips)
    }
}

/// A pawn's reply. The host keeps the reason that came with it: no rule depends on prose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Answer<S, C> {
    /// To an offer: consent to exactly its terms.
    Accept,
    /// To an offer: no.
    Refuse,
    /// To an offer: no, but these terms might do. It starts nothing and holds nothing.
    Counter(Terms<S, C>),
    /// To a review: carry on.
    Continue,
    /// To a review: stop.
    Withdraw,
    /// The decider failed, or what it said could not be read. Never consent.
    Unusable,
}

/// A term outside the [`Limits`](crate::Limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("`{term}` is {value}, and must be from {min} to {max}")]
#[non_exhaustive]
pub struct OutOfBounds {
    /// The name of the field of [`Terms`].
    pub term: &'static str,
    /// What it was.
    pub value: u64,
    /// The least allowed.
    pub min: u64,
    /// The most allowed.
    pub max: u64,
}
