//! Replaying a history into a model, and adding to it.

use std::path::Path;

use crate::{History, Journal, Request, RequestId, SaveError};

/// A model that lives in a save. Each request reaches it twice, as it was committed: first its
/// intent, and then its completion. The model does its work at whichever of the two suits it.
pub trait Player {
    /// Why it refuses.
    type Error: From<SaveError>;

    /// Takes the intent of a stored request.
    ///
    /// # Errors
    /// Why no true history has this command here.
    fn begin(&mut self, command: &[u8]) -> Result<(), String>;

    /// Finishes the request that was begun, and gives the outcome that its completion must record.
    fn complete(&mut self) -> Vec<u8>;

    /// Checks what only the whole replay shows.
    ///
    /// # Errors
    /// When that is wrong.
    fn confirm(&self) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// A history, and a [`Player`] that has replayed it up to some revision. Nothing is written until
/// all that was stored before it has been replayed and found true.
#[derive(Debug)]
pub struct Driver<P> {
    /// The model, as far as the replay has come.
    pub player: P,
    store: Store,
    revision: u64,
    is_confirmed: bool,
}

#[derive(Debug)]
enum Store {
    Disk(Journal),
    Memory(History),
}

impl Store {
    fn history(&self) -> &History {
        match self {
            Self::Disk(journal) => journal.history(),
            Self::Memory(history) => history,
        }
    }
}

impl<P: Player> Driver<P> {
    /// At revision 0 of a save, with a `player` that was made from its input.
    pub fn on_disk(journal: Journal, player: P) -> Self {
        Self { player, store: Store::Disk(journal), revision: 0, is_confirmed: false }
    }

    /// As [`on_disk`](Self::on_disk), for a history that is not [stored](Self::store) yet.
    pub fn in_memory(history: History, player: P) -> Self {
        Self { player, store: Store::Memory(history), revision: 0, is_confirmed: false }
    }

    /// The whole history, replayed or not.
    pub fn history(&self) -> &History {
        self.store.history()
    }

    /// How far the replay has come.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The request that made that revision; none at revision 0.
    pub fn request(&self) -> Option<&Request> {
        self.history().requests().get(self.revision.checked_sub(1)? as usize / 2)
    }

    /// Replays one more revision, and says whether there was one.
    ///
    /// # Errors
    /// [`SaveError::Untrue`], when the replay does not give what is stored.
    pub fn step(&mut self) -> Result<bool, SaveError> {
        if self.revision == self.history().revision() {
            return Ok(false);
        }
        let request = &self.store.history().requests()[self.revision as usize / 2];
        self.revision += 1;
        let replayed = if !self.revision.is_multiple_of(2) {
            self.player.begin(request.command())
        } else if request.outcome() == Some(&self.player.complete()) {
            Ok(())
        } else {
            Err(format!("a replay of request `{}` gives another result", request.id()))
        };
        replayed.map(|()| true).map_err(|reason| SaveError::untrue(self.revision, reason))
    }

    /// Replays up to `revision`, or as far as there is.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn replay_to(&mut self, revision: u64) -> Result<(), SaveError> {
        while self.revision < revision && self.step()? {}
        Ok(())
    }

    /// Replays all that is left.
    ///
    /// # Errors
    /// As [`step`](Self::step), and those of [`Player::confirm`].
    pub fn replay(&mut self) -> Result<(), P::Error> {
        self.replay_to(u64::MAX)?;
        self.player.confirm()?;
        self.is_confirmed = true;
        Ok(())
    }

    /// Commits the intent of a new request, which the player has already taken.
    ///
    /// # Errors
    /// Those of [`Journal::begin`].
    ///
    /// # Panics
    /// Unless the history has been [replayed](Self::replay).
    pub fn begin(&mut self, id: RequestId, command: Vec<u8>) -> Result<(), SaveError> {
        assert!(self.is_confirmed, "a history is replayed before it is added to");
        match &mut self.store {
            Store::Disk(journal) => journal.begin(id, command)?,
            Store::Memory(history) => history.begin(id, command)?,
        }
        self.revision += 1;
        Ok(())
    }

    /// Completes the request that is pending, if there is one.
    ///
    /// # Errors
    /// Those of [`Journal::complete`].
    ///
    /// # Panics
    /// Unless the history has been [replayed](Self::replay).
    pub fn complete(&mut self) -> Result<(), SaveError> {
        assert!(self.is_confirmed, "a history is replayed before it is added to");
        if self.history().pending().is_some() {
            let outcome = self.player.complete();
            match &mut self.store {
                Store::Disk(journal) => journal.complete(outcome)?,
                Store::Memory(history) => history.complete(outcome)?,
            }
            self.revision += 1;
        }
        Ok(())
    }

    /// Replays the history, and only then makes its save in `directory`. Says whether that is new:
    /// a save that grew from this history is found, and replayed to where it now stands.
    ///
    /// # Errors
    /// Those of [`replay`](Self::replay) and [`Journal::create`].
    pub fn store(&mut self, directory: &Path) -> Result<bool, P::Error> {
        self.replay()?;
        let journal = Journal::create(directory, self.history().clone())?;
        let is_new = journal.is_new();
        // One that was found may have grown, and so may a new one, in another process.
        self.is_confirmed = journal.history().revision() == self.revision;
        self.store = Store::Disk(journal);
        if !self.is_confirmed {
            self.replay()?;
        }
        Ok(is_new)
    }
}
