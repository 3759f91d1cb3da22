//! A live colony, kept in a crash-safe journal.

use std::path::Path;

use crewlab_colony::{Colony, Decider, Order, Recorded, Scene, Simulation, Summary, Trip};
use crewlab_model::{Moment, Verdict};
use crewlab_save::{Admission, Guard, History, Journal, RequestId, SaveError};
use crewlab_source::Diagnostic;
use serde::Serialize;

use super::stored::{Asked, KIND, Live, Step, Tape};
use super::{Outside, account, adapter};
use crate::family::Family;
use crate::input::Input;
use crate::{Case, Result, Schedule};

/// A colony that lives in a directory. Opening it replays its journal once and asks nobody anything.
///
/// A change takes the save and hands it back, so one that fails leaves nothing half done in memory.
#[derive(Debug)]
pub struct Save {
    journal: Journal,
    live: Live,
    /// Whether the latest advance had an outside decider.
    is_outside: bool,
}

/// How far to advance. No advance passes the colony's last tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until {
    /// Until nothing is open and nothing is to come.
    Settled,
    /// For this many ticks.
    Ticks(u64),
    /// To this tick. If the colony is there already, nothing happens.
    Tick(u64),
}

/// Who answers the questions that come up during an advance.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Answering<'a> {
    /// The pawns' scripts and rules, unless the latest advance had an outside decider. Then a
    /// question is refused, so that a forgotten flag cannot have the rules consent for it.
    AsBefore,
    /// The pawns' scripts and rules.
    BuiltIn,
    /// This decider.
    Outside(&'a Outside),
}

/// A saved colony as it stands.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The colony's name.
    pub name: String,
    /// The journal's revision, for a [`Guard`].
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

impl Save {
    /// Starts a save in `directory` from a colony file. Repeating it finds the same save.
    ///
    /// # Errors
    /// When the file is not a valid colony, or the directory holds anything else.
    pub fn init(directory: &Path, file: &Path) -> Result<Self> {
        let input = Input::read(file)?;
        if !adapter::Colonies.claims(&input) {
            return Err(Diagnostic::error("invalid_input", "this is not a colony file")
                .with_hint("`crewlab new colony camp.toml` writes one")
                .in_file(input.source.name())
                .into());
        }
        let history = History::new(KIND, Colony::parse(&input.source)?.to_bytes());
        let journal = Journal::create(directory, history)?;
        let moments = journal.is_new().then(Vec::new);
        Self::replay(journal, moments)
    }

    /// Opens a save. Its [`moments`](Self::moments) start empty.
    ///
    /// # Errors
    /// When there is no colony's save there, or its replay does not give what it stores.
    pub fn open(directory: &Path) -> Result<Self> {
        Self::replay(Journal::open(directory, KIND)?, None)
    }

    /// As [`open`](Self::open), with [`moments`](Self::moments) from tick 0.
    ///
    /// # Errors
    /// As `open`.
    pub fn open_with_log(directory: &Path) -> Result<Self> {
        Self::replay(Journal::open(directory, KIND)?, Some(Vec::new()))
    }

    fn replay(journal: Journal, moments: Option<Vec<Moment>>) -> Result<Self> {
        let colony = Colony::from_bytes(journal.history().input())?;
        let simulation = Simulation::new(&colony, &[]).expect("there is no fault to reject");
        let (mut live, mut is_outside) = (Live::new(simulation, moments), false);
        for request in journal.history().requests() {
            let step = Step::from_bytes(request.command()).filter(|step| live.replay(step));
            let is_true = request.outcome().is_none_or(|digest| digest == live.events.as_bytes());
            let Some(step) = step.filter(|_| is_true) else {
                let reason = format!("request `{}` does not replay as it is stored", request.id());
                return Err(SaveError::CorruptSave {
                    directory: journal.directory().into(),
                    reason,
                }
                .into());
            };
            is_outside = if let Asked::Order(_) = step.asked { is_outside } else { step.outside };
        }
        live.moments.get_or_insert_default();
        Ok(Self { journal, live, is_outside })
    }

    /// Runs on. Each tick in which an outside decider speaks is stored at once, so a killed process
    /// keeps the replies and the ticks up to there.
    ///
    /// # Errors
    /// When `guard` does not hold, the tick is past, a decider is needed or cannot be started, or
    /// the save cannot be written.
    pub fn advance(
        mut self,
        until: Until,
        answering: Answering<'_>,
        guard: &Guard,
    ) -> Result<Self> {
        let (now, last) = (self.live.simulation.tick(), self.live.last_tick());
        let (asked, goal) = match until {
            Until::Settled => (Asked::Settle, last),
            Until::Ticks(ticks) => (Asked::Ticks(ticks), now.saturating_add(ticks).min(last)),
            Until::Tick(tick) => (Asked::To(tick.min(last)), tick.min(last)),
        };
        if self.is_repeat(guard, &asked)? {
            return Ok(self);
        }
        if goal < now {
            let message = format!("the colony is at tick {now}, which is past {goal}");
            return Err(Diagnostic::error("tick_passed", message)
                .with_hint("time only goes forward")
                .into());
        }
        let mut decider: Option<Box<dyn Decider>> = match answering {
            Answering::Outside(outside) => Some(outside.connect()?),
            Answering::AsBefore if self.is_outside => Some(Box::new(Tape([].iter()))),
            _ => None,
        };
        self.is_outside = decider.is_some();
        while self.live.simulation.tick() < goal
            && !(asked == Asked::Settle && self.live.simulation.is_over())
        {
            let replies = self.live.step(decider.as_deref_mut().map(|decider| decider as _));
            match answering {
                _ if replies.is_empty() => {}
                Answering::Outside(_) => self.commit(None, Asked::Checkpoint, replies)?,
                _ => return Err(decider_needed(self.live.simulation.tick())),
            }
        }
        if self.live.simulation.tick() > now || guard.id.is_some() {
            self.commit(guard.id.clone(), asked, Vec::new())?;
        }
        Ok(self)
    }

    /// Makes an offer, a withdrawal or a retraction at the present tick. No time passes.
    ///
    /// # Errors
    /// When `guard` does not hold, the order is refused, or the save cannot be written.
    pub fn order(mut self, order: Order, guard: &Guard) -> Result<Self> {
        let asked = Asked::Order(order.clone());
        if self.is_repeat(guard, &asked)? {
            return Ok(self);
        }
        if self.live.simulation.tick() == self.live.last_tick() {
            return Err(Diagnostic::error("colony_over", "the colony has reached its last tick")
                .with_hint("start another with more `ticks`")
                .into());
        }
        self.live.order(order)?;
        self.commit(guard.id.clone(), asked, Vec::new())?;
        Ok(self)
    }

    /// What has happened since it was opened.
    pub fn moments(&self) -> &[Moment] {
        self.live.moments.as_deref().unwrap_or_default()
    }

    /// Where it stands.
    pub fn status(&self) -> Status {
        let simulation = &self.live.simulation;
        Status {
            name: simulation.colony().name().to_owned(),
            revision: self.journal.history().revision().next_multiple_of(2),
            last_tick: self.live.last_tick(),
            settled: simulation.is_over(),
            summary: account::gist(simulation.summary()),
            counts: simulation.summary().clone(),
            scene: simulation.scene(),
            trips: self.live.trips.clone(),
            verdicts: simulation.report().verdicts,
        }
    }

    /// Its whole life so far as one run, with a receipt.
    ///
    /// # Errors
    /// Those of [`Subject::run`](crate::Subject::run).
    pub fn case(&self) -> Result<Case> {
        let simulation = &self.live.simulation;
        adapter::case(simulation.colony().clone().until(simulation.tick()), Schedule::none())
    }

    /// Whether this very request is stored already. If not, `guard` must hold.
    fn is_repeat(&mut self, guard: &Guard, asked: &Asked) -> Result<bool> {
        if self.journal.history().pending().is_some() {
            // Its process was killed between two commits. The replay has already carried it out.
            self.journal.complete(self.live.events.as_bytes().to_vec())?;
        }
        let history = self.journal.history();
        let earlier = history.requests().iter().find(|it| Some(it.id()) == guard.id.as_ref());
        let is_same =
            |command: &[u8]| Step::from_bytes(command).is_some_and(|it| it.asked == *asked);
        if earlier.is_some_and(|request| is_same(request.command())) {
            return Ok(true);
        }
        // No stored command is empty, so this refuses a stale revision or an id that is taken.
        history.admit(guard, &[])?;
        Ok(false)
    }

    fn commit(
        &mut self,
        id: Option<RequestId>,
        asked: Asked,
        replies: Vec<Recorded>,
    ) -> Result<()> {
        let tick = self.live.simulation.tick();
        let command = Step { asked, tick, outside: self.is_outside, replies }.to_bytes();
        if let Admission::New(id) = self.journal.history().admit(&Guard::new(id, None), &command)? {
            self.journal.begin(id, command)?;
            self.journal.complete(self.live.events.as_bytes().to_vec())?;
        }
        Ok(())
    }
}

fn decider_needed(tick: u64) -> crate::Error {
    let message =
        format!("a pawn is asked at tick {tick}, and an outside decider has been answering");
    Diagnostic::error("decider_needed", message)
        .with_hint("give its --decider flags again, or --built-in to go on with scripts and rules")
        .into()
}
