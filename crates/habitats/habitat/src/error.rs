//! Why a habitat was refused.

use crewlab_audit::Violation;
use crewlab_source::{ACTIVATIONS_MAX, Diagnose, Diagnostic, Diagnostics, grouped};

/// Why a habitat could not be made, run or verified. A verdict that fails is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The experiment, contract, submission or schedule is not valid.
    #[error(transparent)]
    Invalid(#[from] Diagnostics),
    /// Stored bytes do not hold a habitat.
    #[error("the stored habitat cannot be read")]
    Unreadable,
    /// Stored bytes are in a form that this release does not know.
    #[error("the habitat is stored in version {version} of its format")]
    #[non_exhaustive]
    Version {
        /// The version of that form.
        version: u32,
    },
    /// A stranger's habitat asks for a longer run than was allowed.
    #[error("replaying this may take {} activations, and the limit is {}", grouped(*activations), grouped(ACTIVATIONS_MAX))]
    #[non_exhaustive]
    TooLong {
        /// The most that it may take.
        activations: u64,
    },
    /// A receipt is for another model.
    #[error("this is a receipt for the model `{model}`, not for a habitat")]
    #[non_exhaustive]
    OtherModel {
        /// What the receipt calls it.
        model: String,
    },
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
            Self::Version { .. } => ("unsupported_version", "upgrade crewlab"),
            Self::TooLong { .. } => {
                ("run_too_long", "add --allow-long-run to replay it all the same")
            }
            Self::OtherModel { .. } => ("unknown_model", "use `crewlab verify`"),
        };
        vec![Diagnostic::error(code, self.to_string()).with_hint(hint)]
    }
}
