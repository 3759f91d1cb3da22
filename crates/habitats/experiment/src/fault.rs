//! What can go wrong during a run.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{CellId, Edge, LinkId, Tick};

/// An edit to the state between `tick` and the next tick. It costs no work, and is no part of the
/// experiment.
///
/// A fault on a `link` hits each pending signal that was sent on it at `tick`, copies included.
/// With no such signal it does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Fault {
    /// The signal leaves the queue.
    Drop { link: LinkId, tick: Tick },
    /// The signal is due `by` ticks later, and keeps its place in the queue.
    Delay { link: LinkId, tick: Tick, by: u32 },
    /// If the queue has room, a copy with a new id joins it, due `after` ticks after the signal.
    Duplicate { link: LinkId, tick: Tick, after: u32 },
    /// The signal's bit is inverted. Its provenance stays.
    Flip { link: LinkId, tick: Tick },
    /// A drop at each of `ticks` ticks, starting with `tick`.
    Outage { link: LinkId, tick: Tick, ticks: u32 },
    /// The slots of `cell` that are not durable, and the evidence beside them, are cleared.
    Crash { cell: CellId, tick: Tick },
    /// `edge` obstructs for the next `ticks` ticks, whatever events say, at no cost to anyone.
    Block { edge: Edge, tick: Tick, ticks: u32 },
    /// `cell` has no turn in the next `ticks` ticks. What reaches it meanwhile expires unread.
    Pause { cell: CellId, tick: Tick, ticks: u32 },
    /// `cell` never has another turn. It keeps its tile and all that it holds.
    Stop { cell: CellId, tick: Tick },
    /// In the next tick, `cell` acts after all others, and before those that yield later in the list.
    /// A list of these can give any order of turns. They are not counted as faults.
    Yield { cell: CellId, tick: Tick },
}

/// A [`Fault`] without its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is described in `Fault`")]
pub enum FaultKind {
    Drop,
    Delay,
    Duplicate,
    Flip,
    Outage,
    Crash,
    Block,
    Pause,
    Stop,
    Yield,
}

impl FaultKind {
    /// Every kind that counts as a fault.
    pub const ALL: &[Self] = &[
        Self::Drop,
        Self::Delay,
        Self::Duplicate,
        Self::Flip,
        Self::Outage,
        Self::Crash,
        Self::Block,
        Self::Pause,
        Self::Stop,
    ];

    /// The kinds that leave every cell its turns.
    pub const RUNNING: &[Self] = Self::ALL.split_at(7).0;

    /// How files spell it.
    pub const fn word(self) -> &'static str {
        match self {
            Self::Drop => "drop",
            Self::Delay => "delay",
            Self::Duplicate => "duplicate",
            Self::Flip => "flip",
            Self::Outage => "outage",
            Self::Crash => "crash",
            Self::Block => "block",
            Self::Pause => "pause",
            Self::Stop => "stop",
            Self::Yield => "yield",
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

impl Fault {
    /// Which kind it is.
    pub const fn kind(&self) -> FaultKind {
        match self {
            Self::Drop { .. } => FaultKind::Drop,
            Self::Delay { .. } => FaultKind::Delay,
            Self::Duplicate { .. } => FaultKind::Duplicate,
            Self::Flip { .. } => FaultKind::Flip,
            Self::Outage { .. } => FaultKind::Outage,
            Self::Crash { .. } => FaultKind::Crash,
            Self::Block { .. } => FaultKind::Block,
            Self::Pause { .. } => FaultKind::Pause,
            Self::Stop { .. } => FaultKind::Stop,
            Self::Yield { .. } => FaultKind::Yield,
        }
    }

    /// The tick after which it strikes.
    pub const fn tick(&self) -> Tick {
        match *self {
            Self::Drop { tick, .. }
            | Self::Delay { tick, .. }
            | Self::Duplicate { tick, .. }
            | Self::Flip { tick, .. }
            | Self::Outage { tick, .. }
            | Self::Crash { tick, .. }
            | Self::Block { tick, .. }
            | Self::Pause { tick, .. }
            | Self::Stop { tick, .. }
            | Self::Yield { tick, .. } => tick,
        }
    }

    /// The link that it strikes, if it strikes one.
    pub const fn link(&self) -> Option<LinkId> {
        match *self {
            Self::Drop { link, .. }
            | Self::Delay { link, .. }
            | Self::Duplicate { link, .. }
            | Self::Flip { link, .. }
            | Self::Outage { link, .. } => Some(link),
            Self::Crash { .. }
            | Self::Block { .. }
            | Self::Pause { .. }
            | Self::Stop { .. }
            | Self::Yield { .. } => None,
        }
    }

    /// The cell that it strikes, if it strikes one.
    pub const fn cell(&self) -> Option<CellId> {
        match *self {
            Self::Crash { cell, .. }
            | Self::Pause { cell, .. }
            | Self::Stop { cell, .. }
            | Self::Yield { cell, .. } => Some(cell),
            Self::Drop { .. }
            | Self::Delay { .. }
            | Self::Duplicate { .. }
            | Self::Flip { .. }
            | Self::Outage { .. }
            | Self::Block { .. } => None,
        }
    }
}
