//! Why a protocol, a schedule or a search was refused.

use std::fmt::Display;

/// How much of a request or a reply a refusal shows.
const EXCERPT_CHARS: usize = 600;

/// A refusal. A verdict that fails is a result, and so is a budget that runs out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The description cannot be used.
    #[error("the protocol {0}")]
    Description(String),
    /// The program gave no reply, or one that breaks the rules of the wire.
    #[error("{problem}\n  request: {request}{}", said(standard_error))]
    Program {
        /// What went wrong, and what to change.
        problem: String,
        /// The line that was being answered.
        request: String,
        /// The last that the program wrote to its standard error.
        standard_error: String,
    },
    /// The program answered one request in two ways.
    #[error(
        "the program is not pure: it gave two replies to one request. A step may depend on nothing \
         but its state, its disk and its event: no clock, counter, random number or hash order\n  \
         request: {request}\n  first:   {first}\n  second:  {second}"
    )]
    Impure {
        /// The line that was asked twice.
        request: String,
        /// The first reply.
        first: String,
        /// The second.
        second: String,
    },
    /// A stored table does not hold a step that is needed.
    #[error("the stored steps are incomplete: they do not answer {0}")]
    MissingStep(String),
    /// A stored proof is damaged, or claims what its steps do not give.
    #[error("{0}")]
    Proof(String),
    /// A proof is of a later format than this release reads.
    #[error("this proof is of version {0}, and this release reads version 1; upgrade crewlab")]
    Version(u8),
    /// A step of a schedule cannot be taken.
    #[error("step {number} of the schedule {problem}")]
    Schedule {
        /// Its place, from 1.
        number: usize,
        /// Why not, and what could happen there.
        problem: String,
    },
    /// The faults asked for do not fit the protocol.
    #[error("{0}")]
    Space(String),
    /// The search was refused.
    #[error(transparent)]
    Search(#[from] crewlab_explore::Error),
}

impl Error {
    /// A refusal of the reply to `request`.
    pub fn program(problem: impl Into<String>, request: impl Display) -> Self {
        let (problem, request) = (problem.into(), excerpt(request));
        Self::Program { problem, request, standard_error: String::new() }
    }

    /// A stable word for the cause, for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Description(_) => "invalid_protocol",
            Self::Program { .. } => "program_failed",
            Self::Impure { .. } => "impure_program",
            Self::MissingStep(_) => "missing_step",
            Self::Proof(_) => "invalid_proof",
            Self::Version(_) => "unsupported_version",
            Self::Schedule { .. } => "invalid_schedule",
            Self::Space(_) => "usage",
            Self::Search(error) => error.code(),
        }
    }
}

fn said(standard_error: &str) -> String {
    match standard_error.trim_end() {
        "" => String::new(),
        text => format!("\n  its standard error:\n    {}", text.replace('\n', "\n    ")),
    }
}

/// The start of a text that may be of any length.
pub(crate) fn excerpt(text: impl Display) -> String {
    shorten(text.to_string(), EXCERPT_CHARS)
}

pub(crate) fn shorten(text: String, chars_max: usize) -> String {
    match text.char_indices().nth(chars_max) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
