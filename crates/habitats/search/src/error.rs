//! Why a search or a sweep was refused.

use crewlab_source::{Diagnose, Diagnostic, Diagnostics};

/// Why a search or a sweep could not start or go on. Finding nothing better is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A role, a plan, a parameter or a file is not valid.
    #[error(transparent)]
    Invalid(#[from] Diagnostics),
    /// A case cannot be run as it was asked to be.
    #[error(transparent)]
    Habitat(#[from] crewlab_habitat::Error),
    /// A checkpoint belongs to another search, which differs in this.
    #[error("the checkpoint is of a search that differs in its {0}")]
    OtherSearch(&'static str),
    /// The parts do not make up one whole, for this reason.
    #[error("these shards cannot be merged: {0}")]
    Shards(String),
    /// The system would not start the threads.
    #[error("cannot start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl From<Diagnostic> for Error {
    fn from(problem: Diagnostic) -> Self {
        Self::Invalid(problem.into())
    }
}

impl Diagnose for Error {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let (code, hint) = match self {
            Self::Invalid(problems) => return problems.diagnostics(),
            Self::Habitat(error) => return error.diagnostics(),
            Self::OtherSearch(_) => {
                ("checkpoint_mismatch", "repeat the command that wrote it, or name a new file")
            }
            Self::Shards(_) => ("shard_mismatch", "give each shard of one job exactly once"),
            Self::Threads(_) => ("threads", "ask for fewer with --threads"),
        };
        vec![Diagnostic::error(code, self.to_string()).with_hint(hint)]
    }
}
