//! Telling what a path holds.

use std::path::Path;

use crewlab_save::{History, Journal, bundle_in};

use crate::{FileKind, PROOF_MAGIC, Receipt, Registry, files};

pub(crate) fn kind_at(path: &Path, registry: &Registry) -> Option<FileKind> {
    if study_directory(path).is_some() {
        return Some(FileKind::Study);
    }
    let saved_by = |journal: &str| registry.kinds().find(|kind| kind.save == Some(journal));
    if path.is_dir() {
        return saved_by(Journal::read(path).ok()?.kind()).map(FileKind::Save);
    }
    // Standard input cannot be read again.
    let bytes = (path != Path::new("-")).then(|| crewlab_source::read(path).ok())??;
    if Receipt::is_receipt(&bytes) {
        return Some(FileKind::Receipt);
    }
    match bundle_in(&bytes).transpose().ok()? {
        Some(bundle) => saved_by(&History::kind_of(&bundle).ok()?).map(FileKind::Bundle),
        None if bytes.starts_with(PROOF_MAGIC) => Some(FileKind::Proof),
        None => FileKind::of_text(&files::decode(path, &bytes).ok()?, registry),
    }
}

/// The study's directory, if `path` is one or is its protocol.
pub(crate) fn study_directory(path: &Path) -> Option<&Path> {
    const PROTOCOL: &str = "study.toml";
    let directory = if path.ends_with(PROTOCOL) { path.parent()? } else { path };
    let directory = if directory.as_os_str().is_empty() { Path::new(".") } else { directory };
    directory.join(PROTOCOL).is_file().then_some(directory)
}
