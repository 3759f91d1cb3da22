//! Why a trace is not believed.

use crewlab_audit::Violation;
use crewlab_source::{Diagnose, Diagnostic, Diagnostics};

/// A receipt that does not verify.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// Its `schema` or `protocol` is not the one that it must be.
    #[error("`{key}` must be `{expected}`")]
    #[non_exhaustive]
    Label {
        /// Which.
        key: &'static str,
        /// The right value.
        expected: String,
    },
    /// Its experiment is not valid.
    #[error("{0}")]
    Experiment(Diagnostics),
    /// A hash is not that of what it covers.
    #[error("`{key}` is not the hash of what it covers")]
    #[non_exhaustive]
    Hash {
        /// Which.
        key: &'static str,
    },
    /// The trace breaks a law that every run obeys.
    #[error(transparent)]
    Law(#[from] Violation),
    /// A fresh run gives something else.
    #[error("a fresh run differs from the recorded one at `{path}`")]
    #[non_exhaustive]
    Differs {
        /// The first value that differs, such as `result.frames[11].signals`.
        path: String,
    },
}

impl Diagnose for Refusal {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let code = match self {
            Self::Experiment(problems) => {
                return problems.0.iter().map(within_experiment).collect();
            }
            Self::Law(violation) => return violation.diagnostics(),
            Self::Label { .. } => "unsupported_schema",
            Self::Hash { .. } => "hash_mismatch",

            Self::Differs { .. } => "replay_mismatch",
        };
        let hint = "this is not what a run wrote; run the experiment again for a true record";
        vec![Diagnostic::error(code, self.to_string()).with_hint(hint)]
    }
}

pub(crate) fn within_experiment(problem: &Diagnostic) -> Diagnostic {
    let path = problem.path.as_ref().map_or_else(String::new, |path| format!(".{path}"));
    problem.clone().at_path(format!("experiment{path}"))
}
