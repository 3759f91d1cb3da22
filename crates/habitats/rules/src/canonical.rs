//! Canonical JSON: no whitespace, and keys in the order that a record declares its fields.

use std::io;

use serde::Serialize;

const INFALLIBLE: &str = "habitat records hold only integers, words, lists and records";

/// The canonical JSON of a habitat record.
///
/// # Panics
/// If `record` is of some other type that JSON cannot hold.
pub fn canonical_bytes(record: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(record).expect(INFALLIBLE)
}

/// The length of [`canonical_bytes`], found without keeping them.
///
/// # Panics
/// As `canonical_bytes`.
pub fn canonical_len(record: &impl Serialize) -> u64 {
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, record).expect(INFALLIBLE);
    counter.0
}

struct Counter(u64);

impl io::Write for Counter {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
