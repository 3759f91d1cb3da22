//! Why a receipt is refused.

use crewlab_source::{Diagnose, Diagnostic};

/// Why a receipt is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start with a receipt's magic.
    #[error("this is not a crewlab receipt")]
    NotAReceipt,
    /// A later release wrote it.
    #[error("this receipt has format version {version}, which this release cannot read")]
    #[non_exhaustive]
    Version {
        /// Its version.
        version: u16,
    },
    /// The closing digest does not fit, or what it covers is malformed.
    #[error("this receipt was altered or cut short")]
    Corrupt,
    /// The model does not accept the schedule.
    #[error("the receipt's schedule cannot be replayed: {reason}")]
    #[non_exhaustive]
    Schedule {
        /// Why not.
        reason: String,
    },
    /// The replay's events are not the claimed ones.
    #[error("the replay first differs from the receipt between instants {from} and {through}")]
    #[non_exhaustive]
    EventsDiffer {
        /// The first instant of the stretch that differs: a tick, or a scenario's nanosecond.
        from: u64,
        /// Its last instant.
        through: u64,
    },
    /// The events agree, but a verdict or a cost does not.
    #[error("the receipt claims {claimed}, but the replay gives {replayed}")]
    #[non_exhaustive]
    ResultDiffers {
        /// The first claim that is wrong.
        claimed: String,
        /// What the replay has in its place.
        replayed: String,
    },
}

impl Diagnose for Error {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let (code, hint) = match self {
            Self::NotAReceipt => {
                ("not_a_receipt", "make one with `crewlab run FILE --receipt OUT`")
            }
            Self::Version { .. } => ("unsupported_version", "upgrade crewlab"),
            Self::Corrupt => ("corrupt_receipt", "get a fresh copy, transferred as binary"),
            Self::Schedule { .. } | Self::EventsDiffer { .. } | Self::ResultDiffers { .. } => {
                ("forged_receipt", "do not trust it; ask its author to run the input again")
            }
        };
        vec![Diagnostic::error(code, self.to_string()).with_hint(hint)]
    }
}
