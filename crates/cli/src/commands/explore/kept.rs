//! A directory of schedule files, kept as a regression suite.

use std::fs;
use std::path::{Path, PathBuf};

use crewlab::{Counterexample, Result};
use crewlab_model::Digest;
use itertools::Itertools;
use serde_json::Value;

use crate::errors::refusal;
use crate::outputs::write_file;

/// How much of a verdict's id goes into a file's name, and how much of a digest.
const NAME_CHARS_MAX: usize = 40;
const DIGEST_CHARS: usize = 10;

/// The text of a schedule file: one fault to a line.
pub(crate) fn schedule_file(faults: &[Value]) -> String {
    match faults {
        [] => "[]\n".to_owned(),
        faults => format!("[\n  {}\n]\n", faults.iter().join(",\n  ")),
    }
}

/// Writes each counterexample into `directory` as a schedule file, and returns their paths. A file
/// is named by its verdict and its contents, so keeping adds to a suite and never changes it.
pub(crate) fn keep(directory: &Path, counterexamples: &[Counterexample]) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(directory).map_err(|error| {
        let message = format!("cannot make this directory: {}", error.kind());
        refusal(directory, "output_io", &message, "name a directory that you can write to")
    })?;
    let write = |found: &Counterexample| {
        let text = schedule_file(&found.schedule);
        let digest = Digest::of(text.as_bytes()).to_string();
        let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let verdict: String = found.verdict.chars().take(NAME_CHARS_MAX).map(safe).collect();
        let path =
            directory.join(format!("{verdict}-{}.json", &digest[digest.len() - DIGEST_CHARS..]));
        if !path.exists() {
            write_file(&path, text.as_bytes())?;
        }
        Ok(path)
    };
    counterexamples.iter().map(write).collect()
}
