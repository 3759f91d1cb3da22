//! How a verdict stands while its run goes on.

use crewlab_model::Outcome;

/// How a verdict stands while its run goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckState {
    /// It passes whatever follows.
    Won,
    /// It would pass if the run ended now.
    Holding,
    /// The run has given it nothing to judge.
    Untested,
    /// Something is owed whose deadline has not come, so ending now would settle nothing.
    Owing,
    /// It would fail if the run ended now.
    Lacking,
    /// It fails whatever follows.
    Lost,
}

impl CheckState {
    /// For something that must happen, and that nothing can undo.
    pub(crate) fn goal(won: bool, lost: bool) -> Self {
        match (won, lost) {
            (_, true) => Self::Lost,
            (true, false) => Self::Won,
            (false, false) => Self::Lacking,
        }
    }

    /// For something that must be so when the run ends.
    pub(crate) fn duty(holding: bool, lost: bool) -> Self {
        match (holding, lost) {
            (_, true) => Self::Lost,
            (true, false) => Self::Holding,
            (false, false) => Self::Lacking,
        }
    }

    /// Whether it would pass if the run ended now.
    pub(crate) fn holds(self) -> bool {
        matches!(self, Self::Won | Self::Holding)
    }

    pub(crate) fn outcome(self, is_over: bool) -> Outcome {
        match self {
            Self::Won => Outcome::Pass,
            Self::Lost => Outcome::Fail,
            Self::Holding if is_over => Outcome::Pass,
            Self::Lacking if is_over => Outcome::Fail,
            _ => Outcome::Unknown,
        }
    }
}
