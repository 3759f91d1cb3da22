//! `crewlab trace`.

use std::path::PathBuf;

use crewlab::{Crewlab, Result};
use crewlab_scenario::family::{KIND, ScenarioSubject};

use crate::Exit;
use crate::inputs::{InputArgs, ScheduleArgs};
use crate::ui::{Format, Ui};

/// Print a scenario's run as a WORLDLINE trace
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab trace alert.yaml --schedule late.json > trace.json")]
pub(crate) struct Args {
    /// A scenario, or its receipt
    file: PathBuf,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    faults: ScheduleArgs,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let case = lab.play(&self.file, &self.input.options(lab), self.faults.read(lab)?)?;
        let scenario = Crewlab::expect::<ScenarioSubject>(KIND, case.subject)?;
        scenario.with_run(&case.schedule, |run| match ui.format() {
            Format::Text => ui.json(&run.trace()),
            _ => ui.show("crewlab-trace-v1", &run.trace(), |_| ()),
        })??;
        Ok(Exit::Worked)
    }
}
