//! Reading one input within the size limit.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::{Diagnostic, INPUT_BYTES_MAX};

/// Reads a regular file, or standard input for `-`.
///
/// # Errors
/// `input_io` if it cannot be read, `invalid_input` if it is not a regular file, and `input_limit`
/// if it is larger than [`INPUT_BYTES_MAX`].
pub fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let bytes =
        if path == Path::new("-") { read_limited(io::stdin().lock(), 0) } else { read_file(path) };
    bytes.map_err(|problem| problem.in_file(display_name(path)))
}

/// What messages call the input at `path`.
pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

fn read_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    // Look before opening: opening a named pipe waits for a writer.
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Diagnostic::error("invalid_input", "this is not a regular file")
            .with_hint("name a file, or `-` for standard input"));
    }
    if metadata.len() > INPUT_BYTES_MAX {
        return Err(too_large());
    }
    read_limited(File::open(path).map_err(unreadable)?, metadata.len() as usize)
}

fn read_limited(reader: impl Read, expected_bytes: usize) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::with_capacity(expected_bytes);
    reader.take(INPUT_BYTES_MAX + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > INPUT_BYTES_MAX { Err(too_large()) } else { Ok(bytes) }
}

fn unreadable(error: io::Error) -> Diagnostic {
    Diagnostic::error("input_io", format!("cannot read it: {error}"))
        .with_hint("check the path and its permissions")
}

fn too_large() -> Diagnostic {
    Diagnostic::error(
        "input_limit",
        format!("an input may be at most {} MiB", INPUT_BYTES_MAX >> 20),
    )
}
