//! One run of a protocol, step by step.

use crewlab_model::{Outcome, Verdict};
use serde::Serialize;

use crate::step::count_faults;
use crate::{InFlight, Json, Name, Reply, Step};

/// What happened in one run, and the verdicts on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ProtocolRun {
    /// The start of each node, and then every step. A verdict's `at` counts these from 1.
    pub turns: Vec<Turn>,
    /// One for each monitor, then `no-error`.
    pub verdicts: Vec<Verdict>,
}

/// One step, with all that it did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Turn {
    /// The step.
    pub step: Step,
    /// The state of its [node](crate::Action::node) before it.
    pub state: Json,
    /// The disk of that node before it.
    pub disk: Json,
    /// What the node did: the reply that it chose, or as much as came before a cut.
    pub reply: Reply,
    /// The places in the reply's `send` of the messages that could not reach their receiver.
    pub undeliverable: Vec<usize>,
    /// The messages in flight that a kill or a partition made vanish, or a forgery that cannot arrive.
    pub vanished: Vec<InFlight>,
    /// What the monitors made of it.
    pub remarks: Vec<Remark>,
}

/// A change in what a monitor says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Remark {
    /// The monitor.
    pub monitor: Name,
    /// The place in the reply's `facts` of the one that it heard, unless it heard of a crash or a kill.
    pub fact: Option<usize>,
    /// What it says now.
    pub says: Says,
}

/// What a monitor says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Says {
    /// Its verdict fails, for this reason.
    Fails(String),
    /// It is owed this.
    Owed(String),
    /// It is owed nothing any more.
    Settled,
}

impl Remark {
    /// Why its monitor fails, if that is what it says.
    pub fn failure(&self) -> Option<&str> {
        if let Says::Fails(why) = &self.says { Some(why) } else { None }
    }
}

impl ProtocolRun {
    /// The schedule that replays all of it.
    pub fn schedule(&self) -> Vec<Step> {
        self.turns.iter().map(|turn| turn.step.clone()).filter(Step::is_listed).collect()
    }

    /// How many faults struck.
    pub fn faults(&self) -> u32 {
        count_faults(&self.schedule())
    }

    /// The worst result among the verdicts.
    pub fn outcome(&self) -> Outcome {
        Outcome::worst(self.verdicts.iter().map(|verdict| verdict.result))
    }
}
