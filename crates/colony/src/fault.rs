//! What can go wrong in a colony.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One entry of a schedule. It strikes between `tick` and the next tick.
///
/// A fault on a message hits each one of that kind, copies included, that was sent to or by `pawn`
/// at `tick`. With none, nothing happens.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are described above")]
pub enum Fault {
    /// The coordinator is rebuilt from its snapshot, and dispatches on their way are lost. Replies
    /// are recorded, so they survive.
    Restart { tick: u64 },
    /// The pawn withdraws its consent.
    Withdraw { pawn: String, tick: u64 },
    /// The message is lost.
    Drop { message: Message, pawn: String, tick: u64 },
    /// The message arrives `by` ticks late.
    Delay { message: Message, pawn: String, tick: u64, by: u64 },
    /// One copy arrives `after` ticks later than the message.
    Duplicate { message: Message, pawn: String, tick: u64, after: u64 },
}

/// The messages that a [`Fault`] can hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Message {
    /// From a pawn to the coordinator.
    Reply,
    /// From the coordinator to a pawn.
    Dispatch,
}

/// The kinds of [`Fault`], for bounding an exploration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the fault of the same name")]
pub enum FaultKind {
    Drop,
    Delay,
    Duplicate,
    Withdraw,
    Restart,
}

impl FaultKind {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Drop, Self::Delay, Self::Duplicate, Self::Withdraw, Self::Restart];

    /// Its `kind` in a schedule.
    pub fn name(self) -> &'static str {
        match self {
            Self::Drop => "drop",
            Self::Delay => "delay",
            Self::Duplicate => "duplicate",
            Self::Withdraw => "withdraw",
            Self::Restart => "restart",
        }
    }
}

impl Fault {
    /// The tick after which it strikes.
    pub fn tick(&self) -> u64 {
        match *self {
            Self::Restart { tick }
            | Self::Withdraw { tick, .. }
            | Self::Drop { tick, .. }
            | Self::Delay { tick, .. }
            | Self::Duplicate { tick, .. } => tick,
        }
    }

    /// Its kind.
    pub fn kind(&self) -> FaultKind {
        match self {
            Self::Restart { .. } => FaultKind::Restart,
            Self::Withdraw { .. } => FaultKind::Withdraw,
            Self::Drop { .. } => FaultKind::Drop,
            Self::Delay { .. } => FaultKind::Delay,
            Self::Duplicate { .. } => FaultKind::Duplicate,
        }
    }

    /// The pawn that it strikes.
    pub fn pawn(&self) -> Option<&str> {
        match self {
            Self::Restart { .. } => None,
            Self::Withdraw { pawn, .. }
            | Self::Drop { pawn, .. }
            | Self::Delay { pawn, .. }
            | Self::Duplicate { pawn, .. } => Some(pawn),
        }
    }

    /// The ticks of a delay, or between a message and its copy.
    pub(crate) fn lag_mut(&mut self) -> Option<&mut u64> {
        match self {
            Self::Delay { by: lag, .. } | Self::Duplicate { after: lag, .. } => Some(lag),
            _ => None,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let the = |message: &Message, pawn: &str| match message {
            Message::Reply => format!("the reply from {pawn}"),
            Message::Dispatch => format!("the dispatch to {pawn}"),
        };
        let ticks = |ticks: &u64| crewlab_source::counted(*ticks, "tick");
        match self {
            Self::Restart { .. } => write!(f, "the coordinator restarts from its snapshot"),
            Self::Withdraw { pawn, .. } => write!(f, "{pawn} has second thoughts"),
            Self::Drop { message, pawn, .. } => write!(f, "{} is lost", the(message, pawn)),
            Self::Delay { message, pawn, by, .. } => {
                write!(f, "{} is {} late", the(message, pawn), ticks(by))
            }
            Self::Duplicate { message, pawn, after, .. } => {
                write!(f, "{} is repeated after {}", the(message, pawn), ticks(after))
            }
        }
    }
}
