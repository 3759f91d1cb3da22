//! Why a study stops, or is not admitted.

use std::io;
use std::path::{Path, PathBuf};

use crewlab_source::{Diagnose, Diagnostic, Diagnostics};

/// Why a study stops, or is not admitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The protocol, a case, a submission being tried, or the ledger's storage is unusable.
    #[error(transparent)]
    Input(#[from] Diagnostics),
    /// A file could not be read or written.
    #[error("cannot use {}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A copy would land among other files.
    #[error("{} is not empty", .0.display())]
    Occupied(PathBuf),
    /// Another process is working on the study.
    #[error("another process is working on this study")]
    Busy,
    /// A later release wrote the record.
    #[error("the record has format version {0}, which this release cannot read")]
    Version(u32),
    /// The record or the ledger is not as it was written.
    #[error("the study's record was altered or damaged")]
    CorruptRecord,
    /// A frozen input is no longer what it was.
    #[error("{0} has changed since the freeze")]
    Changed(String),
    /// Qualification or calibration failed. The attempt stays in the ledger.
    #[error("the study cannot be frozen: {0}")]
    Unqualified(String),
    /// The protocol calls for more than it allows. Nothing was run.
    #[error("the study cannot be frozen: {0}")]
    OverBudget(String),
    /// A reservation does not fit its allowance, or a step took more than it reserved.
    #[error("{0}")]
    Allowance(String),
    /// A step could not be carried out as the protocol declares it.
    #[error("{0}")]
    Step(String),
    /// The arm takes no more submissions.
    #[error("every slot of arm `{0}` is spent")]
    SlotsSpent(String),
    /// The arm has made all the calls that a record has room for.
    #[error("the transcript of arm `{0}` is full")]
    TranscriptFull(String),
    /// There is no record to admit yet.
    #[error("this study is not finished")]
    Unfinished,
    /// Admission found something that does not follow from the record.
    #[error("not admitted, after {executions} engine executions: {reason}")]
    #[non_exhaustive]
    NotAdmitted {
        /// A stable word for what is wrong, such as `wrong_winner`.
        code: &'static str,
        /// What is wrong.
        reason: String,
        /// How often admission itself started the engine.
        executions: u64,
    },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    /// Takes the refusal of a crate below.
    pub(crate) fn input(cause: impl Diagnose) -> Self {
        Self::Input(problems(cause))
    }
}

/// What a crate below refused, in the shared shape.
pub(crate) fn problems(cause: impl Diagnose) -> Diagnostics {
    Diagnostics(cause.diagnostics())
}

impl From<Diagnostic> for Error {
    fn from(problem: Diagnostic) -> Self {
        Self::Input(problem.into())
    }
}

impl Diagnose for Error {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let (code, hint) = match self {
            Self::Input(problems) => return problems.0.clone(),
            Self::Io { .. } => ("study_io", "check the path, its permissions and the free space"),
            Self::Occupied(_) => ("output_exists", "name a new directory"),
            Self::Busy => ("study_busy", "wait for it, then repeat the command"),
            Self::Version(_) => ("unsupported_version", "upgrade crewlab"),
            Self::CorruptRecord => ("corrupt_record", "restore it from a copy"),
            Self::Changed(_) => {
                ("study_changed", "undo the change, or carry it into a `crewlab study fork`")
            }
            Self::Unqualified(_) => (
                "unqualified",
                "repair the case or the protocol, or add a witness, and run the study again",
            ),
            Self::OverBudget(_) => {
                ("allowance_exhausted", "raise it in study.toml, or declare fewer slots or cases")
            }
            Self::Allowance(_) => (
                "allowance_exhausted",
                "`crewlab study fork --rerun` keeps the entries; raise the allowance in that copy",
            ),
            Self::Step(_) => ("step_failed", "repair the protocol in a `crewlab study fork`"),
            Self::SlotsSpent(_) => {
                ("slots_spent", "`crewlab study fork` gives a copy with empty slots")
            }
            Self::TranscriptFull(_) => ("transcript_full", "it can still submit"),
            Self::Unfinished => {
                ("study_unfinished", "`crewlab study status` says what it waits for")
            }
            Self::NotAdmitted { code, .. } => (*code, "do not rely on this study's results"),
        };
        vec![Diagnostic::error(code, self.to_string()).with_hint(hint)]
    }
}
