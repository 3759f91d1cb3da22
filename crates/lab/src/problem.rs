//! Refusals and warnings, as the page shows them.

use crewlab_family::{Diagnostic, Error};
use serde::Serialize;

/// More than this many bury the first, which is often the cause of the rest.
const SHOWN_MAX: usize = 20;

pub(crate) type Answer<T> = Result<T, Refusal>;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Refusal {
    problems: Vec<Problem>,
    /// Whether the input is sound, and it is the run under this schedule that is refused.
    pub(crate) is_of_run: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Problem {
    #[serde(flatten)]
    diagnostic: Diagnostic,
    /// Its line: before the mark, the mark, and after it.
    excerpt: Option<[String; 3]>,
}

pub(crate) fn problems(all: &[Diagnostic]) -> Vec<Problem> {
    let problem = |diagnostic: &Diagnostic| {
        let excerpt = diagnostic.place.as_ref().and_then(|place| {
            let (start, after) = place.excerpt.split_at_checked(place.marked.end)?;
            let (before, marked) = start.split_at_checked(place.marked.start)?;
            Some([before, marked, after].map(str::to_owned))
        });
        Problem { diagnostic: diagnostic.clone(), excerpt }
    };
    all.iter().take(SHOWN_MAX).map(problem).collect()
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { problems: problems(error.diagnostics()), is_of_run: false }
    }
}
