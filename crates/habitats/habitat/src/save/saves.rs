//! Making a save, advancing it and reading it.

use std::path::Path;

use crewlab_experiment::{Fault, Tick};
use crewlab_grade::Contract;
use crewlab_receipt::Receipt;
use crewlab_save::{Admission, Driver, Guard, Journal, SaveError};

use super::player::{Duties, Live, answer, finish, status_at};
use super::wire::{self, Setup};
use super::{Error, KIND, SaveStatus};
use crate::{Habitat, HabitatRun};

/// The commands on habitats' saves. Each starts the engine at most once, checks the whole history
/// of the save that it opens, and is safe to repeat and to run beside others.
///
/// Start from [`Saves::default`] and set what you need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saves {
    /// Behave as Platonik does. Each [`SaveStatus`] then has its `evidence`, which a save with faults
    /// or past Platonik's limits cannot have; an import is refused if it was made before; and a
    /// recovery takes only the revision of the intent.
    pub platonik: bool,
    /// Verify or import a save however long a run it asks for.
    pub allow_long_run: bool,
}

impl Saves {
    /// Makes a save at tick 0. If `directory` holds a save of this habitat and these faults, it gives
    /// the same answer and resets nothing.
    ///
    /// # Errors
    /// The faults do not fit, or the directory holds anything else or cannot be written.
    pub fn init(
        self,
        directory: &Path,
        habitat: &Habitat,
        faults: &[Fault],
    ) -> Result<SaveStatus, Error> {
        let (setup, history) = Setup::new(habitat, faults)?;
        let mut save = Driver::in_memory(history, self.player(&setup)?);
        let saved = answer(&save);
        save.store(directory).map(|_| saved)
    }

    /// Runs through tick `until`. A repeated request gets its first answer, however far the save
    /// has gone since. With an empty guard, asking again for the last advance is such a repeat.
    ///
    /// # Errors
    /// The guard is refused, the run is over, `until` is not a later tick of it, another process
    /// commits first, or a write fails.
    pub fn advance(
        self,
        directory: &Path,
        until: Tick,
        guard: &Guard,
    ) -> Result<SaveStatus, Error> {
        let (journal, command) = (Journal::open(directory, KIND)?, wire::command(until));
        let history = journal.history();
        let is_last_again = *guard == Guard::default()
            && history.requests().last().is_some_and(|last| last.command() == command);
        let admission = match history.admit(guard, &command)? {
            Admission::New(_) if is_last_again => {
                Admission::Completed(history.requests().len() - 1)
            }
            admission => admission,
        };
        self.serve(journal, admission, Some(until))
    }

    /// Completes the pending advance, and answers as its own command would have.
    ///
    /// # Errors
    /// The guard names no pending or completed advance, or a write fails.
    pub fn recover(self, directory: &Path, guard: &Guard) -> Result<SaveStatus, Error> {
        let journal = Journal::open(directory, KIND)?;
        let admission = journal.history().admit_recovery(guard)?;
        let requests = journal.history().requests();
        if let Some(expected) = guard.revision.filter(|it| self.platonik && it.is_multiple_of(2)) {
            let (id, revision) = (requests[expected as usize / 2].id().to_string(), expected + 1);
            return Err(SaveError::WrongIntent { id, revision, expected }.into());
        }
        self.serve(journal, admission, None)
    }

    /// The save as it stands.
    ///
    /// # Errors
    /// There is no save, or it is damaged or untrue. Every command that opens a save has these.
    pub fn status(self, directory: &Path) -> Result<SaveStatus, Error> {
        let (journal, setup) = open(directory)?;
        finish(&mut Driver::on_disk(journal, self.player(&setup)?))
    }

    /// As [`status`](Self::status), for a save from anyone: the auditor watches the replay.
    ///
    /// # Errors
    /// Also when it asks for too long a run.
    pub fn verify(self, directory: &Path) -> Result<SaveStatus, Error> {
        let (journal, setup) = open(directory)?;
        finish(&mut Driver::on_disk(journal, self.wary_player(&setup)?))
    }

    /// The save as it stood at `tick`, with the revision of the last advance that ended by then.
    ///
    /// # Errors
    /// The save has not reached that tick.
    pub fn status_at(self, directory: &Path, tick: Tick) -> Result<SaveStatus, Error> {
        let (journal, setup) = open(directory)?;
        let mut save = Driver::on_disk(journal, self.player(&setup)?);
        let saved = status_at(&mut save, tick)?;
        save.replay().map(|()| saved)
    }

    /// As [`status`](Self::status), graded by the contract that `choose` gives for its habitat.
    /// Also gives the run, for grades that need more than verdicts.
    ///
    /// # Errors
    /// Those of `choose`; or its contract does not fit the world.
    pub fn grade<E: From<Error>>(
        self,
        directory: &Path,
        choose: impl FnOnce(&Habitat) -> Result<Contract, E>,
    ) -> Result<(SaveStatus, HabitatRun), E> {
        let (journal, mut setup) = open(directory)?;
        setup.habitat =
            setup.habitat.with_contract(choose(&setup.habitat)?).map_err(Error::from)?;
        let mut save = Driver::on_disk(journal, self.player(&setup)?);
        Ok((finish(&mut save)?, save.player.run))
    }

    /// What the save says that it runs, for reading names in a schedule, say. Alone among these
    /// commands it replays nothing, and so vouches for nothing.
    ///
    /// # Errors
    /// There is no save, or it is damaged.
    pub fn habitat(self, directory: &Path) -> Result<Habitat, Error> {
        Ok(open(directory)?.1.habitat)
    }

    /// The receipt of a finished save. It equals that of an unbroken run.
    ///
    /// # Errors
    /// The save is paused.
    pub fn receipt(self, directory: &Path) -> Result<Receipt, Error> {
        let saved = self.status(directory)?;
        let (tick, horizon) = (saved.tick(), saved.horizon());
        saved.receipt.ok_or(Error::NotFinished { tick, horizon })
    }

    pub(super) fn player(self, setup: &Setup) -> Result<Live<'_>, Error> {
        Live::start(setup, Duties { keeps_frames: self.platonik, audits: false })
    }

    pub(super) fn wary_player(self, setup: &Setup) -> Result<Live<'_>, Error> {
        if !self.allow_long_run {
            setup.habitat.check_length()?;
        }
        Live::start(setup, Duties { keeps_frames: self.platonik, audits: true })
    }

    /// Answers an admitted request. Only a new one needs `until`; the others have theirs stored.
    fn serve(
        self,
        journal: Journal,
        admission: Admission,
        until: Option<Tick>,
    ) -> Result<SaveStatus, Error> {
        let setup = Setup::of(journal.history())?;
        let mut save = Driver::on_disk(journal, self.player(&setup)?);
        if let Admission::Completed(index) = admission {
            save.replay_to(2 * index as u64 + 2)?;
            let saved = answer(&save);
            return save.replay().map(|()| saved);
        }
        save.replay()?;
        if let (Admission::New(id), Some(until)) = (admission, until) {
            save.player.intend(until)?;
            save.begin(id, wire::command(until))?;
        }
        save.complete()?;
        Ok(answer(&save))
    }
}

/// Reads a save, which is not yet to be trusted.
pub(super) fn open(directory: &Path) -> Result<(Journal, Setup), Error> {
    let journal = Journal::open(directory, KIND)?;
    let setup = Setup::of(journal.history())?;
    Ok((journal, setup))
}
