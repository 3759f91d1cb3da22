//! What searches find, with faults in the form that schedule files hold.

use crewlab_explore::{Explorer, Limits, Model};
use crewlab_source::Diagnostic;
use serde::Serialize;
use serde_json::Value;

use crate::{Error, Result, Schedule};

/// What a search found.
pub type Exploration = crewlab_explore::Exploration<Value>;
/// A schedule that fails a verdict.
pub type Counterexample = crewlab_explore::Counterexample<Value>;
/// A schedule after shrinking.
pub type Shrunk = crewlab_explore::Shrunk<Value>;

/// The result of an [`Explorer`]'s search, as a subject returns it.
///
/// # Errors
/// The search's own.
pub fn explored<F: Serialize>(
    result: Result<crewlab_explore::Exploration<F>, crewlab_explore::Error>,
) -> Result<Exploration> {
    Ok(result.map_err(Error::of_search)?.into_json())
}

/// The whole of [`Subject::shrink`](crate::Subject::shrink), given the model.
///
/// # Errors
/// When the schedule does not fit the model, or does not fail.
pub fn shrink<M: Model>(
    model: &M,
    schedule: &Schedule,
    verdict: Option<&str>,
    limits: &Limits,
) -> Result<Shrunk> {
    let explorer = Explorer::new(model).verdicts(verdict).limits(limits.clone());
    match explorer.shrink(&schedule.parse()?) {
        Ok(shrunk) => Ok(shrunk.into_json()),
        Err(error @ crewlab_explore::Error::UnknownVerdict { .. }) => Err(Error::of_search(error)),
        Err(error) => Err(Error::of_search(error).in_file(schedule.source.name())),
    }
}

impl Error {
    /// An [`Explorer`]'s refusal.
    pub fn of_search(error: crewlab_explore::Error) -> Self {
        Diagnostic::error(error.code(), error.to_string()).into()
    }
}
