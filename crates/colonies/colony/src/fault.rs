//! What can go wrong in a colony.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One entry of a schedule. It strikes between `tick` and the next tick.
///
/// A fault on a message hits each one of that kind, copies included, that was sent to or by `pawn`
/// at `tick`. With none, nothing happens.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", try_from = "Written")]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the fault of the same name")]
pub enum FaultKind {
    Drop,
    Delay,
    Duplicate,
    Withdraw,
    Restart,
}

/// The keys of every kind of fault. serde buffers a tagged enum, and so loses the place of a wrong value.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a fault, as an object with a `kind`")]
struct Written {
    kind: FaultKind,
    tick: u64,
    pawn: Option<String>,
    message: Option<Message>,
    by: Option<u64>,
    after: Option<u64>,
}

impl TryFrom<Written> for Fault {
    type Error = String;

    /// Each kind takes the keys that it needs, and none may be left over.
    fn try_from(written: Written) -> Result<Self, String> {
        let Written { kind, tick, mut pawn, mut message, mut by, mut after } = written;
        let needs = |key: &str| format!("`{}` needs the key `{key}`", kind.name());
        let mut who = || pawn.take().ok_or_else(|| needs("pawn"));
        let mut what = || message.take().ok_or_else(|| needs("message"));
        let fault = match kind {
            FaultKind::Restart => Self::Restart { tick },
            FaultKind::Withdraw => Self::Withdraw { pawn: who()?, tick },
            FaultKind::Drop => Self::Drop { message: what()?, pawn: who()?, tick },
            FaultKind::Delay => {
                let by = by.take().ok_or_else(|| needs("by"))?;
                Self::Delay { message: what()?, pawn: who()?, tick, by }
            }
            FaultKind::Duplicate => {
                let after = after.take().ok_or_else(|| needs("after"))?;
                Self::Duplicate { message: what()?, pawn: who()?, tick, after }
            }
        };
        let left_over = [
            pawn.map(|_| "pawn"),
            message.map(|_| "message"),
            by.map(|_| "by"),
            after.map(|_| "after"),
        ];
        match left_over.into_iter().flatten().next() {
            Some(key) => Err(format!("`{}` has no key `{key}`", kind.name())),
            None => Ok(fault),
        }
    }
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
