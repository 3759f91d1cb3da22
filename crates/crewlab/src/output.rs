//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use crewlab_source::{Diagnostic, create, replace};

use crate::{Error, Result};

/// Writes `bytes` to `path`. If that fails, what was there before is still there.
///
/// # Errors
/// `output_exists` if it would replace a private key or the journal of a save; or `output_io`.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    if let Some(what) = irreplaceable(path) {
        return Err(Diagnostic::error("output_exists", format!("this is {what}"))
            .with_hint("choose another name for the output")
            .in_file(path.display().to_string())
            .into());
    }
    let written = match fs::metadata(path) {
        // A device or a pipe is written to, never replaced.
        Ok(existing) if !existing.is_file() => fs::write(path, bytes),
        Ok(_) => fs::canonicalize(path).and_then(|target| replace(&target, bytes)),
        Err(_) => replace(path, bytes),
    };
    written.map_err(|error| unwritable(path, &error))
}

/// As [`write_file`], but never over an existing file.
///
/// # Errors
/// `output_exists`, or `output_io`.
pub fn create_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    match create(path, bytes) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            Err(Diagnostic::error("output_exists", "this file exists")
                .with_hint("choose another name, or remove it first")
                .in_file(path.display().to_string())
                .into())
        }
        Err(error) => Err(unwritable(path, &error)),
    }
}

/// What the file holds, if no command could make it again.
fn irreplaceable(path: &Path) -> Option<&'static str> {
    const HEAD_BYTES: u64 = 64;
    const MARKS: [(&str, &str); 2] =
        [("PRIVATE KEY-----", "a private key"), ("SQLite format 3\0", "a save or a database")];
    let mut head = Vec::new();
    // Opening a named pipe would wait for a writer.
    let file = path.is_file().then(|| fs::File::open(path))?;
    file.and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).ok()?;
    let head = String::from_utf8_lossy(&head);
    MARKS.into_iter().find(|(mark, _)| head.contains(mark)).map(|(_, what)| what)
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    let why = match error.kind() {
        io::ErrorKind::NotFound => "its directory does not exist".to_owned(),
        kind => kind.to_string(),
    };
    Diagnostic::error("output_io", format!("cannot write it: {why}"))
        .with_hint("check that its directory exists, is writable and has room")
        .in_file(path.display().to_string())
        .into()
}
