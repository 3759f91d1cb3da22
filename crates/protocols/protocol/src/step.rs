//! The steps of a run, as schedules name them.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Name;

/// One step of a run. A schedule is the list of them all, free ones too.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    /// What happens.
    #[serde(flatten)]
    pub action: Action,
    /// Which reply the node takes, from 0, if it offers several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<u32>,
    /// Where the node is interrupted, from 0, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut: Option<u32>,
}

/// What happens in a step. The first four are free, and each of the others is a fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields say what they are")]
pub enum Action {
    /// A node starts at the beginning. A schedule lists this only to name a choice.
    Start { node: Name },
    /// A message arrives.
    Deliver(InFlight),
    /// A timer fires while the network is quiet.
    Timer { node: Name, name: Name },
    /// The partition ends.
    Heal,
    /// A message is lost.
    Drop(InFlight),
    /// A message arrives, and a late copy of it stays in flight.
    Duplicate(InFlight),
    /// A message becomes late, so that timers no longer wait for it.
    Delay(InFlight),
    /// A timer fires too soon.
    Timeout { node: Name, name: Name },
    /// A node loses its state and its timers, and starts again with its disk.
    Crash { node: Name },
    /// A node stops for good.
    Kill { node: Name },
    /// Messages between `side` and the other nodes vanish until it heals.
    Partition { side: Vec<Name> },
    /// One of the declared forgeries joins the network.
    Forge(InFlight),
}

/// A message in the network.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InFlight {
    /// The sender.
    pub src: Name,
    /// The receiver.
    pub dest: Name,
    /// What it says.
    pub body: Value,
    /// Whether it is late before the step.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
}

/// A kind of fault. [`Action`] says what each does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each is the action of the same name")]
pub enum FaultKind {
    Drop,
    Duplicate,
    Delay,
    Timeout,
    Crash,
    Kill,
    Partition,
    Forge,
}

impl FaultKind {
    /// Every kind.
    pub const ALL: [Self; 8] = [
        Self::Drop,
        Self::Duplicate,
        Self::Delay,
        Self::Timeout,
        Self::Crash,
        Self::Kill,
        Self::Partition,
        Self::Forge,
    ];

    /// Those that a search tries unless it is told otherwise.
    pub const USUAL: [Self; 5] =
        [Self::Drop, Self::Duplicate, Self::Delay, Self::Timeout, Self::Crash];

    /// Its name in schedules and flags.
    pub fn name(self) -> &'static str {
        match self {
            Self::Drop => "drop",
            Self::Duplicate => "duplicate",
            Self::Delay => "delay",
            Self::Timeout => "timeout",
            Self::Crash => "crash",
            Self::Kill => "kill",
            Self::Partition => "partition",
            Self::Forge => "forge",
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for FaultKind {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        (Self::ALL.into_iter().find(|kind| word.trim().eq_ignore_ascii_case(kind.name())))
            .ok_or_else(|| format!("`{word}` is none of {}", Self::ALL.iter().join(", ")))
    }
}

impl Action {
    /// The kind of fault that it is, unless it is free.
    pub fn fault(&self) -> Option<FaultKind> {
        match self {
            Self::Start { .. } | Self::Deliver(_) | Self::Timer { .. } | Self::Heal => None,
            Self::Drop(_) => Some(FaultKind::Drop),
            Self::Duplicate(_) => Some(FaultKind::Duplicate),
            Self::Delay(_) => Some(FaultKind::Delay),
            Self::Timeout { .. } => Some(FaultKind::Timeout),
            Self::Crash { .. } => Some(FaultKind::Crash),
            Self::Kill { .. } => Some(FaultKind::Kill),
            Self::Partition { .. } => Some(FaultKind::Partition),
            Self::Forge(_) => Some(FaultKind::Forge),
        }
    }

    /// The message that it concerns.
    pub fn message(&self) -> Option<&InFlight> {
        match self {
            Self::Deliver(message)
            | Self::Drop(message)
            | Self::Duplicate(message)
            | Self::Delay(message)
            | Self::Forge(message) => Some(message),
            Self::Start { .. }
            | Self::Timer { .. }
            | Self::Heal
            | Self::Timeout { .. }
            | Self::Crash { .. }
            | Self::Kill { .. }
            | Self::Partition { .. } => None,
        }
    }

    /// The node whose handler runs, or that is killed.
    pub fn node(&self) -> Option<&Name> {
        match self {
            Self::Deliver(message) | Self::Duplicate(message) => Some(&message.dest),
            Self::Start { node }
            | Self::Timer { node, .. }
            | Self::Timeout { node, .. }
            | Self::Crash { node }
            | Self::Kill { node } => Some(node),
            Self::Heal
            | Self::Drop(_)
            | Self::Delay(_)
            | Self::Partition { .. }
            | Self::Forge(_) => None,
        }
    }
}

impl Step {
    /// Whether something goes wrong in it.
    pub fn is_fault(&self) -> bool {
        self.action.fault().is_some() || self.cut.is_some()
    }

    /// Whether a schedule needs it: a start is listed only to name its choice.
    pub(crate) fn is_listed(&self) -> bool {
        self.choice.is_some() || !matches!(self.action, Action::Start { .. })
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, choice: None, cut: None }
    }
}

/// The step as a schedule file holds it.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// How many faults `schedule` holds. A cut is one, and pays for the crash or kill that follows it.
pub fn count_faults(schedule: &[Step]) -> u32 {
    let mut is_paid = false;
    let cost = |step: &Step| {
        let was_paid = std::mem::replace(&mut is_paid, step.cut.is_some());
        u32::from(step.action.fault().is_some() && !was_paid) + u32::from(is_paid)
    };
    schedule.iter().map(cost).sum()
}
