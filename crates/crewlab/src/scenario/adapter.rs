//! Scenarios behind the commands that serve every model.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use crewlab_model::Moment;
use crewlab_receipt::Receipt;
use crewlab_scenario::{Drill, Intervention, Invariants, Scenario};
use crewlab_source::{Diagnostic, Source};
use serde::Deserialize;
use serde_json::Value;

use super::stored::Stored;
use super::{drill_of, report, search, service, with_run};
use crate::explore::{Exploration, Limits, Query, Shrunk};
use crate::family::{Adapter, Family};
use crate::input::Input;
use crate::{Case, Kind, Options, Result, Run, Schedule, Subject};

pub(crate) struct Scenarios;

pub(super) struct Opened {
    pub(super) drill: Drill,
    /// The file, unless it came from a receipt.
    source: Option<Source>,
}

impl Family for Scenarios {
    fn kind(&self) -> Kind {
        Kind::Scenario
    }

    fn claims(&self, input: &Input) -> bool {
        #[derive(Deserialize)]
        struct Marks {
            #[serde(rename = "clock")]
            _clock: serde::de::IgnoredAny,
        }
        match input.extension().as_str() {
            "yaml" | "yml" => true,
            "json" => {
                input.source.text().contains("\"horizon_ns\"")
                    && input.source.json::<Marks>().is_ok()
            }
            _ => false,
        }
    }

    fn open(&self, input: &Input, options: &Options) -> Result<Box<dyn Adapter>> {
        let scenario = Scenario::read(&input.source)?;
        let declared = options.invariants.as_deref().map(invariants).transpose()?;
        let drill = service::attach(Drill::new(scenario, declared.unwrap_or_default())?, options)?;
        Ok(Box::new(Opened { drill, source: Some(input.source.clone()) }))
    }

    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case> {
        let stored = Stored::read(receipt.input())?;
        let scenario =
            Scenario::read(&Source::new("the receipt's scenario", stored.scenario.get()))?;
        let drill = |scenario, declared| -> Result<Drill> {
            let replies = stored.service.clone().map(Arc::new);
            Ok(replies
                .into_iter()
                .fold(Drill::new(scenario, declared)?, |drill, replies| drill.decided_by(replies)))
        };
        let declared =
            Invariants::read(&[Source::new("the receipt's invariants", stored.invariants.get())])?;
        let mut drill_now = drill(scenario, declared)?;
        receipt.replay(&drill_now)?;
        // The claim stands. What is shown is the same run, graded and decided as now asked.
        if let Some(path) = &options.invariants {
            drill_now = drill(drill_now.scenario().clone(), invariants(path)?)?;
        }
        let opened = Opened { drill: service::attach(drill_now, options)?, source: None };
        Case::new(Subject::new(Kind::Scenario, opened), Schedule::of_receipt(receipt)?)
    }
}

/// One file, or every YAML file in a directory.
fn invariants(path: &Path) -> Result<Invariants, Diagnostic> {
    let refuse = |code, message: String| {
        Diagnostic::error(code, message).in_file(path.display().to_string())
    };
    let mut files = vec![path.to_owned()];
    if path.is_dir() {
        let entries =
            fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        files = entries.map_err(|error| refuse("input_io", format!("cannot read it: {error}")))?;
        let is_yaml = |extension: &std::ffi::OsStr| {
            ["yaml", "yml"].iter().any(|one| extension.eq_ignore_ascii_case(one))
        };
        files.retain(|file| file.extension().is_some_and(is_yaml));
        files.sort();
    }
    let sources: Vec<Source> =
        files.iter().map(|file| Source::read(file)).collect::<Result<_, _>>()?;
    let declared = Invariants::read(&sources)?;
    if declared.is_empty() {
        return Err(refuse("invalid_input", "this declares no invariants".into())
            .with_hint("declare one, or leave out --invariants"));
    }
    Ok(declared)
}

impl Adapter for Opened {
    fn summary(&self) -> String {
        report::contents(self.drill.scenario())
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        self.source
            .iter()
            .flat_map(|source| Scenario::check(source, self.drill.declared()))
            .collect()
    }

    fn run(&self, schedule: &Schedule) -> Result<Run> {
        let faults: Vec<Intervention> = schedule.parse()?;
        let (input, name) = (Stored::write(&self.drill, &faults), Kind::Scenario.name());
        let issued = Receipt::issue(name, input, &self.drill, &faults);
        let (receipt, report) = issued.map_err(|rejected| schedule.refusal(rejected))?;
        with_run(&self.drill, schedule, |run| Run {
            report,
            receipt,
            summary: report::summary(run, &faults),
            highlights: report::highlights(run),
            facts: report::facts(run, &faults),
        })
    }

    fn timeline<'a>(
        &'a self,
        schedule: &Schedule,
    ) -> Result<Box<dyn Iterator<Item = Moment> + 'a>> {
        Ok(Box::new(with_run(&self.drill, schedule, report::timeline)?.into_iter()))
    }

    fn contrast(&self, a: &Case, b: &Case) -> Result<Option<Value>> {
        let other = drill_of(&b.subject)?;
        with_run(&self.drill, &a.schedule, |one| {
            with_run(other, &b.schedule, |other| Some(one.diff(other)))
        })?
    }

    fn explore(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        search::explore(&self.drill, query, limits)
    }

    fn shrink(
        &self,
        schedule: &Schedule,
        verdict: Option<&str>,
        limits: &Limits,
    ) -> Result<Shrunk> {
        let shrunk = self.drill.shrink(&schedule.parse()?, verdict, limits.clone());
        Ok(shrunk
            .map_err(|problem| problem.in_file(schedule.source.name()))?
            .map_faults(crate::explore::json))
    }
}
