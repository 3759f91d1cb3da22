//! One error for everything that any crewlab crate can refuse.

use std::any::Any;
use std::fmt;

use crewlab_source::{Diagnose, Diagnostic, Diagnostics};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal: bad input, a forged or corrupt file, a conflict, or I/O.
#[derive(Debug)]
pub struct Error {
    problems: Diagnostics,
    cause: Box<dyn Any + Send + Sync>,
}

impl Error {
    /// Each problem, with its place and its fix. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.problems.0
    }

    /// The stable word for the cause of the first problem.
    pub fn code(&self) -> &'static str {
        self.diagnostics()[0].code
    }

    /// The typed error of the crate that refused, if it is an `E`.
    pub fn downcast_ref<E: Diagnose + 'static>(&self) -> Option<&E> {
        self.cause.downcast_ref()
    }

    /// Names `file` in each problem that names none.
    #[must_use]
    pub fn in_file(mut self, file: &str) -> Self {
        self.problems.0 =
            self.problems.0.into_iter().map(|problem| problem.in_file(file)).collect();
        self
    }

    /// The refusal of what was asked for, rather than of a file.
    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Diagnostic::error("usage", message).with_hint(hint).into()
    }

    /// The refusal of a `flag` that would change a stored run.
    pub fn fixed_by_record(flag: &str) -> Self {
        let message = format!("{flag} cannot change a run that is already recorded");
        Self::usage(message, "give it with the file that was run")
    }

    /// The same cause in other words.
    #[must_use]
    pub fn retold(self, problem: Diagnostic) -> Self {
        Self { problems: Diagnostics(vec![problem]), ..self }
    }

    /// The first problem alone, with another fix.
    #[must_use]
    pub fn with_hint(self, hint: String) -> Self {
        let problem = self.diagnostics()[0].clone().with_hint(hint);
        self.retold(problem)
    }
}

impl<E: Diagnose + Send + Sync + 'static> From<E> for Error {
    fn from(cause: E) -> Self {
        let problems = cause.diagnostics();
        assert!(!problems.is_empty(), "an error must name a problem");
        Self { problems: Diagnostics(problems), cause: Box::new(cause) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problems.fmt(f)
    }
}

impl std::error::Error for Error {}
