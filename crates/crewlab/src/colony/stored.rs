//! What a colony's journal holds, and its replay. The JSON of these types is frozen.

use crewlab_colony::{Decider, Order, Question, Recorded, Reply, Response, Simulation, Trip};
use crewlab_model::{Digest, Model, Moment};
use crewlab_source::Diagnostic;
use serde::{Deserialize, Serialize};

pub(super) const KIND: &str = "colony/1";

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
}

impl Step {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("its keys are all strings")
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok()
    }
}

/// A simulation, and what it has logged.
#[derive(Debug)]
pub(super) struct Live {
    pub(super) simulation: Simulation,
    pub(super) events: Digest,
    pub(super) trips: Vec<Trip>,
    /// `None` while nobody wants them: a long replay has very many.
    pub(super) moments: Option<Vec<Moment>>,
}

impl Live {
    pub(super) fn new(simulation: Simulation, moments: Option<Vec<Moment>>) -> Self {
        let mut live = Self { simulation, events: Digest::of(b""), trips: Vec::new(), moments };
        live.take_note();
        live
    }

    pub(super) fn step(&mut self, decider: Option<&mut dyn Decider>) -> Vec<Recorded> {
        let replies = self.simulation.step(decider);
        self.take_note();
        replies
    }

    pub(super) fn order(&mut self, order: Order) -> Result<(), Diagnostic> {
        self.simulation.order(order).map(|()| self.take_note())
    }

    pub(super) fn last_tick(&self) -> u64 {
        self.simulation.colony().horizon()
    }

    /// Repeats a stored request, and says whether it went as stored.
    pub(super) fn replay(&mut self, step: &Step) -> bool {
        let from = self.simulation.tick();
        let reaches_its_tick = match step.asked {
            Asked::Order(_) => step.tick == from,
            Asked::To(tick) => step.tick == tick,
            _ => true,
        };
        if !reaches_its_tick || !(from..=self.last_tick()).contains(&step.tick) {
            return false;
        }
        let (mut tape, mut replies) = (Tape(step.replies.iter()), Vec::new());
        for _ in from..step.tick {
            replies.extend(self.step(step.outside.then_some(&mut tape)));
        }
        let is_followed = match &step.asked {
            Asked::Order(order) => self.order(order.clone()).is_ok(),
            _ => true,
        };
        is_followed && replies == step.replies
    }

    fn take_note(&mut self) {
        let bytes = self.simulation.event_bytes();
        if !bytes.is_empty() {
            self.events = self.events.then(&bytes);
        }
        self.trips.extend(self.simulation.trips_ended());
        if let Some(moments) = &mut self.moments {
            moments.extend(self.simulation.moments());
        }
    }
}

/// Plays stored replies back in order.
pub(super) struct Tape<'a>(pub(super) std::slice::Iter<'a, Recorded>);

impl Decider for Tape<'_> {
    fn decide(&mut self, _: &Question) -> Response {
        self.0.next().map_or_else(|| Reply::missing("").into(), |it| it.response().clone())
    }
}
