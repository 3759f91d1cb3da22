//! Keys on disk.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crewlab_evidence::PrivateKey;
use crewlab_family::Result;
use crewlab_source::{Diagnostic, Source, display_name};
use serde::Serialize;
use tempfile::NamedTempFile;
use walkdir::WalkDir;

/// The size of a file with a private key, and perhaps a comment.
const KEY_BYTES: std::ops::Range<u64> = 100..1024;

/// Where a new pair of keys was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct KeyPair {
    /// What bundles call it.
    pub key_id: String,
    /// The file for the verifier alone.
    pub private_key: PathBuf,
    /// The file for every gate.
    pub public_key: PathBuf,
}

/// Writes `kernel_private.pem`, which only its owner can read, and `kernel_public.pem`. A directory
/// that it makes for them gets a `.gitignore` for the first.
///
/// # Errors
/// `output_exists` if either is there, unless told to `replace` them; or `output_io`.
pub fn keygen(directory: &Path, replace: bool) -> Result<KeyPair> {
    let [private_key, public_key] =
        ["kernel_private.pem", "kernel_public.pem"].map(|name| directory.join(name));
    if let Some(path) = [&private_key, &public_key].iter().find(|path| !replace && path.exists()) {
        return Err(Diagnostic::error("output_exists", "there is a key here already")
            .with_hint("choose another directory, or add --force and lose the old key for good")
            .in_file(path.display().to_string())
            .into());
    }
    let key = PrivateKey::generate()?;
    let write_private = || -> io::Result<()> {
        if !directory.join(".").exists() {
            fs::create_dir_all(directory)?;
            fs::write(directory.join(".gitignore"), "kernel_private.pem\n")?;
        }
        // A temporary file is private from its first byte.
        let mut file = NamedTempFile::new_in(directory)?;
        file.write_all(key.to_pem().as_bytes())?;
        file.as_file().sync_all()?;
        if replace {
            file.persist(&private_key)?
        } else {
            file.persist_noclobber(&private_key)?
        };
        Ok(())
    };
    let unwritable = |path: &Path, error: io::Error| {
        Diagnostic::error("output_io", format!("cannot write it: {}", error.kind()))
            .in_file(path.display().to_string())
    };
    write_private().map_err(|error| unwritable(&private_key, error))?;
    crewlab_source::replace(&public_key, key.public().to_pem().as_bytes())
        .map_err(|error| unwritable(&public_key, error))?;
    Ok(KeyPair { key_id: key.public().id(), private_key, public_key })
}

/// Reads a private key from a file, or from standard input for `-`, with a warning if others may
/// read that file. No refusal quotes it.
///
/// # Errors
/// `invalid_key`, or when it cannot be read.
pub fn read_private_key(path: &Path) -> Result<(PrivateKey, Option<Diagnostic>)> {
    let name = display_name(path);
    let bytes = crewlab_source::read(path).map_err(|problem| match path.exists() {
        true => problem,
        false => problem.with_hint("check the path, or make a pair with `crewlab evidence keygen`"),
    })?;
    let text = Source::decode(&name, &bytes).map_err(|_| {
        Diagnostic::error("invalid_key", "this is not a PEM key: it is not text").in_file(&name)
    })?;
    let warning = is_exposed(path).then(|| {
        Diagnostic::warning("key_exposed", "others can read this key")
            .with_hint("run `chmod 600` on it")
            .in_file(name)
    });
    Ok((PrivateKey::read(&text)?, warning))
}

/// The files at or below `path` that hold a key which could sign evidence, whatever they are called.
pub(super) fn private_keys_within(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let could_be = |file: fs::Metadata| file.is_file() && KEY_BYTES.contains(&file.len());
    let is_key = |path: &PathBuf| Source::read(path).is_ok_and(|it| PrivateKey::read(&it).is_ok());
    (WalkDir::new(path).into_iter().flatten())
        .filter(move |entry| entry.metadata().is_ok_and(could_be))
        .map(walkdir::DirEntry::into_path)
        .filter(is_key)
}

/// Whether anyone but its owner may read the file.
#[cfg(unix)]
fn is_exposed(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o044 != 0)
}

/// Whether anyone but its owner may read the file, which is only known on Unix.
#[cfg(not(unix))]
fn is_exposed(_path: &Path) -> bool {
    false
}
