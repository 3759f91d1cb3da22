//! An opened scenario.

use std::path::Path;

use crewlab_family::gate::{Claim, Demands, Job};
use crewlab_family::{
    Exploration, Input, Kind, Limits, Options, Parting, Query, Receipt, Replay, Result, Run,
    Schedule, Shrunk, Span, Subject, Timeline,
};
use crewlab_source::document::Limit;
use crewlab_source::{Diagnostic, Diagnostics, Source};
use serde_json::Value;

use super::stored::Stored;
use super::{KIND, gate, parting, replay, report, search, service};
use crate::{Intervention, Invariants, Scenario, ScenarioModel};

/// An opened scenario.
#[derive(Debug)]
pub struct ScenarioSubject {
    /// The scenario, with its invariants and its decider.
    pub model: ScenarioModel,
    /// The file, unless it came from a receipt.
    pub(super) source: Option<Source>,
    /// What `check` says of that file.
    pub(super) advice: Vec<Diagnostic>,
}

impl ScenarioSubject {
    pub(super) fn read(input: &Input, options: &Options) -> Result<Self> {
        let declared = options.path("invariants").map(|it| invariants(it, options)).transpose()?;
        let declared = declared.unwrap_or_default();
        let (scenario, advice) =
            scenario(&input.source, Limit::GENERATED, Some(&declared), options)?;
        let model = service::attach(ScenarioModel::new(scenario, declared)?, options)?;
        Ok(Self { model, source: Some(input.source.clone()), advice })
    }

    /// Plays it under `schedule`, and gives what `look` makes of that run.
    ///
    /// # Errors
    /// When the schedule does not fit.
    pub fn with_run<T>(
        &self,
        schedule: &Schedule,
        look: impl FnOnce(&crate::ScenarioRun<'_>) -> T,
    ) -> Result<T> {
        let faults = schedule.parse()?;
        Ok(look(&self.model.play(&faults).map_err(|rejected| schedule.refusal(rejected))?))
    }
}

/// The scenario in `source`, within `limit` unless the user has lifted it, and advice on it under `declared`.
pub(super) fn scenario(
    source: &Source,
    limit: Limit,
    declared: Option<&Invariants>,
    options: &Options,
) -> Result<(Scenario, Vec<Diagnostic>), Diagnostics> {
    let limit = if options.allow_long_run { Limit::NONE } else { limit };
    Scenario::read_advising(source, limit, declared).map_err(|mut problems| {
        // The other limits have a place in the file.
        if let [size] = &mut problems.0[..]
            && size.code == "input_limit"
            && size.place.is_none()
        {
            *size = size
                .clone()
                .with_hint("add --allow-long-run if this machine has the memory for it");
        }
        problems
    })
}

/// One file, or every YAML file in a directory.
pub(super) fn invariants(path: &Path, options: &Options) -> Result<Invariants, Diagnostic> {
    let is_yaml = |file: &Path| {
        file.extension()
            .is_some_and(|end| ["yaml", "yml"].iter().any(|it| end.eq_ignore_ascii_case(it)))
    };
    let files = match options.host.list(path) {
        Some(listed) => listed?.into_iter().filter(|file| is_yaml(file)).collect(),
        None => vec![path.to_owned()],
    };
    let sources = files.iter().map(|file| options.host.read(file).map(|input| input.source));
    let sources: Vec<Source> = sources.collect::<Result<_, _>>()?;
    let declared = Invariants::read(&sources)?;
    if declared.is_empty() {
        return Err(Diagnostic::error("invalid_input", "this declares no invariants")
            .in_file(path.display().to_string())
            .with_hint("declare one, or leave out --invariants"));
    }
    Ok(declared)
}

impl Subject for ScenarioSubject {
    fn kind(&self) -> Kind {
        KIND
    }

    fn summary(&self) -> String {
        report::contents(self.model.scenario())
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        self.source
            .iter()
            .flat_map(|source| crate::read::in_order(source, self.advice.clone()))
            .collect()
    }

    fn run(&self, schedule: &Schedule) -> Result<Run> {
        let faults: Vec<Intervention> = schedule.parse()?;
        let (input, name) = (Stored::write(&self.model, &faults), KIND.name);
        let issued = Receipt::issue(name, input, &self.model, &faults);
        let (receipt, report) = issued.map_err(|rejected| schedule.refusal(rejected))?;
        self.with_run(schedule, |run| Run {
            report,
            receipt,
            summary: report::summary(run, &faults),
            highlights: report::highlights(run),
            facts: report::facts(run, &faults),
        })
    }

    fn timeline(&self, schedule: &Schedule) -> Result<Timeline<'_>> {
        Ok(Box::new(self.with_run(schedule, report::timeline)?.into_iter()))
    }

    fn contrast(
        &self,
        own: &Schedule,
        (other, theirs): (&dyn Subject, &Schedule),
    ) -> Result<Option<Value>> {
        let Some(other) = other.downcast::<Self>() else { return Ok(None) };
        self.with_run(own, |one| other.with_run(theirs, |other| Some(one.diff(other))))?
    }

    fn replay(&self, schedule: &Schedule, span: Span) -> Result<Replay> {
        Ok(replay::replay(&self.model, &schedule.parse()?, span)?)
    }

    fn parting(&self, own: &Schedule, other: &Schedule, _: u64) -> Result<Option<Parting>> {
        self.with_run(own, |own| self.with_run(other, |other| parting::parting(own, other)))?
    }

    fn admit(&self, job: &Job, claim: &mut Claim) -> Result<Demands> {
        gate::demands(job, &self.model, claim)
    }

    fn covers_by_class(&self, found: &Exploration) -> bool {
        let space = &found.space;
        found.self_contained && space.shard.is_none() && !space.bounds.contains_key("left_out")
    }

    fn search(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        search::explore(&self.model, query, limits)
    }

    fn shrink(
        &self,
        schedule: &Schedule,
        verdict: Option<&str>,
        limits: &Limits,
    ) -> Result<Shrunk> {
        let shrunk = self.model.shrink(&schedule.parse()?, verdict, limits.clone());
        Ok(shrunk.map_err(|problem| problem.in_file(schedule.source.name()))?.into_json())
    }
}
