//! A saved colony in memory: the replay of its history, and how it stands.

use crewlab_family::{Case, Options, Result, Schedule};
use crewlab_model::{Digest, Model, Moment, Verdict};
use crewlab_save::{History, Journal, SaveError};
use crewlab_source::Diagnostic;
use serde::Serialize;

use super::stored::{Asked, JOURNAL_KIND, Step, Tape, faults_of};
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

/// A saved colony, as far as its history has been replayed.
#[derive(Debug)]
pub struct Live {
    pub(super) simulation: Simulation,
    pub(super) faults: Vec<Fault>,
    pub(super) events: Digest,
    pub(super) revision: u64,
    /// Whether the latest advance had an outside decider.
    pub(super) is_outside: bool,
    trips: Vec<Trip>,
    /// `None` while nobody wants them: a long replay has very many.
    pub(super) moments: Option<Vec<Moment>>,
}

impl Live {
    /// Replays a bundle from anyone.
    pub(crate) fn of_bundle(bundle: &[u8], allow_long_run: bool) -> Result<(History, Self)> {
        let history = History::from_bundle(bundle, JOURNAL_KIND)?;
        let colony = colony_within_limits(&history, allow_long_run)?;
        let live = Self::replay(&colony, &history, None);
        Ok((history, live.map_err(|reason| SaveError::CorruptBundle { reason })?))
    }

    pub(super) fn of_journal(
        colony: &Colony,
        journal: &Journal,
        moments: Option<Vec<Moment>>,
    ) -> Result<Self> {
        let directory = journal.directory().into();
        let live = Self::replay(colony, journal.history(), moments);
        Ok(live.map_err(|reason| SaveError::CorruptSave { directory, reason })?)
    }

    /// The colony at tick 0.
    pub(super) fn new(
        colony: &Colony,
        faults: Vec<Fault>,
        moments: Option<Vec<Moment>>,
    ) -> Result<Self, crewlab_model::Rejected> {
        let (simulation, events) = (Simulation::new(colony, &faults)?, Digest::of(b""));
        let (revision, is_outside, trips) = (0, false, Vec::new());
        let mut live = Self { simulation, faults, events, revision, is_outside, trips, moments };
        live.take_note();
        Ok(live)
    }

    /// The error says what in `history` is untrue.
    fn replay(
        colony: &Colony,
        history: &History,
        moments: Option<Vec<Moment>>,
    ) -> Result<Self, String> {
        let mut live = Self::new(colony, faults_of(history), moments).map_err(|it| it.reason)?;
        for (index, request) in history.requests().iter().enumerate() {
            let step = Step::from_bytes(request.command());
            let step = step.filter(|step| index == 0 || !matches!(step.asked, Asked::Faults(_)));
            if !step.is_some_and(|step| live.repeat(&step))
                || request.outcome().is_some_and(|digest| digest != live.events.as_bytes())
            {
                return Err(format!("request `{}` does not replay as it is stored", request.id()));
            }
        }
        live.revision = history.revision().next_multiple_of(2);
        live.moments.get_or_insert_default();
        Ok(live)
    }

    /// Repeats a stored request, and says whether it went as stored.
    fn repeat(&mut self, step: &Step) -> bool {
        let from = self.simulation.tick();
        let reaches_its_tick = match step.asked {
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

    /// Where it stands.
    pub fn status(&self) -> Status {
        let simulation = &self.simulation;
        Status {
            name: simulation.colony().name().to_owned(),
            revision: self.revision,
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
    pub(crate) fn case(&self) -> Result<Case> {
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

impl crewlab_family::Save for Live {
    fn case(&self, _: &Options) -> Result<Case> {
        Live::case(self)
    }
}

/// A stranger's save is as long as the latest tick that it claims to have reached.
fn colony_within_limits(history: &History, allow_long_run: bool) -> Result<Colony> {
    let colony = Colony::from_bytes(history.input())?;
    let steps = history.requests().iter().filter_map(|request| Step::from_bytes(request.command()));
    if !allow_long_run {
        colony.clone().until(steps.map(|step| step.tick).max().unwrap_or(0)).check_length()?;
    }
    Ok(colony)
}
