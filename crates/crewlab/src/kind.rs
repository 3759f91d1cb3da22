//! The kinds of model.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Which model a file describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// Cells on a grid run rule programs.
    Habitat,
    /// Events reach roles late or never, and actors decide on what they knew.
    Scenario,
    /// Pawns agree to haul.
    Colony,
}

impl Kind {
    /// The word for it in receipts and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Habitat => "habitat",
            Self::Scenario => "scenario",
            Self::Colony => "colony",
        }
    }

    /// An instant of this model's time, for people: `tick 11`, or `90.5s` for a scenario's nanoseconds.
    pub fn instant(self, at: u64) -> String {
        match self {
            Self::Habitat | Self::Colony => format!("tick {at}"),
            Self::Scenario => {
                let seconds = format!("{}.{:09}", at / 1_000_000_000, at % 1_000_000_000);
                format!("{}s", seconds.trim_end_matches('0').trim_end_matches('.'))
            }
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::Kind;

    #[test]
    fn nanoseconds_read_as_exact_seconds() {
        let instants = [0, 1, 90_500_000_000, 100_000_000_000].map(|at| Kind::Scenario.instant(at));
        assert_eq!(instants, ["0s", "0.000000001s", "90.5s", "100s"]);
    }
}
