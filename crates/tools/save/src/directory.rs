//! Making a save appear in a directory all at once.
//!
//! The journal is written whole under a draft name and then renamed, so no half-made save exists
//! for another command to meet, and a draft that a killed process left is only litter.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::database::{Database, Trouble};
use crate::{History, SaveError};

pub(crate) const JOURNAL_FILE: &str = "journal.sqlite";
const DRAFT_PREFIX: &str = ".journal-draft-";
/// What file browsers leave in a directory that a person thinks of as empty.
const LITTER: [&str; 4] = [".DS_Store", ".directory", "Thumbs.db", "desktop.ini"];

pub(crate) fn journal_file(directory: &Path) -> PathBuf {
    directory.join(JOURNAL_FILE)
}

/// Stores `history` in `directory` unless a journal is there, and says whether it did.
pub(crate) fn publish(directory: &Path, history: &History) -> Result<bool, SaveError> {
    let made_directory = match fs::create_dir(directory) {
        Ok(()) => true,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => false,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(SaveError::NoParent { directory: directory.into() });
        }
        Err(error) => return Err(SaveError::of(directory, error.into())),
    };
    let published = publish_within(directory, history);
    if made_directory && published.is_err() {
        // This fails, as it should, if another process has put a save there meanwhile.
        let _ = fs::remove_dir(directory);
    }
    published
}

fn publish_within(directory: &Path, history: &History) -> Result<bool, SaveError> {
    let located = |trouble: Trouble| SaveError::of(directory, trouble);
    let written = match is_vacant(directory) {
        Ok(true) => write(directory, history).map_err(located),
        Ok(false) => Err(SaveError::Occupied { directory: directory.into() }),
        Err(error) => Err(located(error.into())),
    };
    match written {
        Ok(()) => {
            remove_drafts(directory);
            sync_entries(directory).map_err(|error| located(error.into()))?;
            Ok(true)
        }
        // Whoever else made the journal, before this call or during it, made a whole one.
        Err(_) if journal_file(directory).exists() => Ok(false),
        Err(error) => Err(error),
    }
}

fn is_vacant(directory: &Path) -> io::Result<bool> {
    if !directory.is_dir() {
        return Ok(false);
    }
    for entry in fs::read_dir(directory)? {
        let name = entry?.file_name();
        if !is_draft(&name) && !LITTER.iter().any(|litter| name == *litter) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_draft(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
}

fn write(directory: &Path, history: &History) -> Result<(), Trouble> {
    // A temporary file is private from its first byte, and SQLite gives its own files the same mode.
    let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(directory)?;
    Database::fill(draft.path(), history)?;
    draft.as_file().sync_all()?;
    // Close it first: closing it later would release the locks of this process's other threads.
    let draft = draft.into_temp_path();
    Ok(draft.persist_noclobber(journal_file(directory)).map_err(io::Error::from)?)
}

/// A draft that cannot be removed does no harm.
fn remove_drafts(directory: &Path) {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    for draft in entries.filter(|entry| is_draft(&entry.file_name())) {
        let _ = fs::remove_file(draft.path());
    }
}

/// Makes the journal's name durable, and the directory's own.
fn sync_entries(directory: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(directory)?.sync_all()?;
        // A parent that may be entered but not listed cannot be opened.
        if let Ok(parent) = File::open(directory.join("..")) {
            parent.sync_all()?;
        }
    }
    Ok(())
}
