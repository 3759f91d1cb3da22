//! Submissions that wait in `submissions/ARM/`, as files, and witnesses.

use std::path::Path;

use crewlab_source::{Diagnostic, Source};
use indexmap::IndexMap;

use crate::Error;
use crate::check::is_id;
use crate::directory::{Directory, WITNESSES, has_extension, listing};
use crate::entry::{File, Submission, compact};

/// The extension of a submission that is kept as a ledger holds it, since plain files cannot stand
/// for it: a slot that was given up, say, or a mixture of files that was rejected.
const VERBATIM: &str = "slot";

pub(crate) fn is_verbatim(path: &Path) -> bool {
    has_extension(path, VERBATIM)
}

/// `2-paced.rules` is the submission `paced`.
pub(crate) fn read(path: &Path) -> Result<Submission, Error> {
    if is_verbatim(path) {
        return Ok(Source::read(path)?.json()?);
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let id = stem.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    let inside = if path.is_dir() { listing(path)? } else { Vec::new() };
    let submission = match &inside[..] {
        [only] if has_extension(only, "json") => Submission::read(&inside)?,
        _ => Submission::read(&[path.to_owned()])?,
    };
    Ok(if id.is_empty() { submission } else { submission.called(id) })
}

/// The entries of `witnesses/`, by their ids.
pub(crate) fn witnesses(directory: &Directory) -> Result<IndexMap<String, Submission>, Error> {
    let mut witnesses = IndexMap::new();
    for path in directory.entries(WITNESSES)? {
        let witness = read(&path)?;
        let id = witness.label.clone().filter(|id| is_id(id, 32) && id != "reference");
        if id.is_none_or(|id| witnesses.insert(id, witness).is_some()) {
            return Err(Diagnostic::error("invalid_protocol", "this cannot be the name of a witness")
                .with_hint("rename it like `patient.rules`: a new id of at most 32 lower-case letters, digits and `-`")
                .in_file(path.display().to_string())
                .into());
        }
    }
    Ok(witnesses)
}

/// Writes `submissions` so that [`read`] gives each back as it is, and in this order.
pub(crate) fn write(to: &Directory, arm: &str, submissions: &[Submission]) -> Result<(), Error> {
    let width = submissions.len().to_string().len();
    for (slot, submission) in (1..).zip(submissions) {
        let place = format!("submissions/{arm}/{slot:0width$}");
        if fits_a_directory(submission) {
            let id = submission.label.as_ref().map(|id| format!("-{id}")).unwrap_or_default();
            for File { name, bytes } in &submission.files {
                to.write(format!("{place}{id}/{name}"), &bytes.0)?;
            }
        } else {
            to.write(format!("{place}.{VERBATIM}"), compact(submission))?;
        }
    }
    Ok(())
}

/// The names may come from a stranger's record, so only the plainest are used as paths.
fn fits_a_directory(Submission { label, files }: &Submission) -> bool {
    let is_plain = |name: &str| {
        !name.starts_with('.')
            && name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'))
    };
    let is_read_whole = match &files[..] {
        [] => false,
        [only] if has_extension(&only.name, "json") => true,
        _ => files.iter().all(|file| has_extension(&file.name, "rules")),
    };
    is_read_whole
        && files.iter().all(|file| is_plain(&file.name))
        && files.is_sorted_by(|one, next| one.name < next.name)
        && label.as_ref().is_none_or(|id| is_id(id, 32))
}
