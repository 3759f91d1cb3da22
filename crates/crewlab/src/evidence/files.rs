//! Keys on disk.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crewlab_evidence::PrivateKey;
use crewlab_source::Diagnostic;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::{Result, write_file};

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

/// Writes `kernel_private.pem`, which only its owner can read, and `kernel_public.pem`.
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
        fs::create_dir_all(directory)?;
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
    write_private().map_err(|error| {
        Diagnostic::error("output_io", format!("cannot write it: {}", error.kind()))
            .in_file(private_key.display().to_string())
    })?;
    write_file(&public_key, key.public().to_pem().as_bytes())?;
    Ok(KeyPair { key_id: key.public().id(), private_key, public_key })
}

/// Whether anyone but its owner may read the file.
#[cfg(unix)]
pub fn is_exposed(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o044 != 0)
}

/// Whether anyone but its owner may read the file, which is only known on Unix.
#[cfg(not(unix))]
pub fn is_exposed(_path: &Path) -> bool {
    false
}
