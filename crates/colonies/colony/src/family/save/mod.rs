//! A live colony, kept in a crash-safe journal.

mod live;
mod stored;
#[cfg(test)]
mod tests;

use std::path::Path;

use crewlab_family::{Case, Error, Result, Schedule};
use crewlab_model::Moment;
use crewlab_save::{Admission, Guard, History, Journal, RequestId, SaveError};
use crewlab_source::Diagnostic;

pub use self::live::{Live, Status};
pub(super) use self::stored::JOURNAL_KIND;
use self::stored::{Asked, Step, Tape, faults_of};
use super::outside::{Connection, Outside};
use crate::{Colony, Order, Recorded};

/// A colony that lives in a directory. Opening it replays its journal once and asks nobody anything.
///
/// A change takes the save and hands it back, so one that fails leaves nothing half done in memory.
#[derive(Debug)]
pub struct Save {
    journal: Journal,
    live: Live,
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

impl Save {
    /// Starts a save in `directory` from a colony. Each fault of `schedule` strikes when an
    /// advance passes its tick. Repeating this finds the same save.
    ///
    /// # Errors
    /// When the faults do not fit it, or the directory holds
    /// anything else.
    pub fn init(directory: &Path, colony: &Colony, schedule: &Schedule) -> Result<Self> {
        let start =
            Live::new(colony, schedule.parse()?, None).map_err(|it| schedule.refusal(it))?;
        let mut history = History::new(JOURNAL_KIND, colony.to_bytes());
        if !start.faults.is_empty() {
            let asked = Asked::Faults(start.faults);
            let step = Step { asked, tick: 0, outside: false, replies: Vec::new() };
            history.begin("schedule".parse()?, step.to_bytes())?;
            history.complete(start.events.as_bytes().to_vec())?;
        }
        let journal = create(directory, history)?;
        let moments = journal.is_new().then(Vec::new);
        Self::replay(journal, moments)
    }

    /// Replays the bundle in the bytes of a `file`, and only then makes its save in `directory`. Repeating this
    /// finds the same save.
    ///
    /// # Errors
    /// When the bundle is damaged, untrue or asks for a longer run than is allowed, or the
    /// directory holds anything else.
    pub fn import(file: &[u8], directory: &Path, allow_long_run: bool) -> Result<Self> {
        let bundle = crewlab_save::bundle_in(file).ok_or(SaveError::NotABundle)??;
        let (history, live) = Live::of_bundle(&bundle, allow_long_run)?;
        let journal = create(directory, history)?;
        if journal.is_new() { Ok(Self { journal, live }) } else { Self::replay(journal, None) }
    }

    /// Opens a save of your own. Its
    /// [`moments`](Self::moments) start empty.
    ///
    /// # Errors
    /// When there is no colony's save there, or its replay does not give what it stores.
    pub fn open(directory: &Path) -> Result<Self> {
        Self::replay(Journal::open(directory, JOURNAL_KIND)?, None)
    }

    /// As [`open`](Self::open), with [`moments`](Self::moments) from tick 0.
    ///
    /// # Errors
    /// As `open`.
    pub fn open_with_log(directory: &Path) -> Result<Self> {
        Self::replay(Journal::open(directory, JOURNAL_KIND)?, Some(Vec::new()))
    }

    fn replay(journal: Journal, moments: Option<Vec<Moment>>) -> Result<Self> {
        let colony = Colony::from_bytes(journal.history().input())?;
        Ok(Self { live: Live::of_journal(&colony, &journal, moments)?, journal })
    }

    /// Runs on. Each tick in which an outside decider answers is stored at once, so a killed process
    /// keeps the replies and the ticks up to there. Calls that fail are stored only once the decider
    /// has shown that it works, so one that does not uses up no offer.
    ///
    /// # Errors
    /// When `guard` does not hold, the tick is past, a decider is needed or does not work, or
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
        let mut decider = match answering {
            Answering::Outside(outside) => Some(outside.connect()?),
            _ => None,
        };
        let needs_decider = self.live.is_outside && matches!(answering, Answering::AsBefore);
        self.live.is_outside = decider.is_some() || needs_decider;
        let mut unstored = Vec::new();
        while self.live.simulation.tick() < goal
            && !(asked == Asked::Settle && self.live.simulation.is_over())
        {
            if let Some(decider) = &mut decider {
                unstored.extend(self.live.step(Some(decider)));
                decider.check()?;
                if !unstored.is_empty() && decider.is_sound() {
                    self.commit(None, Asked::Checkpoint, std::mem::take(&mut unstored))?;
                }
            } else if !self.live.step(needs_decider.then_some(&mut Tape([].iter()))).is_empty() {
                return Err(decider_needed(self.live.simulation.tick()));
            }
        }
        decider.map(Connection::finish).transpose()?;
        if self.live.simulation.tick() > now || guard.id.is_some() {
            self.commit(guard.id.clone(), asked, unstored)?;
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
        self.live.status()
    }

    /// The whole save as a bundle, for [`import`](Self::import).
    pub fn export(&self) -> Vec<u8> {
        self.journal.history().to_bundle()
    }

    /// Its whole life so far as one run, with a receipt.
    ///
    /// # Errors
    /// Those of a run.
    pub fn case(&self) -> Result<Case> {
        self.live.case()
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
        let command = Step { asked, tick, outside: self.live.is_outside, replies }.to_bytes();
        if let Admission::New(id) = self.journal.history().admit(&Guard::new(id, None), &command)? {
            self.journal.begin(id, command)?;
            self.journal.complete(self.live.events.as_bytes().to_vec())?;
        }
        self.live.revision = self.journal.history().revision();
        Ok(())
    }
}

/// A history with no request is also the start of the same colony under any schedule.
fn create(directory: &Path, history: History) -> Result<Journal> {
    let faults = faults_of(&history);
    let journal = Journal::create(directory, history)?;
    if faults_of(journal.history()) != faults {
        let message = format!("{} holds this colony under a schedule", directory.display());
        let hint = "name a new or empty directory";
        return Err(Diagnostic::error("different_save", message).with_hint(hint).into());
    }
    Ok(journal)
}

fn decider_needed(tick: u64) -> Error {
    let message =
        format!("a pawn is asked at tick {tick}, and an outside decider has been answering");
    Diagnostic::error("decider_needed", message)
        .with_hint("give its --decider flags again, or --built-in to go on with scripts and rules")
        .into()
}
