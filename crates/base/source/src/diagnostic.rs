//! The one shape in which problems reach a user.

use std::error::Error;
use std::fmt;
use std::ops::{Deref, Range};

use serde::Serialize;

/// An error that can say what went wrong in the shared shape.
pub trait Diagnose: Error {
    /// One diagnostic for each problem; never none.
    fn diagnostics(&self) -> Vec<Diagnostic>;
}

/// Whether a problem stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The input is refused.
    Error,
    /// The input is accepted, but is probably not what was meant.
    Warning,
}

/// One problem: its cause, its place and its fix. The fields are those of [`Details`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic(pub(crate) Box<Details>);

/// The contents of a [`Diagnostic`], boxed there so that a `Result` stays small.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Details {
    /// A stable word for the cause, for scripts.
    pub code: &'static str,
    /// What is wrong, for people.
    pub message: String,
    /// Whether it stops the work.
    pub severity: Severity,
    /// What to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Lines to show under the message, such as the last words of a program.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The file that holds the problem.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The way to the value within the document, such as `cells[2].position`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Where in the text.
    #[serde(flatten)]
    pub place: Option<Place>,
}

/// A stretch of one line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The line, or the part of a long line that is near the problem.
    #[serde(skip)]
    pub excerpt: String,
    /// The bytes of `excerpt` to underline.
    #[serde(skip)]
    pub marked: Range<usize>,
}

impl Diagnostic {
    /// A refusal. `code` is a snake_case word that is the same for every problem of this cause.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        let (message, severity) = (message.into(), Severity::Error);
        Self(Box::new(Details {
            code,
            message,
            severity,
            hint: None,
            notes: Vec::new(),
            file: None,
            path: None,
            place: None,
        }))
    }

    /// A doubt about input that is accepted.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        let mut warning = Self::error(code, message);
        warning.0.severity = Severity::Warning;
        warning
    }

    /// Says what to change.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Adds lines to show under the message.
    #[must_use]
    pub fn with_notes(mut self, lines: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.notes.extend(lines.into_iter().map(Into::into));
        self
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl Into<String>) -> Self {
        self.0.file.get_or_insert_with(|| file.into());
        self
    }

    /// Names the value within the document.
    #[must_use]
    pub fn at_path(mut self, path: impl Into<String>) -> Self {
        self.0.path = Some(path.into());
        self
    }
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.place) {
            (Some(file), Some(place)) => write!(f, "{file}:{}:{}: ", place.line, place.column)?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        if let Some(path) = &self.path {
            write!(f, "{path}: ")?;
        }
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, " ({hint})"))?;
        self.notes.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

impl Error for Diagnostic {}

impl Diagnose for Diagnostic {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        vec![self.clone()]
    }
}

/// Several problems found in one reading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl Error for Diagnostics {}

impl Diagnose for Diagnostics {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.0.clone()
    }
}
