//! What a file, or a person at a live colony, asks for. The JSON of these types is stored.

use serde::{Deserialize, Serialize};

/// Something done to a colony from outside, between two ticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Order {
    /// Ask a pawn to haul.
    Offer(Offer),
    /// The pawn of this name withdraws its consent.
    Withdraw(String),
    /// Take back the offer that the pawn of this name has not yet answered.
    Retract(String),
}

/// An offer, by names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Offer {
    /// Whom to ask.
    pub pawn: String,
    /// Where the goods are.
    pub stack: String,
    /// Where they go. Without one, the planner picks the best cell with room.
    pub cell: Option<String>,
    /// Units on each trip.
    pub quantity: u32,
    /// How many trips.
    pub trips: u32,
    /// Ticks from consent to expiry. Without one, the planner's applies.
    pub time_limit: Option<u64>,
}

impl Offer {
    /// One trip, with the cell and the time limit left to the planner.
    pub fn new(pawn: impl Into<String>, stack: impl Into<String>, quantity: u32) -> Self {
        let (pawn, stack) = (pawn.into(), stack.into());
        Self { pawn, stack, cell: None, quantity, trips: 1, time_limit: None }
    }
}

impl Order {
    pub(crate) fn pawn(&self) -> &str {
        match self {
            Self::Offer(Offer { pawn, .. }) | Self::Withdraw(pawn) | Self::Retract(pawn) => pawn,
        }
    }

    /// What the log says of its pawn if it cannot be followed.
    pub(crate) fn when_refused(&self) -> &'static str {
        match self {
            Self::Offer(_) => "gets no offer",
            Self::Withdraw(_) => "cannot withdraw",
            Self::Retract(_) => "has no offer to retract",
        }
    }
}
