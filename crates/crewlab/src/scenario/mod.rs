//! Scenarios: their files and receipts, genomes, imported logs, and real services as deciders.

mod adapter;
mod genome;
mod report;
mod search;
mod service;
mod stored;

use std::path::Path;

pub use crewlab_scenario::log::Layout;
pub use crewlab_scenario::{Challenge, Drill, Genome, Transfer};
use crewlab_source::Source;
use serde_json::Value;

use self::adapter::Opened;
pub(crate) use self::adapter::Scenarios;
pub use self::genome::{Challenges, challenge, extract};
use crate::form::Form;
use crate::{Case, Error, Kind, Result, Schedule, Subject};

/// The text of a scenario made from the CSV or JSON Lines log at `path`.
///
/// # Errors
/// When the log cannot be read, or could be read in two ways.
pub fn import(path: impl AsRef<Path>, layout: &Layout) -> Result<String> {
    let path = path.as_ref();
    let text = Source::read(path).and_then(|log| crewlab_scenario::log::import(&log, layout));
    // A log can look like any text, but `habitat import` has the same name.
    let takes = |form: Form| !form.is_replayable() && form != Form::PlatonikBundle;
    text.map_err(|problem| Error::from(problem).mistaking(path, "an event log", takes))
}

/// The run of a scenario as a WORLDLINE trace.
///
/// # Errors
/// When `case` is of another model.
pub fn trace(case: &Case) -> Result<Value> {
    with_run(drill_of(&case.subject)?, &case.schedule, |run| run.trace())
}

impl Subject {
    /// The scenario with its invariants and its decider, if this is one.
    pub fn drill(&self) -> Option<&Drill> {
        self.downcast::<Opened>().map(|opened| &opened.drill)
    }
}

fn drill_of(subject: &Subject) -> Result<&Drill> {
    subject.drill().ok_or_else(|| subject.in_place_of(Kind::Scenario))
}

fn with_run<T>(
    drill: &Drill,
    schedule: &Schedule,
    look: impl FnOnce(&crewlab_scenario::Run<'_>) -> T,
) -> Result<T> {
    let faults = schedule.parse()?;
    Ok(look(&drill.play(&faults).map_err(|rejected| schedule.refusal(rejected))?))
}
