//! The one thing that evidence is about.

use std::io::{self, Read};

use sha2::{Digest, Sha256};

const SHA256: &str = "sha256:";

/// A file, known by its SHA-256, or a git commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Artifact {
    name: String,
    digest: String,
}

impl Artifact {
    /// Hashes `contents`, however long, in constant memory.
    ///
    /// # Errors
    /// When they cannot be read.
    pub fn of_file(name: impl Into<String>, mut contents: impl Read) -> io::Result<Self> {
        let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
        loop {
            match contents.read(&mut buffer) {
                Ok(0) => break,
                Ok(length) => hasher.update(&buffer[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        let digest = format!("{SHA256}{}", hex::encode(hasher.finalize()));
        Ok(Self { name: name.into(), digest })
    }

    /// The commit with this id, if it is a whole one: 40 or 64 hex digits.
    pub fn of_commit(id: &str) -> Option<Self> {
        let is_whole = matches!(id.len(), 40 | 64) && is_hex(id);
        is_whole.then(|| Self { name: "commit".to_owned(), digest: id.to_ascii_lowercase() })
    }

    /// The file's name, or `commit`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `sha256:` and the hex digest of a file, or the bare id of a commit.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// The algorithm and the value, as an in-toto digest set names them.
    pub(crate) fn in_toto(&self) -> (&'static str, &str) {
        self.digest.strip_prefix(SHA256).map_or(("gitCommit", &self.digest), |hex| ("sha256", hex))
    }
}

/// Whether two digests name one artifact. Tools print hex in either case, with or without its
/// prefix. Anything else, which WORLDLINE allows as a subject, must match exactly.
pub(crate) fn same_digest(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|digest| digest.strip_prefix(SHA256).unwrap_or(digest));
    !one.is_empty() && (one == other || is_hex(one) && one.eq_ignore_ascii_case(other))
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
