//! Instants on the calendar.

use std::fmt;
use std::str::FromStr;

use crewlab_source::Diagnostic;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// An instant, written as in RFC 3339: `2026-10-27T11:17:26Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(Timestamp);

impl Time {
    /// The present, rounded down to a second.
    pub fn now() -> Self {
        let now = Timestamp::now();
        Self(Timestamp::from_second(now.as_second()).unwrap_or(now))
    }

    /// The seconds from `earlier` to this; negative if `earlier` is later.
    pub(crate) fn seconds_since(self, earlier: Self) -> f64 {
        self.0.duration_since(earlier.0).as_secs_f64()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Time {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let hint = "write a time with its offset, such as 2026-10-27T11:17:26Z";
        text.trim().parse().map(Self).map_err(|_| Diagnostic::error("usage", hint))
    }
}
