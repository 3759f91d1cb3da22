//! The artifact under test, and where the paths of a policy lead.

use std::fs::File;
use std::path::{self, Path, PathBuf};

use crewlab_evidence::Artifact;
use crewlab_host::{Staged, commit_id, refuse_link, regular_file_name, unreadable};
use crewlab_source::{Diagnostic, Source};

use crate::Result;
use crate::input::{Input, example_name};

/// What is to be released.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A file.
    File(PathBuf),
    /// A revision, such as `HEAD`, of the git repository that holds the current directory.
    Commit(String),
}

impl Target {
    /// Hashes the file, or looks up the commit.
    ///
    /// # Errors
    /// `input_io`, `invalid_input` for what is not a regular file, or `unknown_commit`.
    pub fn identify(&self) -> Result<Artifact> {
        match self {
            Self::File(path) => {
                let name = regular_file_name(path)?;
                Ok(File::open(path)
                    .and_then(|file| Artifact::of_file(name, file))
                    .map_err(|error| unreadable(path, &error))?)
            }
            Self::Commit(revision) => {
                let id = commit_id(revision)?;
                let unknown =
                    || Diagnostic::error("unknown_commit", format!("`{id}` is no commit"));
                Ok(Artifact::of_commit(&id).ok_or_else(unknown)?)
            }
        }
    }
}

/// Where the paths of a policy lead.
pub(super) struct Stage {
    pub(super) artifact: Artifact,
    /// The directory of the policy.
    pub(super) home: PathBuf,
    pub(super) copy: Staged,
    pub(super) work: PathBuf,
    /// The files that no command may read.
    pub(super) secrets: Vec<PathBuf>,
}

impl Stage {
    pub(super) fn new(target: &Target, home: &Path, secrets: Vec<PathBuf>) -> Result<Self> {
        let (artifact, copy) = match target {
            Target::File(path) => {
                let copy = Staged::file(path)?;
                (Target::File(copy.path()).identify()?, copy)
            }
            Target::Commit(_) => {
                let artifact = target.identify()?;
                let copy = Staged::commit(artifact.digest())?;
                (artifact, copy)
            }
        };
        let work = path::absolute(".").map_err(|error| unreadable(Path::new("."), &error))?;
        Ok(Self { artifact, home: home.to_owned(), copy, work, secrets })
    }

    /// `word` with the places of this `copy` of the artifact and of the current directory filled in.
    pub(super) fn expand_for(&self, copy: &Staged, word: &str) -> String {
        let parts = word.split("{artifact}");
        let parts = parts.map(|part| part.replace("{work}", &self.work.to_string_lossy()));
        parts.collect::<Vec<_>>().join(&copy.path().to_string_lossy())
    }

    pub(super) fn path(&self, written: &str) -> PathBuf {
        match example_name(Path::new(written)) {
            Some(_) => written.into(),
            None => self.home.join(self.expand_for(&self.copy, written)),
        }
    }

    /// As [`path`](Self::path), for a file that must be there itself if it is the reporter's.
    pub(super) fn file(&self, written: &str) -> Result<PathBuf> {
        let path = self.path(written);
        if written.contains("{work}") {
            refuse_link(&path)?;
        }
        Ok(path)
    }

    /// A part of the artifact may name no file outside it, which its digest would not cover, and a
    /// reporter's file none of the verifier's.
    pub(super) fn input(&self, written: &str) -> Result<Input> {
        let input = Input::read(&self.file(written)?)?;
        Ok(match written {
            _ if written.contains("{artifact}") => input.confined(self.copy.root()),
            _ if written.contains("{work}") => input.confined(self.work.clone()),
            _ => input,
        })
    }

    /// The digest of a text file, whatever its byte order mark and line ends.
    pub(super) fn digest(&self, written: &str) -> Result<String> {
        Ok(sha256(Source::read(&self.file(written)?)?.text()))
    }

    /// `text` with the copy called what the policy calls it, and so the same in every run.
    pub(super) fn reworded(&self, text: &str) -> String {
        text.replace(&*self.copy.path().to_string_lossy(), "{artifact}")
    }
}

pub(super) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    let hashed = Artifact::of_file("", bytes.as_ref()).expect("memory can be read");
    hashed.digest().to_owned()
}
