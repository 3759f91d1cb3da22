//! A live colony, kept in a crash-safe journal.

mod live;
mod stored;
#[cfg(test)]
mod tests;

use std::path::Path;

use crewlab_family::{Case, Error, Result, Schedule};
use crewlab_model::Moment;
use crewlab_save::{Admission, Driver, Guard, History, Journal, RequestId, SaveError};
use crewlab_source::Diagnostic;

use self::live::Live;
pub use self::live::Status;
pub(super) use self::stored::JOURNAL_KIND;
use self::stored::{Asked, Step, Tape, faults_of};
use super::outside::{Connection, Outside};
use crate::{Colony, Fault, Order, Recorded};

/// A colony that lives in a directory. Opening it replays its journal once and asks nobody anything.
///
/// A change takes the save and hands it back, so one that fails leaves nothing half done in memory.
#[derive(Debug)]
pub struct Save {
    driver: Driver<Live>,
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
        let faults: Vec<Fault> = schedule.parse()?;
        let live = Live::new(colony, faults.clone(), Some(Vec::new()));
        let history = History::new(JOURNAL_KIND, colony.to_bytes());
        let mut save =
            Self::replayed(Driver::in_memory(history, live.map_err(|it| schedule.refusal(it))?))?;
        if !faults.is_empty() {
            save.commit(Some("schedule".parse()?), Asked::Faults(faults), Vec::new())?;
        }
        save.store(directory)
    }

    /// Replays a bundle from anyone. Nothing is written.
    pub(super) fn verify(bundle: &[u8], allow_long_run: bool) -> Result<Self> {
        let history = History::from_bundle(bundle, JOURNAL_KIND)?;
        let live = start(&history, None)?;
        if !allow_long_run {
            // A stranger's save is as long as the latest tick that it claims to have reached.
            let steps = history.requests().iter().filter_map(|it| Step::from_bytes(it.command()));
            let reached = steps.map(|step| step.tick).max().unwrap_or(0);
            live.simulation.colony().clone().until(reached).check_length()?;
        }
        Self::replayed(Driver::in_memory(history, live))
    }

    /// Replays the bundle in the bytes of a `file`, and only then makes its save in `directory`. Repeating this
    /// finds the same save.
    ///
    /// # Errors
    /// When the bundle is damaged, untrue or asks for a longer run than is allowed, or the
    /// directory holds anything else.
    pub fn import(file: &[u8], directory: &Path, allow_long_run: bool) -> Result<Self> {
        let bundle = crewlab_save::bundle_in(file).ok_or(SaveError::NotABundle)??;
        Self::verify(&bundle, allow_long_run)?.store(directory)
    }

    /// Opens a save of your own. Its
    /// [`moments`](Self::moments) start empty.
    ///
    /// # Errors
    /// When there is no colony's save there, or its replay does not give what it stores.
    pub fn open(directory: &Path) -> Result<Self> {
        Self::open_noting(directory, None)
    }

    /// As [`open`](Self::open), with [`moments`](Self::moments) from tick 0.
    ///
    /// # Errors
    /// As `open`.
    pub fn open_with_log(directory: &Path) -> Result<Self> {
        Self::open_noting(directory, Some(Vec::new()))
    }

    fn open_noting(directory: &Path, moments: Option<Vec<Moment>>) -> Result<Self> {
        let journal = Journal::open(directory, JOURNAL_KIND)?;
        let live = start(journal.history(), moments)?;
        Self::replayed(Driver::on_disk(journal, live))
    }

    fn replayed(mut driver: Driver<Live>) -> Result<Self> {
        driver.replay()?;
        driver.player.moments.get_or_insert_default();
        Ok(Self { driver })
    }

    fn store(mut self, directory: &Path) -> Result<Self> {
        // A history with no request is also the start of the same colony under any schedule.
        if self.driver.revision() == 0
            && Journal::read(directory).is_ok_and(|there| {
                there.starts_with(self.driver.history()) && !faults_of(&there).is_empty()
            })
        {
            let message = format!("{} holds this colony under a schedule", directory.display());
            let hint = "name a new or empty directory";
            return Err(Diagnostic::error("different_save", message).with_hint(hint).into());
        }
        let told = self.driver.player.moments.take();
        let is_new = self.driver.store(directory)?;
        self.driver.player.moments = Some(told.filter(|_| is_new).unwrap_or_default());
        Ok(self)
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
        let (now, last) = (self.driver.player.simulation.tick(), self.driver.player.last_tick());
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
        let needs_decider =
            self.driver.player.is_outside && matches!(answering, Answering::AsBefore);
        self.driver.player.is_outside = decider.is_some() || needs_decider;
        let mut unstored = Vec::new();
        while self.driver.player.simulation.tick() < goal
            && !(asked == Asked::Settle && self.driver.player.simulation.is_over())
        {
            if let Some(decider) = &mut decider {
                unstored.extend(self.driver.player.step(Some(decider)));
                decider.check()?;
                if !unstored.is_empty() && decider.is_sound() {
                    self.commit(None, Asked::Checkpoint, std::mem::take(&mut unstored))?;
                }
            } else if !self
                .driver
                .player
                .step(needs_decider.then_some(&mut Tape([].iter())))
                .is_empty()
            {
                return Err(decider_needed(self.driver.player.simulation.tick()));
            }
        }
        decider.map(Connection::finish).transpose()?;
        if self.driver.player.simulation.tick() > now || guard.id.is_some() {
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
        if self.driver.player.simulation.tick() == self.driver.player.last_tick() {
            return Err(Diagnostic::error("colony_over", "the colony has reached its last tick")
                .with_hint("start another with more `ticks`")
                .into());
        }
        self.driver.player.order(order)?;
        self.commit(guard.id.clone(), asked, Vec::new())?;
        Ok(self)
    }

    /// What has happened since it was opened.
    pub fn moments(&self) -> &[Moment] {
        self.driver.player.moments.as_deref().unwrap_or_default()
    }

    /// Where it stands.
    pub fn status(&self) -> Status {
        // A pending request has been carried out, so it counts.
        self.driver.player.status(self.driver.revision().next_multiple_of(2))
    }

    /// The whole save as a bundle, for [`import`](Self::import).
    pub fn export(&self) -> Vec<u8> {
        self.driver.history().to_bundle()
    }

    /// Its whole life so far as one run, with a receipt.
    ///
    /// # Errors
    /// Those of a run.
    pub fn case(&self) -> Result<Case> {
        self.driver.player.case()
    }

    /// Whether this very request is stored already. If not, `guard` must hold.
    fn is_repeat(&mut self, guard: &Guard, asked: &Asked) -> Result<bool> {
        // A process that was killed between two commits leaves a request pending.
        self.driver.complete()?;
        let history = self.driver.history();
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
        let tick = self.driver.player.simulation.tick();
        let command =
            Step { asked, tick, outside: self.driver.player.is_outside, replies }.to_bytes();
        if let Admission::New(id) = self.driver.history().admit(&Guard::new(id, None), &command)? {
            self.driver.begin(id, command)?;
            self.driver.complete()?;
        }
        Ok(())
    }
}

impl crewlab_family::Save for Save {
    fn case(&self) -> Result<Case> {
        Save::case(self)
    }
}

/// The colony of `history`, at tick 0.
fn start(history: &History, moments: Option<Vec<Moment>>) -> Result<Live> {
    let live = Live::new(&Colony::from_bytes(history.input())?, faults_of(history), moments);
    Ok(live.map_err(|refusal| SaveError::untrue(1, refusal.reason))?)
}

fn decider_needed(tick: u64) -> Error {
    let message =
        format!("a pawn is asked at tick {tick}, and an outside decider has been answering");
    Diagnostic::error("decider_needed", message)
        .with_hint("give its --decider flags again, or --built-in to go on with scripts and rules")
        .into()
}
