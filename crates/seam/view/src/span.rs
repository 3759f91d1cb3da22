//! Which part of a run to draw, and how much a page can hold.

use std::fmt;
use std::str::FromStr;

use crewlab_source::{Diagnostic, grouped};

/// The most values that one replay samples. A browser opens that many in a second or two.
pub const SAMPLES_MAX: u64 = 5_000_000;
/// Past this, one pixel of the scrubber skips a hundred ticks.
const TICKS_MAX: u64 = 100_000;

/// A range of ticks, with both ends. A model that counts nanoseconds takes it as seconds.
///
/// It is written `100..200`, `100..` or `..200`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first tick.
    pub first: u64,
    /// The last tick.
    pub last: u64,
}

impl Span {
    /// The whole run.
    pub const ALL: Self = Self { first: 0, last: u64::MAX };

    /// The part of it that a run which ends at `end` has.
    ///
    /// # Errors
    /// `out_of_range`, if there is none.
    pub fn until(self, end: u64) -> Result<Self, Diagnostic> {
        if self.first > end {
            let message = format!("the range starts at {}, but the run ends at {end}", self.first);
            return Err(Diagnostic::error("out_of_range", message)
                .with_hint(format!("give --ticks a range within 0..{end}")));
        }
        Ok(Self { last: self.last.min(end), ..self })
    }

    /// Whether `tick` is in it.
    pub fn contains(self, tick: u64) -> bool {
        (self.first..=self.last).contains(&tick)
    }

    /// How many values it takes to sample `each` at every tick.
    ///
    /// # Errors
    /// `page_too_large`.
    pub fn samples(self, each: u64) -> Result<u64, Diagnostic> {
        let (ticks, most) = (self.last - self.first, (SAMPLES_MAX / each.max(1)).min(TICKS_MAX));
        if ticks <= most {
            return Ok(each * (ticks + 1));
        }
        let message = format!("a page holds at most {} ticks of a run this large", grouped(most));
        Err(self.too_large(message, most))
    }

    /// The refusal of this span, which suggests one of `length`.
    pub fn too_large(self, message: String, length: u64) -> Diagnostic {
        let shorter = Self { last: self.first + length, ..self };
        Diagnostic::error("page_too_large", message)
            .with_hint(format!("choose a range, such as --ticks {shorter}"))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.first, self.last)
    }
}

impl FromStr for Span {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let end = |text: &str, open| match text.trim() {
            "" => Some(open),
            number => number.parse().ok(),
        };
        let ends = text.split_once("..");
        match ends.and_then(|(first, last)| end(first, 0).zip(end(last, u64::MAX))) {
            Some((first, last)) if first <= last => Ok(Self { first, last }),
            Some(_) => Err(Diagnostic::error("usage", "the range ends before it starts")),
            None => Err(Diagnostic::error("usage", "write a range as 100..200, 100.. or ..200")),
        }
    }
}
