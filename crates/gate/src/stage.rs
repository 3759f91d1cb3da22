//! The artifact under test, and where the paths of a policy lead.

use std::fs::File;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use crewlab_evidence::Artifact;
use crewlab_family::gate::{self, sha256};
use crewlab_family::{Host, Input, Origin, Result, command_of, example_name};
use crewlab_host::{Staged, commit_id, refuse_link, regular_file_name, unreadable};
use crewlab_source::Diagnostic;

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
    host: Arc<dyn Host>,
}

impl Stage {
    pub(super) fn new(
        target: &Target,
        home: &Path,
        secrets: Vec<PathBuf>,
        host: Arc<dyn Host>,
    ) -> Result<Self> {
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
        Ok(Self { artifact, home: home.to_owned(), copy, work, secrets, host })
    }

    /// `word` with the places of this `copy` of the artifact and of the current directory filled in.
    pub(super) fn expand_for(&self, copy: &Staged, word: &str) -> String {
        let parts = word.split("{artifact}");
        let parts = parts.map(|part| part.replace("{work}", &self.work.to_string_lossy()));
        parts.collect::<Vec<_>>().join(&copy.path().to_string_lossy())
    }

    /// Where `written` leads, whether or not anything is there.
    pub(super) fn place(&self, written: &str) -> PathBuf {
        let path = Path::new(written);
        // The artifact's name is a stranger's, and must stay one word of a command.
        let words = command_of(path).and_then(shlex::split).map(|words| {
            Vec::from_iter(words.iter().map(|word| self.expand_for(&self.copy, word)))
        });
        match words.and_then(|words| shlex::try_join(words.iter().map(String::as_str)).ok()) {
            Some(command) => format!("{}{command}", crewlab_family::COMMAND_PREFIX).into(),
            None if command_of(path).or(example_name(path)).is_some() => path.to_owned(),
            None => self.home.join(self.expand_for(&self.copy, written)),
        }
    }

    /// The digest of a text file, whatever its byte order mark and line ends; or of a command's words.
    pub(super) fn digest(&self, written: &str) -> Result<String> {
        Ok(match command_of(Path::new(written)) {
            Some(command) => sha256(command),
            None => sha256(gate::Stage::input(self, written)?.source.text()),
        })
    }

    /// `text` with the copy called what the policy calls it, and so the same in every run.
    pub(super) fn reworded(&self, text: &str) -> String {
        text.replace(&*self.copy.path().to_string_lossy(), "{artifact}")
    }
}

impl gate::Stage for Stage {
    fn artifact_digest(&self) -> &str {
        self.artifact.digest()
    }

    fn path(&self, written: &str) -> Result<PathBuf> {
        let path = self.place(written);
        if written.contains("{work}") {
            refuse_link(&path)?;
        }
        Ok(path)
    }

    /// A part of the artifact may name no file outside it, which its digest would not cover, and a
    /// reporter's file none of the verifier's.
    fn input(&self, written: &str) -> Result<Input> {
        let mut input = self.host.read(&self.path(written)?)?;
        if written.contains("{artifact}") {
            input.origin = Origin::Within(self.copy.root());
        } else if written.contains("{work}") {
            input.origin = Origin::Within(self.work.clone());
        }
        Ok(input)
    }
}
