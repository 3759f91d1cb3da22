//! Breaking, shrinking and proving any [`Subject`].
//!
//! A [`Query`] says what to search and [`Limits`] what that may cost. Faults cross this boundary as
//! JSON, in the form that schedule files hold.

mod kept;
mod query;
mod saved;
mod story;

pub use crewlab_explore::{Conclusion, Count, Limits, MaxFaults, Method, Progress, Shard, Stop};
use crewlab_explore::{Explorer, Model};
pub(crate) use crewlab_explore::{Tolerance, VerdictTally};
use crewlab_source::Diagnostic;
use serde::Serialize;
use serde_json::Value;

pub use self::kept::{Rerun, keep, schedule_file};
pub use self::query::{Query, Strategy};
pub use self::saved::SavedExploration;
pub use self::story::{Beat, Story};
use crate::{Error, Result, Schedule, Subject};

/// What a search found.
pub type Exploration = crewlab_explore::Exploration<Value>;
/// A schedule that fails a verdict.
pub type Counterexample = crewlab_explore::Counterexample<Value>;
/// What keeps a search in which nothing fails from being a proof.
pub type Unsettled = crewlab_explore::Unsettled<Value>;
/// A schedule after shrinking.
pub type Shrunk = crewlab_explore::Shrunk<Value>;
/// One fault, and the verdicts that it fails on its own.
pub(crate) type SingleFault = crewlab_explore::SingleFault<Value>;

impl Subject {
    /// Finds the fewest faults that break it, or proves that none within `query` can.
    ///
    /// # Errors
    /// When the query does not fit this model. A budget that runs out gives an undecided result.
    pub fn explore(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        query.check_for(self.kind())?;
        self.adapter.explore(query, limits)
    }

    /// Makes a failing schedule as short and mild as it can be while it fails `verdict`, or else the
    /// first verdict that its faults break.
    ///
    /// # Errors
    /// When the schedule does not fit the model, or does not fail.
    pub fn shrink(
        &self,
        schedule: &Schedule,
        verdict: Option<&str>,
        limits: &Limits,
    ) -> Result<Shrunk> {
        self.adapter.shrink(schedule, verdict, limits)
    }

    /// Every single fault within `query`, with what it breaks: a habitat's map of link against
    /// tick. It is empty for other models, for a crew that fails with no fault, and if a budget runs
    /// out.
    pub(crate) fn single_faults(&self, query: &Query, limits: &Limits) -> Result<Vec<SingleFault>> {
        query.check_for(self.kind())?;
        self.adapter.single_faults(query, limits)
    }
}

/// A search's result, as an adapter returns it.
pub(crate) fn found<F: Serialize>(
    result: Result<crewlab_explore::Exploration<F>, crewlab_explore::Error>,
) -> Result<Exploration> {
    Ok(result.map_err(refusal)?.map_faults(json))
}

/// The whole of [`Adapter::shrink`](crate::family::Adapter::shrink), given the model.
pub(crate) fn shrink<M: Model>(
    model: &M,
    schedule: &Schedule,
    verdict: Option<&str>,
    limits: &Limits,
) -> Result<Shrunk> {
    let explorer = Explorer::new(model).verdicts(verdict).limits(limits.clone());
    match explorer.shrink(&schedule.parse()?) {
        Ok(shrunk) => Ok(shrunk.map_faults(json)),
        Err(error @ crewlab_explore::Error::UnknownVerdict { .. }) => Err(refusal(error)),
        Err(error) => Err(refusal(error).in_file(schedule.source.name())),
    }
}

pub(crate) fn refusal(error: crewlab_explore::Error) -> Error {
    Diagnostic::error(error.code(), error.to_string()).into()
}

pub(crate) fn json(fault: impl Serialize) -> Value {
    serde_json::to_value(fault).expect("a fault has a JSON form")
}
