//! Writing a file whole or not at all, and never over one of another kind.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use crewlab::{Error, PROOF_MAGIC, Receipt, Result};
use crewlab_source::{Diagnostic, create, replace};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// What a command writes, as told from the bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Output {
    Receipt,
    Bundle,
    Junit,
    Page,
    Picture,
    Exploration,
    Schedule,
    Genome,
    Sweep,
    Checkpoint,
    Submission,
    Experiment,
    Report,
    Evidence,
}

/// Writes `bytes` to `path`. If that fails, what was there before is still there.
pub(crate) fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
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
pub(crate) fn create_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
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

impl Output {
    /// Refuses, before any work, each of `paths` that [`write_file`] would refuse this kind of file.
    pub(crate) fn check(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        paths.into_iter().try_for_each(|path| check_replaceable(path.as_ref(), || Some(self)))
    }

    fn of(bytes: &[u8]) -> Option<Self> {
        let head = head(bytes);
        let head = head.trim_start_matches('\u{feff}').trim_start();
        let is = |start: &str, mark: &str| head.starts_with(start) && head.contains(mark);
        let clues = [
            (Receipt::is_receipt(bytes), Self::Receipt),
            (bytes.starts_with(PROOF_MAGIC), Self::Exploration),
            (crewlab_save::is_bundle(bytes), Self::Bundle),
            (is("<!doctype html>", " · crewlab</title>"), Self::Page),
            (is("<svg ", "<rect class=\"paper\""), Self::Picture),
            (is("<", "<testsuites name=\"crewlab\""), Self::Junit),
            (is("run,", ",result,work,") || is("# crewlab-sweep-shard-v", ""), Self::Sweep),
        ];
        first_that_fits(clues).or_else(|| Self::of_json(bytes))
    }

    fn of_json(bytes: &[u8]) -> Option<Self> {
        type Keys = BTreeMap<String, IgnoredAny>;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if let Ok(items) = serde_json::from_slice::<Vec<Keys>>(bytes) {
            // Invariants and logged events have a `kind` too.
            let is_fault = |item: &Keys| {
                item.contains_key("op") || (item.contains_key("kind") && !item.contains_key("id"))
            };
            return items.iter().all(is_fault).then_some(Self::Schedule);
        }
        let fields: BTreeMap<String, &RawValue> = serde_json::from_slice(bytes).ok()?;
        let has = |key: &str| fields.contains_key(key);
        let names = |key: &str, format: &str| {
            fields.get(key).is_some_and(|it| it.get().trim_start_matches('"').starts_with(format))
        };
        let is_program = |value: &&RawValue| {
            serde_json::from_str::<Keys>(value.get()).is_ok_and(|keys| keys.contains_key("rules"))
        };
        let mut roles = fields.iter().filter(|(key, _)| *key != "id").map(|(_, value)| value);
        first_that_fits([
            (names("schema", "crewlab-exploration-v"), Self::Exploration),
            (names("schema", "crewlab-search-v"), Self::Checkpoint),
            (names("schema", "crewlab-save-bundle-v"), Self::Bundle),
            (names("schema", "platonik-habitat-bundle-v"), Self::Bundle),
            (names("format", "crewlab.report.v"), Self::Report),
            (has("payloadType"), Self::Evidence),
            (has("violated_invariant") && has("mechanism"), Self::Genome),
            (has("activation_fuel"), Self::Experiment),
            (has("rules") && fields.len() == 1, Self::Submission),
            (has("id") && fields.len() > 1 && roles.all(is_program), Self::Submission),
        ])
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Receipt => "a receipt",
            Self::Bundle => "the bundle of a save",
            Self::Junit => "a JUnit report",
            Self::Page => "a replay page",
            Self::Picture => "a still picture",
            Self::Exploration => "a saved exploration",
            Self::Schedule => "a schedule of faults",
            Self::Genome => "a genome",
            Self::Sweep => "the table of a sweep",
            Self::Checkpoint => "the checkpoint of a search",
            Self::Submission => "a submission",
            Self::Experiment => "an experiment",
            Self::Report => "a reporter's evidence",
            Self::Evidence => "sealed evidence",
        }
    }
}

fn first_that_fits(clues: impl IntoIterator<Item = (bool, Output)>) -> Option<Output> {
    clues.into_iter().find_map(|(fits, output)| fits.then_some(output))
}

/// Far enough to pass a page's title and a picture's styles.
fn head(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..bytes.len().min(64 * 1024)])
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
    Err(Diagnostic::error("output_exists", format!("this is {what}"))
        .with_hint("choose another name for the output, or remove this file first")
        .in_file(path.display().to_string())
        .into())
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
