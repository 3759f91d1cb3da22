//! SHA-256 over canonical JSON.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

const PREFIX: &str = "sha256:";

/// A SHA-256 hash, written `sha256:` and 64 lowercase hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash([u8; 32]);

impl Hash {
    /// Hashes the canonical JSON of `record`, without holding it in memory.
    ///
    /// # Panics
    /// If `record` is of a type that JSON cannot hold.
    pub fn of(record: &(impl Serialize + ?Sized)) -> Self {
        let mut hasher = Sha256::new();
        // JSON is written a few bytes at a time, and hashed fastest in long runs.
        let mut writer = BufWriter::new(Absorb(&mut hasher));
        serde_json::to_writer(&mut writer, record).expect("a record has a JSON form");
        drop(writer);
        Self(hasher.finalize().into())
    }
}

struct Absorb<'a>(&'a mut Sha256);

impl Write for Absorb<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}", hex::encode(self.0))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is not a [`Hash`](struct@Hash).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a hash is `sha256:` followed by 64 lowercase hex digits")]
#[non_exhaustive]
pub struct ParseHashError;

impl FromStr for Hash {
    type Err = ParseHashError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_lowercase = |digits: &&str| !digits.bytes().any(|digit| digit.is_ascii_uppercase());
        let digits = text.strip_prefix(PREFIX).filter(is_lowercase).ok_or(ParseHashError)?;
        hex::FromHex::from_hex(digits).map(Self).map_err(|_| ParseHashError)
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_form_is_the_sha256_of_compact_json_and_reads_back() {
        let text = "sha256:49a64717d5d4cb19952e6eac2946415cf6879adacf9908e7d872332d32c6e684";
        assert_eq!(Hash::of(&[1, 2]).to_string(), text);
        assert_eq!(text.parse(), Ok(Hash::of(&[1, 2])));
        assert_eq!(text.replace('f', "F").parse::<Hash>(), Err(ParseHashError));
    }
}
