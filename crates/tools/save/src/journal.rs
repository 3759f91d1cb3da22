//! A history on disk.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::database::{Database, Trouble};
use crate::directory::{JOURNAL_FILE, journal_file, publish};
use crate::{History, RequestId, SaveError};

/// An open save: the history as it stood when opened, and the means to add to it.
///
/// It holds no lock between calls, so any number of processes may have one save open. Each commit
/// is atomic and synced to the disk, and succeeds only if nobody else has committed since.
#[derive(Debug)]
pub struct Journal {
    directory: PathBuf,
    database: Database,
    history: History,
    is_new: bool,
}

impl Journal {
    /// The file of a save's directory that holds its history.
    pub const FILE: &str = JOURNAL_FILE;

    /// Stores `history` in `directory`, which is absent or empty and has a parent. The save appears
    /// whole or not at all. This both starts a save and imports one.
    ///
    /// Repeating it is safe: a save that [starts with](History::starts_with) `history` is opened
    /// as it now stands, however far it has gone.
    ///
    /// # Errors
    /// The directory holds anything else, or cannot be written. Its contents stay as they were.
    pub fn create(directory: &Path, history: History) -> Result<Self, SaveError> {
        let is_new = publish(directory, &history)?;
        let journal = Self { is_new, ..Self::open(directory, history.kind())? };
        if !journal.history.starts_with(&history) {
            return Err(SaveError::DifferentSave { directory: directory.into() });
        }
        Ok(journal)
    }

    /// Reads the save of this `kind` in `directory`, which may be read-only. Other files there are
    /// ignored. Replay the history before you trust it.
    ///
    /// # Errors
    /// There is no save, or it is damaged, unreadable, or of another version or kind.
    pub fn open(directory: &Path, kind: &str) -> Result<Self, SaveError> {
        let journal = Self::open_any(directory)?;
        Ok(Self { history: journal.history.of_kind(kind)?, ..journal })
    }

    /// The history of the save in `directory`, whatever its kind.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn read(directory: &Path) -> Result<History, SaveError> {
        Ok(Self::open_any(directory)?.history)
    }

    fn open_any(directory: &Path) -> Result<Self, SaveError> {
        let located = |trouble| SaveError::of(directory, trouble);
        let file = journal_file(directory);
        // Look before opening: opening a named pipe waits for a writer.
        match fs::metadata(&file) {
            Ok(metadata) if metadata.is_file() => {}
            Err(error)
                if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Err(SaveError::Io {
                    directory: directory.into(),
                    reason: error.to_string(),
                });
            }
            _ => return Err(SaveError::NotASave { directory: directory.into() }),
        }
        let mut database = Database::open(&file).map_err(located)?;
        let history = database.read().map_err(located)?;
        Ok(Self { directory: directory.into(), database, history, is_new: false })
    }

    /// The history as of opening, with this journal's own commits.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Whether [`create`](Self::create) made this save, rather than finding it.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Commits the intent of a request that [`History::admit`] found new. From here on the request
    /// cannot be cancelled, so refuse a command that makes no sense before this.
    ///
    /// # Errors
    /// Those of [`History::begin`]; a conflict if another process committed first or held the save
    /// for two seconds; a failed write.
    pub fn begin(&mut self, id: RequestId, command: Vec<u8>) -> Result<(), SaveError> {
        let appended = self.database.append(&self.history.intent(&id, &command)?);
        appended.map_err(|trouble| SaveError::of(&self.directory, trouble))?;
        self.history.begin(id, command)
    }

    /// Commits the outcome of the pending request. If another process has committed the same
    /// outcome, that will do.
    ///
    /// # Errors
    /// Nothing is pending; a conflict; a failed write. The last two leave the request pending.
    pub fn complete(&mut self, outcome: Vec<u8>) -> Result<(), SaveError> {
        let located = |trouble| SaveError::of(&self.directory, trouble);
        let record = self.history.completion(&outcome)?;
        match self.database.append(&record) {
            Err(Trouble::Overtaken) if self.database.holds(&record).map_err(located)? => {}
            appended => appended.map_err(located)?,
        }
        self.history.complete(outcome)
    }
}
