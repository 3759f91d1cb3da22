//! Waiting for something outside the process.
#![expect(clippy::disallowed_methods, reason = "a wait needs a clock, and its effect is recorded")]

use std::time::{Duration, Instant, SystemTime};

/// The moment at which a wait is given up.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    start: Instant,
    length: Duration,
}

impl Deadline {
    /// This long from now.
    pub fn after(length: Duration) -> Self {
        Self { start: Instant::now(), length }
    }

    /// Zero once it has passed.
    pub fn left(self) -> Duration {
        self.length.saturating_sub(self.start.elapsed())
    }
}

pub(crate) fn until(date: SystemTime) -> Duration {
    date.duration_since(SystemTime::now()).unwrap_or_default()
}
