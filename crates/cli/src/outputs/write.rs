//! Writing a file whole or not at all, and never over one of another kind.

use std::path::Path;
use std::{fs, io};

use crewlab::{Error, Result};
use crewlab_source::{create, replace};

use super::kind::{Output, head};
use crate::errors::refusal;

/// Writes `bytes` to `path`. If that fails, what was there before is still there.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    check_replaceable(path, || Output::of(bytes))?;
    let written = match fs::metadata(path) {
        // A device or a pipe is written to, never replaced.
        Ok(existing) if !existing.is_file() => fs::write(path, bytes),
        Ok(_) => fs::canonicalize(path).and_then(|target| replace(&target, bytes)),
        Err(_) => replace(path, bytes),
    };
    written.map_err(|error| unwritable(path, &error))
}

/// As [`write_file`], but never over an existing file.
pub(crate) fn create_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let hint = "choose another name, or remove it first";
    create(path, bytes).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => refusal(path, "output_exists", "this file exists", hint),
        _ => unwritable(path, &error),
    })
}

impl Output {
    /// Refuses, before any work, each of `paths` that [`write_file`] would refuse this kind of file.
    pub(crate) fn check(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        paths.into_iter().try_for_each(|path| check_replaceable(path.as_ref(), || Some(self)))
    }
}

/// Bytes of no known kind, such as a world or rules, may replace others of none. The commands that
/// write those check for themselves that they wrote what is there.
fn check_replaceable(path: &Path, new: impl FnOnce() -> Option<Output>) -> Result<()> {
    // Opening a named pipe would wait for a writer.
    if !path.is_file() {
        return Ok(());
    }
    let old = fs::read(path).map_err(|error| unwritable(path, &error))?;
    let first_line = head(&old).lines().next().unwrap_or_default().to_owned();
    let what = match (Output::of(&old), new()) {
        _ if old.is_empty() => return Ok(()),
        (None, _) if first_line.ends_with("PRIVATE KEY-----") => "a private key".to_owned(),
        (None, _) if first_line.starts_with("SQLite format 3\0") => {
            "a save or a database".to_owned()
        }
        (old, new) if old == new => return Ok(()),
        (Some(old), Some(new)) => format!("{}, not {}", old.noun(), new.noun()),
        (Some(old), None) => old.noun().to_owned(),
        (None, new) => format!("not {} that crewlab wrote", new.map_or("a file", Output::noun)),
    };
    let hint = "choose another name for the output, or remove this file first";
    Err(refusal(path, "output_exists", &format!("this is {what}"), hint))
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    let why = match error.kind() {
        io::ErrorKind::NotFound => "its directory does not exist".to_owned(),
        kind => kind.to_string(),
    };
    let hint = "check that its directory exists, is writable and has room";
    refusal(path, "output_io", &format!("cannot write it: {why}"), hint)
}
