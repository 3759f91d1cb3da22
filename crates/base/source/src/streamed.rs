//! Long output that is never held whole.

use std::cell::Cell;

use serde::ser::{Error, Serialize, Serializer};

/// A list whose items are made as they are written. It can be written once.
pub fn streamed(items: impl Iterator<Item: Serialize>) -> impl Serialize {
    Streamed(Cell::new(Some(items)))
}

struct Streamed<I>(Cell<Option<I>>);

impl<I: Iterator<Item: Serialize>> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.take().ok_or_else(|| S::Error::custom("written twice"))?)
    }
}
