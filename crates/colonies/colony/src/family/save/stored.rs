//! What a colony's journal holds. The JSON of these types is frozen.

use crewlab_save::History;
use serde::{Deserialize, Serialize};

use crate::{Decider, Fault, Order, Question, Recorded, Reply, Response};

pub(crate) const JOURNAL_KIND: &str = "colony/1";

/// One request. It is run first and then stored with all that came from outside, so its intent alone
/// is enough to replay it. Its outcome is only the digest of the events so far.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Step {
    pub(super) asked: Asked,
    /// The tick that it reached.
    pub(super) tick: u64,
    /// Whether questions went to an outside decider.
    pub(super) outside: bool,
    pub(super) replies: Vec<Recorded>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Asked {
    Ticks(u64),
    To(u64),
    Settle,
    /// Part of an advance, stored as soon as a decider has spoken so that no reply is paid for twice.
    Checkpoint,
    Order(Order),
    /// The schedule. Only the first request can be this.
    Faults(Vec<Fault>),
}

impl Step {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("its keys are all strings")
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok()
    }
}

/// The schedule that a save was started with.
pub(super) fn faults_of(history: &History) -> Vec<Fault> {
    match history.requests().first().and_then(|first| Step::from_bytes(first.command())) {
        Some(Step { asked: Asked::Faults(faults), .. }) => faults,
        _ => Vec::new(),
    }
}

/// Plays stored replies back in order.
pub(super) struct Tape<'a>(pub(super) std::slice::Iter<'a, Recorded>);

impl Decider for Tape<'_> {
    fn decide(&mut self, _: &Question) -> Response {
        self.0.next().map_or_else(|| Reply::missing("").into(), |it| it.response().clone())
    }
}
