//! Writing a file whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Makes `path` a file that holds `bytes`. If that fails, what was there before is still there.
///
/// # Errors
/// When its directory is missing, read-only or full.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    staged(path, bytes)?.persist(path)?;
    Ok(())
}

/// As [`replace`], but never over anything.
///
/// # Errors
/// Also [`AlreadyExists`](io::ErrorKind::AlreadyExists).
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    staged(path, bytes)?.persist_noclobber(path)?;
    Ok(())
}

fn staged(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let directory = path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."));
    // An ordinary file gets the user's usual permissions, where a temporary one is private.
    let mut file = tempfile::Builder::new().make_in(directory, |name| File::create_new(name))?;
    if let Ok(replaced) = path.metadata() {
        // What its owner made private stays so.
        file.as_file().set_permissions(replaced.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_replacing_touches_an_existing_file_and_neither_leaves_litter() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("out");
        create(&path, b"one").unwrap();
        assert_eq!(create(&path, b"two").unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(fs::read(&path).unwrap(), b"one");
        replace(&path, b"two").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"two");
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    }
}
