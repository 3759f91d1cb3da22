//! Every refusal, each with a code of its own.

use std::path::PathBuf;

use crewlab_experiment::Tick;
use crewlab_save::SaveError;
use crewlab_source::{Diagnose, Diagnostic, Diagnostics};

/// Why a command on a habitat's save was refused. A refusal adds nothing to the save, except that
/// a conflict or a failed write can leave the advance pending.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    /// The journal or the bundle refused.
    #[error(transparent)]
    Save(#[from] SaveError),
    /// The faults that were given do not fit the world.
    #[error(transparent)]
    Schedule(Diagnostics),
    /// The habitat is invalid, asks for too long a run, or broke a law.
    #[error(transparent)]
    Habitat(#[from] crate::Error),
    #[error("the run finished at tick {tick}")]
    #[non_exhaustive]
    Finished { tick: Tick },
    #[error("the run is paused at tick {tick} of {horizon}")]
    #[non_exhaustive]
    NotFinished { tick: Tick, horizon: Tick },
    #[error("cannot advance to tick {until}: the run is at tick {tick} and ends at {horizon}")]
    #[non_exhaustive]
    UntilOutOfRange { until: Tick, tick: Tick, horizon: Tick },
    #[error("tick {asked} has not been reached: the run is at tick {tick}")]
    #[non_exhaustive]
    TickNotReached { asked: Tick, tick: Tick },
    #[error("a branch at tick {tick} cannot change the faults before it")]
    #[non_exhaustive]
    FaultInThePast { tick: Tick },
    #[error("Platonik's formats cannot hold this save: {reason}")]
    #[non_exhaustive]
    BeyondPlatonik { reason: String },
    #[error("{directory} already holds this save")]
    #[non_exhaustive]
    AlreadyImported { directory: PathBuf },
}

impl Error {
    /// The stable word for the cause.
    pub fn code(&self) -> &'static str {
        self.diagnostics()[0].code
    }

    pub(super) fn untrue(revision: u64, reason: impl ToString) -> Self {
        SaveError::untrue(revision, reason).into()
    }
}

impl From<Diagnostics> for Error {
    fn from(problems: Diagnostics) -> Self {
        Self::Habitat(problems.into())
    }
}

impl Diagnose for Error {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let (code, hint) = match self {
            Self::Save(error) => return error.diagnostics(),
            Self::Schedule(problems) => return problems.diagnostics(),
            Self::Habitat(error) => return error.diagnostics(),
            Self::Finished { .. } => {
                ("save_finished", "`habitat branch` goes on from an earlier tick")
            }
            Self::NotFinished { .. } => ("save_not_finished", "advance it to its last tick first"),
            Self::UntilOutOfRange { .. } => {
                ("until_out_of_range", "--until is the number of a later tick, not a count")
            }
            Self::TickNotReached { .. } => ("tick_not_reached", "name an earlier tick, or advance"),
            Self::FaultInThePast { .. } => {
                ("fault_in_the_past", "list only faults from that tick on, or branch earlier")
            }
            Self::BeyondPlatonik { .. } => {
                ("beyond_platonik", "use --format text or --format json")
            }
            Self::AlreadyImported { .. } => ("save_exists", "name a new or empty directory"),
        };
        vec![Diagnostic::error(code, self.to_string()).with_hint(hint)]
    }
}
