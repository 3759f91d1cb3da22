//! A directory of schedule files, kept as a regression suite.

use std::fs;
use std::path::{Path, PathBuf};

use crewlab_model::{Digest, Outcome, Verdict};
use crewlab_source::Diagnostic;
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::Counterexample;
use crate::{Error, Result, Schedule, Subject, write_file};

/// How much of a verdict's id goes into a file's name, and how much of a digest.
const NAME_CHARS_MAX: usize = 40;
const DIGEST_CHARS: usize = 10;

/// The text of a schedule file: one fault to a line.
pub fn schedule_file(faults: &[Value]) -> String {
    match faults {
        [] => "[]\n".to_owned(),
        faults => format!("[\n  {}\n]\n", faults.iter().join(",\n  ")),
    }
}

/// Writes each counterexample into `directory` as a schedule file, and returns their paths. A file
/// is named by its verdict and its contents, so keeping adds to a suite and never changes it.
///
/// # Errors
/// `output_io`.
pub fn keep(directory: &Path, counterexamples: &[Counterexample]) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(directory).map_err(|error| {
        Diagnostic::error("output_io", format!("cannot make this directory: {}", error.kind()))
            .with_hint("name a directory that you can write to")
            .in_file(directory.display().to_string())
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

/// How one kept schedule fared.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rerun {
    /// The schedule file.
    pub file: String,
    /// The worst of its verdicts.
    pub result: Outcome,
    /// All its verdicts.
    pub verdicts: Vec<Verdict>,
}

impl Subject {
    /// Runs every `.json` schedule in `directory`, in order of name.
    ///
    /// # Errors
    /// When there is none, since an empty suite would pass; or when one does not fit the model.
    pub fn rerun(&self, directory: &Path) -> Result<Vec<Rerun>> {
        let refuse = |problem: Diagnostic| {
            let problem = problem.with_hint("name a directory that `crewlab explore --keep` wrote");
            Error::from(problem.in_file(directory.display().to_string()))
        };
        let mut paths: Vec<PathBuf> = fs::read_dir(directory)
            .and_then(|entries| entries.map_ok(|entry| entry.path()).collect())
            .map_err(|error| {
                refuse(Diagnostic::error("input_io", format!("cannot read it: {error}")))
            })?;
        paths.retain(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")));
        if paths.is_empty() {
            return Err(refuse(Diagnostic::error("invalid_input", "it holds no .json schedules")));
        }
        let rerun = |path: PathBuf| {
            let report = self.run(&Schedule::read(&path)?)?.report;
            let file = path.display().to_string();
            Ok(Rerun { file, result: report.outcome(), verdicts: report.verdicts })
        };
        paths.into_iter().sorted().map(rerun).collect()
    }
}
