//! Why a trial was refused.

use crewlab_audit::Violation;
use crewlab_source::{Diagnose, Diagnostic, Diagnostics};

use crate::ACTIVATIONS_MAX;

/// Why a trial could not be made, run or verified. A verdict that fails is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The experiment, contract, submission or schedule is not valid.
    #[error(transparent)]
    Invalid(#[from] Diagnostics),
    /// Stored bytes do not hold a trial.
    #[error("the stored habitat cannot be read")]
    Unreadable,
    /// Stored bytes are in a form that this release does not know.
    #[error("the habitat is stored in version {0} of its format")]
    Version(u32),
    /// A stranger's trial asks for this many activations, which is more than was allowed.
    #[error("replaying this may take {0} activations, and the limit is {ACTIVATIONS_MAX}")]
    TooLong(u64),
    /// A receipt is for another model, which it names.
    #[error("this is a receipt for the model `{0}`, not for a habitat")]
    OtherModel(String),
    /// A receipt claims something that its replay does not give.
    #[error(transparent)]
    Receipt(#[from] crewlab_receipt::Error),
    /// The replay broke a law of habitats.
    #[error(transparent)]
    Audit(#[from] Violation),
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
            Self::Receipt(error) => return error.diagnostics(),
            Self::Audit(violation) => return violation.diagnostics(),
            Self::Unreadable => ("corrupt_habitat", "ask for a fresh copy"),
            Self::Version(_) => ("unsupported_version", "upgrade crewlab"),
            Self::TooLong(_) => ("run_too_long", "add --allow-long-run to replay it all the same"),
            Self::OtherModel(_) => ("unknown_model", "use `crewlab verify`"),
        };
        vec![Diagnostic::error(code, self.to_string()).with_hint(hint)]
    }
}
