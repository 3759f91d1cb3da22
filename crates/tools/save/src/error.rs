//! Every refusal, each with a code of its own.

use std::path::PathBuf;

use crewlab_source::{Diagnose, Diagnostic, plain};

/// Why a save or a bundle refused something.
///
/// The variants that can be built from outside are for the program that replays a history.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum SaveError {
    #[error("there is no save in {directory}")]
    #[non_exhaustive]
    NotASave { directory: PathBuf },
    #[error("the directory that would hold {directory} does not exist")]
    #[non_exhaustive]
    NoParent { directory: PathBuf },
    #[error("{directory} exists and is not an empty directory")]
    #[non_exhaustive]
    Occupied { directory: PathBuf },
    #[error("{directory} already holds a different save")]
    #[non_exhaustive]
    DifferentSave { directory: PathBuf },
    #[error("this is a save of kind `{}`, not `{expected}`", plain(found))]
    #[non_exhaustive]
    WrongKind { found: String, expected: String },
    #[error("this save is in format version {version}, which this release cannot read")]
    #[non_exhaustive]
    UnsupportedVersion { version: i64 },
    #[error("the save in {directory} is damaged: {reason}")]
    #[non_exhaustive]
    CorruptSave { directory: PathBuf, reason: String },
    #[error("revision {revision} is no part of a true history: {reason}")]
    #[non_exhaustive]
    Untrue { revision: u64, reason: String },
    #[error("this is not the bundle of a save")]
    NotABundle,
    #[error("the bundle is damaged: {reason}")]
    #[non_exhaustive]
    CorruptBundle { reason: String },
    #[error("`{}` cannot be a request id", plain(id))]
    #[non_exhaustive]
    InvalidRequestId { id: String },
    #[error("request id `{id}` is bound to the request that was made at revision {revision}")]
    #[non_exhaustive]
    RequestIdReused { id: String, revision: u64 },
    #[error("the save is at revision {current}, not {expected}")]
    #[non_exhaustive]
    StaleRevision { expected: u64, current: u64 },
    #[error("request `{id}` began at revision {revision}, not {expected}")]
    WrongIntent { id: String, revision: u64, expected: u64 },
    #[error("request `{id}` is pending")]
    #[non_exhaustive]
    RequestPending { id: String },
    #[error("no request is pending")]
    NothingPending,
    #[error("another process is changing the save in {directory}")]
    #[non_exhaustive]
    Conflict { directory: PathBuf },
    #[error("{directory} may not be written to: {reason}")]
    #[non_exhaustive]
    ReadOnly { directory: PathBuf, reason: String },
    #[error("cannot read or write the save in {directory}: {reason}")]
    #[non_exhaustive]
    Io { directory: PathBuf, reason: String },
}

impl SaveError {
    /// The refusal of a history whose replay does not give what it stores at `revision`.
    pub fn untrue(revision: u64, reason: impl ToString) -> Self {
        Self::Untrue { revision, reason: reason.to_string() }
    }

    /// The stable word for this cause.
    pub fn code(&self) -> &'static str {
        self.code_and_hint().0
    }

    fn code_and_hint(&self) -> (&'static str, &'static str) {
        match self {
            Self::NotASave { .. } => ("not_a_save", "check the path, or make one with `init`"),
            Self::NoParent { .. } => ("no_parent_directory", "create it first"),
            Self::Occupied { .. } => ("destination_occupied", "name a new or empty directory"),
            Self::DifferentSave { .. } => ("different_save", "name a new or empty directory"),
            Self::WrongKind { .. } => ("wrong_save_kind", "open it with the command that made it"),
            Self::UnsupportedVersion { .. } => ("unsupported_version", "use a later crewlab"),
            Self::CorruptSave { .. } => ("corrupt_save", "restore a copy, or import an export"),
            Self::Untrue { .. } => ("replay_mismatch", "it has been edited; use an untouched copy"),
            Self::NotABundle => ("not_a_bundle", "give a file that `export` wrote"),
            Self::CorruptBundle { .. } => {
                ("corrupt_bundle", "export it again, and copy it as binary, not as text")
            }
            Self::InvalidRequestId { .. } => (
                "invalid_request_id",
                "use 1 to 64 ASCII letters, digits, `-` or `_`; `init` is reserved",
            ),
            Self::RequestIdReused { .. } => {
                ("request_id_reused", "repeat that request exactly, or choose a new id")
            }
            Self::StaleRevision { .. } | Self::WrongIntent { .. } => {
                ("stale_revision", "look at its status, and decide again from there")
            }
            Self::RequestPending { .. } => {
                ("request_pending", "finish it first: repeat its command, or recover it")
            }
            Self::NothingPending => ("nothing_pending", "there is nothing to recover"),
            Self::Conflict { .. } => ("save_conflict", "it is safe to repeat the command"),
            Self::ReadOnly { .. } => {
                ("save_read_only", "allow writing there, or work on a copy in another place")
            }
            Self::Io { .. } => (
                "save_io",
                "check free space, file size limits and permissions, then repeat the command",
            ),
        }
    }
}

impl Diagnose for SaveError {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let (code, hint) = self.code_and_hint();
        vec![Diagnostic::error(code, self.to_string()).with_hint(hint)]
    }
}
