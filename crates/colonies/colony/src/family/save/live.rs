//! A saved colony in memory: the replay of its history, and how it stands.

use crewlab_family::{Case, Error, Result, Schedule};
use crewlab_model::{Digest, Model, Moment, Verdict};
use crewlab_save::Player;
use crewlab_source::Diagnostic;
use serde::Serialize;

use super::stored::{Asked, Step, Tape};
use crate::family::{account, subject};
use crate::{Colony, Decider, Fault, Order, Recorded, Scene, Simulation, Summary, Trip};

/// A saved colony as it stands.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The colony's name.
    pub name: String,
    /// The journal's revision, for a [`Guard`](crewlab_save::Guard).
    pub revision: u64,
    /// The colony's last tick.
    pub last_tick: u64,
    /// Whether nothing is open and nothing is to come.
    pub settled: bool,
    /// The counts so far, in one line.
    pub summary: String,
    /// The counts so far.
    #[serde(flatten)]
    pub counts: Summary,
    /// The tick, and where everything is.
    #[serde(flatten)]
    pub scene: Scene,
    /// The trips that are over.
    pub trips: Vec<Trip>,
    /// The verdicts so far.
    pub verdicts: Vec<Verdict>,
}

/// A saved colony. An intent holds all that came from outside, so the colony runs when it takes one.
#[derive(Debug)]
pub(super) struct Live {
    pub(super) simulation: Simulation,
    pub(super) faults: Vec<Fault>,
    events: Digest,
    has_played: bool,
    /// Whether the latest advance had an outside decider.
    pub(super) is_outside: bool,
    trips: Vec<Trip>,
    /// `None` while nobody wants them: a long replay has very many.
    pub(super) moments: Option<Vec<Moment>>,
}

impl Live {
    /// The colony at tick 0.
    pub(super) fn new(
        colony: &Colony,
        faults: Vec<Fault>,
        moments: Option<Vec<Moment>>,
    ) -> Result<Self, crewlab_model::Rejected> {
        let (simulation, events) = (Simulation::new(colony, &faults)?, Digest::of(b""));
        let (has_played, is_outside, trips) = (false, false, Vec::new());
        let mut live = Self { simulation, faults, events, has_played, is_outside, trips, moments };
        live.take_note();
        Ok(live)
    }

    /// Repeats a stored request, and says whether it went as stored.
    fn repeat(&mut self, step: &Step) -> bool {
        let from = self.simulation.tick();
        let reaches_its_tick = match step.asked {
            Asked::Faults(_) if self.has_played => false,
            Asked::Order(_) | Asked::Faults(_) => step.tick == from,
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
        match &step.asked {
            Asked::Order(order) if self.order(order.clone()).is_err() => return false,
            Asked::Order(_) => {}
            _ => self.is_outside = step.outside,
        }
        replies == step.replies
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

    pub(super) fn status(&self, revision: u64) -> Status {
        let simulation = &self.simulation;
        Status {
            name: simulation.colony().name().to_owned(),
            revision,
            last_tick: self.last_tick(),
            settled: simulation.is_over(),
            summary: account::gist(simulation.summary()),
            counts: simulation.summary().clone(),
            scene: simulation.scene(),
            trips: self.trips.clone(),
            verdicts: simulation.report().verdicts,
        }
    }

    /// Its life so far as one run, with the faults that have struck.
    pub(super) fn case(&self) -> Result<Case> {
        let now = self.simulation.tick();
        let struck = Vec::from_iter(self.faults.iter().filter(|fault| fault.tick() < now));
        subject::case(self.simulation.colony().clone().until(now), Schedule::of(&struck)?)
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

impl Player for Live {
    type Error = Error;

    fn begin(&mut self, command: &[u8]) -> Result<(), String> {
        let is_true = Step::from_bytes(command).is_some_and(|step| self.repeat(&step));
        if is_true { Ok(()) } else { Err("its request does not replay as it is stored".into()) }
    }

    fn complete(&mut self) -> Vec<u8> {
        self.has_played = true;
        self.events.as_bytes().to_vec()
    }
}
