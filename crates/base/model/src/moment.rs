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

    /// Who did what: "courier picks up spark 100".
    pub fn sentence(&self) -> String {
        format!("{} {}", self.who, self.detail)
    }
}

/// What a model counts its time in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    /// Ticks, in each of which everything may act.
    Tick,
    /// Steps, in each of which one thing happens.
    Step,
    /// Nanoseconds.
    Nanosecond,
}

impl TimeUnit {
    /// An instant, for people.
    ///
    /// ```
    /// # use crewlab_model::TimeUnit;
    /// assert_eq!(TimeUnit::Tick.instant(11), "tick 11");
    /// let seconds = [0, 1, 90_500_000_000, 100_000_000_000].map(|at| TimeUnit::Nanosecond.instant(at));
    /// assert_eq!(seconds, ["0s", "0.000000001s", "90.5s", "100s"]);
    /// ```
    pub fn instant(self, at: u64) -> String {
        match self {
            Self::Tick => format!("tick {at}"),
            Self::Step => format!("step {at}"),
            Self::Nanosecond => {
                let seconds = format!("{}.{:09}", at / 1_000_000_000, at % 1_000_000_000);
                format!("{}s", seconds.trim_end_matches('0').trim_end_matches('.'))
            }
        }
    }
}
