//! A private copy of the artifact, so that what is checked is what was hashed.

use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use crewlab_evidence::Artifact;
use crewlab_source::{Diagnostic, Source};
use tempfile::TempDir;

use super::files::refuse_link;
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
                let name = file_name(path)?;
                Ok(File::open(path)
                    .and_then(|file| Artifact::of_file(name, file))
                    .map_err(|error| unreadable(path, &error))?)
            }
            Self::Commit(revision) => {
                let commit = format!("{revision}^{{commit}}");
                let id = git(&["rev-parse", "--verify", "--end-of-options", &commit], None)?;
                Ok(Artifact::of_commit(id.trim()).ok_or_else(|| no_commit(&id))?)
            }
        }
    }
}

/// Where the paths of a policy lead.
pub(super) struct Stage {
    pub(super) artifact: Artifact,
    /// The directory of the policy.
    pub(super) home: PathBuf,
    /// The copy of the file, or the root of the commit's tree.
    copy: PathBuf,
    work: PathBuf,
    scratch: TempDir,
}

impl Stage {
    pub(super) fn new(target: &Target, home: &Path) -> Result<Self> {
        let no_room = |error: io::Error| {
            Diagnostic::error("output_io", format!("cannot copy the artifact: {error}"))
        };
        let scratch = tempfile::tempdir().map_err(no_room)?;
        let room = scratch.path().join("artifact");
        fs::create_dir(&room).map_err(no_room)?;
        let (artifact, copy) = match target {
            Target::File(path) => {
                refuse_link(path)?;
                let copy = room.join(file_name(path)?);
                fs::copy(path, &copy).map_err(|error| unreadable(path, &error))?;
                (Target::File(copy.clone()).identify()?, copy)
            }
            Target::Commit(_) => {
                let artifact = target.identify()?;
                check_out(artifact.digest(), &scratch.path().join("index"), &room)?;
                (artifact, room)
            }
        };
        let work = path::absolute(".").map_err(|error| unreadable(Path::new("."), &error))?;
        Ok(Self { artifact, home: home.to_owned(), copy, work, scratch })
    }

    /// `word` with the places of the artifact and of the current directory filled in.
    pub(super) fn expand(&self, word: &str) -> String {
        let parts = word.split("{artifact}");
        let parts = parts.map(|part| part.replace("{work}", &self.work.to_string_lossy()));
        parts.collect::<Vec<_>>().join(&self.copy.to_string_lossy())
    }

    pub(super) fn path(&self, written: &str) -> PathBuf {
        match example_name(Path::new(written)) {
            Some(_) => written.into(),
            None => self.home.join(self.expand(written)),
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
            _ if written.contains("{artifact}") => {
                input.confined(self.scratch.path().join("artifact"))
            }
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
        text.replace(&*self.copy.to_string_lossy(), "{artifact}")
    }
}

pub(super) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    let hashed = Artifact::of_file("", bytes.as_ref()).expect("memory can be read");
    hashed.digest().to_owned()
}

/// Looks before anything is opened: opening a named pipe waits for a writer.
fn file_name(path: &Path) -> Result<String, Diagnostic> {
    if !fs::metadata(path).map_err(|error| unreadable(path, &error))?.is_file() {
        return Err(Diagnostic::error("invalid_input", "an artifact is one regular file")
            .with_hint("pack a directory into an archive, or name a --commit")
            .in_file(path.display().to_string()));
    }
    Ok(path.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

/// Writes the commit's own files into `room`. The work tree and the index play no part, and a
/// symbolic link becomes a plain file, since it could lead out of the commit.
fn check_out(commit: &str, index: &Path, room: &Path) -> Result<(), Diagnostic> {
    let (git_dir, room) =
        (git(&["rev-parse", "--absolute-git-dir"], None)?, room.to_string_lossy());
    let settings = ["core.symlinks=false", "core.autocrlf=false", "core.sparseCheckout=false"];
    let mut arguments = vec!["--git-dir", git_dir.trim_end(), "--work-tree", &room];
    arguments.extend(settings.into_iter().flat_map(|setting| ["-c", setting]));
    arguments.extend(["read-tree", "--reset", "-u", commit]);
    git(&arguments, Some(index)).map(drop)
}

fn git(arguments: &[&str], index: Option<&Path>) -> Result<String, Diagnostic> {
    let output = Command::new("git")
        // A replacement would put other files under the commit's name.
        .arg("--no-replace-objects")
        .args(arguments)
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)))
        .stdin(Stdio::null())
        .output()
        .map_err(|error| no_commit(&format!("cannot start git: {error}")))?;
    if !output.status.success() {
        return Err(no_commit(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn no_commit(why: &str) -> Diagnostic {
    Diagnostic::error("unknown_commit", format!("cannot read that commit: {}", why.trim()))
        .with_hint("run this inside the git repository, and name a commit that it has")
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("input_io", format!("cannot read it: {error}"))
        .with_hint("check the path and its permissions")
        .in_file(path.display().to_string())
}
