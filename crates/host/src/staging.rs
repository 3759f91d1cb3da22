//! A private copy of an artifact, so that what is checked is what was hashed.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use crewlab_source::Diagnostic;
use tempfile::TempDir;
use walkdir::WalkDir;

/// A copy of a file or of a commit's files, which is removed when this is dropped.
#[derive(Debug)]
pub struct Staged {
    scratch: TempDir,
    /// The file's name; empty for a commit.
    name: PathBuf,
}

impl Staged {
    /// Copies a regular file.
    ///
    /// # Errors
    /// `invalid_input` for a link or anything else, `input_io` or `output_io`.
    pub fn file(path: &Path) -> Result<Self, Diagnostic> {
        refuse_link(path)?;
        let staged = Self::empty(regular_file_name(path)?.into())?;
        fs::copy(path, staged.path()).map_err(|error| unreadable(path, &error))?;
        Ok(staged)
    }

    /// Writes out the commit's own files, from the repository around the current directory. The work
    /// tree and the index play no part, and a symbolic link becomes a plain file, since it could lead
    /// out of the commit.
    ///
    /// # Errors
    /// `unknown_commit` or `output_io`.
    pub fn commit(id: &str) -> Result<Self, Diagnostic> {
        let staged = Self::empty(PathBuf::new())?;
        let git_dir = git(&["rev-parse", "--absolute-git-dir"], None)?;
        let root = staged.root().to_string_lossy().into_owned();
        let settings = ["core.symlinks=false", "core.autocrlf=false", "core.sparseCheckout=false"];
        let mut arguments = vec!["--git-dir", git_dir.trim_end(), "--work-tree", &root];
        arguments.extend(settings.into_iter().flat_map(|setting| ["-c", setting]));
        arguments.extend(["read-tree", "--reset", "-u", id]);
        git(&arguments, Some(&staged.scratch.path().join("index")))?;
        Ok(staged)
    }

    /// Another copy, for a program that may change it.
    ///
    /// # Errors
    /// `output_io`.
    pub fn duplicate(&self) -> Result<Self, Diagnostic> {
        let (twin, root) = (Self::empty(self.name.clone())?, self.root());
        let copy = |entry: walkdir::Result<walkdir::DirEntry>| {
            let from = entry?.into_path();
            let to = twin.root().join(from.strip_prefix(&root).map_err(io::Error::other)?);
            if from.is_dir() { fs::create_dir(to) } else { fs::copy(from, to).map(drop) }
        };
        WalkDir::new(&root).min_depth(1).into_iter().try_for_each(copy).map_err(no_room)?;
        Ok(twin)
    }

    /// The copy of the file, or the root of the commit's tree.
    pub fn path(&self) -> PathBuf {
        self.root().components().chain(self.name.components()).collect()
    }

    /// The directory that holds the copy and nothing else.
    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("artifact")
    }

    fn empty(name: PathBuf) -> Result<Self, Diagnostic> {
        let staged = Self { scratch: tempfile::tempdir().map_err(no_room)?, name };
        fs::create_dir(staged.root()).map_err(no_room)?;
        Ok(staged)
    }
}

/// The whole id of a revision, such as `HEAD`, of the repository around the current directory.
///
/// # Errors
/// `unknown_commit`.
pub fn commit_id(revision: &str) -> Result<String, Diagnostic> {
    let commit = format!("{revision}^{{commit}}");
    Ok(git(&["rev-parse", "--verify", "--end-of-options", &commit], None)?.trim().to_owned())
}

/// The name of a regular file. It looks before anything is opened, since opening a named pipe waits
/// for a writer.
///
/// # Errors
/// `input_io`, or `invalid_input` for anything else.
pub fn regular_file_name(path: &Path) -> Result<String, Diagnostic> {
    if !fs::metadata(path).map_err(|error| unreadable(path, &error))?.is_file() {
        return Err(Diagnostic::error("invalid_input", "this is not one regular file")
            .with_hint("pack a directory into an archive, or name a --commit")
            .in_file(path.display().to_string()));
    }
    Ok(path.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

/// Refuses a stranger's symbolic link: it could lead to a secret, which a refusal would then quote.
///
/// # Errors
/// `invalid_input`.
pub fn refuse_link(path: &Path) -> Result<(), Diagnostic> {
    if path.is_symlink() {
        return Err(Diagnostic::error("invalid_input", "this is a symbolic link")
            .with_hint("give the file itself: a link from a reporter could lead anywhere")
            .in_file(path.display().to_string()));
    }
    Ok(())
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

fn no_room(error: io::Error) -> Diagnostic {
    Diagnostic::error("output_io", format!("cannot copy the artifact: {error}"))
}

/// The refusal of an artifact that cannot be read.
pub fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("input_io", format!("cannot read it: {error}"))
        .with_hint("check the path and its permissions")
        .in_file(path.display().to_string())
}
