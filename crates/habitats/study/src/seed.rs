//! The secret from which a study's hidden cases are drawn.

use std::io::{self, Write};
use std::path::Path;

use crewlab_model::Digest;
use crewlab_source::{Diagnostic, Source};

use crate::Error;

const MAGIC: &str = "crewlab-seed";

/// All that is derived from it is a hash under a purpose of its own, so that none gives away another.
#[derive(Clone, Copy)]
pub(crate) struct Seed(pub(crate) Digest);

impl Seed {
    pub(crate) fn fresh(path: &Path) -> Result<Self, Error> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes)
            .map_err(|why| Error::io(path)(io::Error::other(why.to_string())))?;
        Ok(Self(Digest::from_bytes(bytes)))
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let source = Source::read(path)?;
        let seed = match Vec::from_iter(source.text().split_whitespace())[..] {
            [MAGIC, "1", seed] => seed.parse().ok(),
            _ => None,
        };
        seed.map(Self).ok_or_else(|| {
            Diagnostic::error("invalid_seed", "this is not a seed that crewlab wrote")
                .with_hint("restore it; before the freeze, remove it to have another drawn")
                .in_file(source.name())
                .into()
        })
    }

    /// Writes it for its owner's eyes only, unless another process has just written one.
    pub(crate) fn keep(self, path: &Path) -> Result<(), Error> {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(path.with_file_name("."))?;
            writeln!(file, "{MAGIC} 1\n{}", self.0)?;
            file.as_file().sync_all()?;
            Ok(file.persist_noclobber(path).map(drop)?)
        };
        write().or_else(|error| if path.exists() { Ok(()) } else { Err(Error::io(path)(error)) })
    }

    /// What is published in its place until the study is finished.
    pub(crate) fn commitment(self) -> Digest {
        self.0.then(b"commitment")
    }

    /// A digest of `bytes` that nobody without the seed can check a guess against. There may be few
    /// enough worlds to try them all.
    pub(crate) fn blind(self, bytes: &[u8]) -> Digest {
        self.0.then(b"blind").then(bytes)
    }

    /// A number below `count` for each `label`.
    pub(crate) fn draw(self, label: &str, count: u64) -> u64 {
        let digest = self.0.then(b"draw").then(label.as_bytes());
        let wide = digest.as_bytes()[..16].iter().fold(0, |sum, &byte| sum << 8 | u128::from(byte));
        (wide % u128::from(count)) as u64
    }
}
