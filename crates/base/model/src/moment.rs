//! One line of a run's timeline.

use serde::{Deserialize, Serialize};

/// Something that happened in a run, in words. Two runs are compared by their moments, so a moment
/// leaves out serial numbers that would make equal happenings look different.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Moment {
    /// When, in the model's unit of time.
    pub at: u64,
    /// The name of the cell, link, role or pawn concerned.
    pub who: String,
    /// A stable snake_case word for the kind of happening, such as `pickup`.
    pub event: String,
    /// The rest of a sentence that starts with `who`: "picks up spark 100".
    pub detail: String,
}

impl Moment {
    /// A moment with these fields.
    pub fn new(
        at: u64,
        who: impl Into<String>,
        event: impl Into<String>,
        detail: impl Into<String>,
    ) -> Self {
        Self { at, who: who.into(), event: event.into(), detail: detail.into() }
    }
}
