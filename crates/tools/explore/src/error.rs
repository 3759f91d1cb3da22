//! Why a search or a shrink was refused.

use crewlab_model::Rejected;

/// A request that cannot be answered. A budget that runs out is a result, not an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A verdict was asked for that the model does not report.
    #[error("there is no verdict `{id}`; choose from {}", known.join(", "))]
    UnknownVerdict {
        /// What was asked for.
        id: String,
        /// What the model reports.
        known: Vec<String>,
    },
    /// The model refused the schedule that was given, or the one with no faults.
    #[error(transparent)]
    Rejected(#[from] Rejected),
    /// The schedule to shrink breaks nothing.
    #[error("this schedule does not fail {}, so there is nothing to shrink", verdicts.join(" or "))]
    NotFailing {
        /// The verdicts that it was meant to fail.
        verdicts: Vec<String>,
    },
    /// A failure that the search found did not happen in an ordinary run: the model has a bug.
    #[error(
        "the search found that {schedule} fails `{verdict}`, but an ordinary run does not; \
         the model's key leaves something out, or its steps and its run disagree"
    )]
    Unconfirmed {
        /// The verdict that should have failed.
        verdict: String,
        /// The faults, in their `Debug` form.
        schedule: String,
    },
    /// The results to merge are not all the shards of one search.
    #[error("cannot merge: {0}")]
    Shards(String),
    /// The threads could not be started.
    #[error("cannot start the threads: {0}; ask for fewer")]
    Threads(String),
}

impl Error {
    /// A stable word for the cause, for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnknownVerdict { .. } => "unknown_verdict",
            Self::Rejected(_) => "invalid_schedule",
            Self::NotFailing { .. } => "schedule_not_failing",
            Self::Unconfirmed { .. } => "unconfirmed_counterexample",
            Self::Shards(_) => "shard_mismatch",
            Self::Threads(_) => "threads_unavailable",
        }
    }
}
