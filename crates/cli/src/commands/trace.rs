//! `crewlab trace`.

use std::path::PathBuf;

use crewlab::Result;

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
    pub(crate) fn execute(self, ui: &Ui) -> Result<Exit> {
        let case = crewlab::play(&self.file, &self.input.options(), self.faults.read()?)?;
        let trace = crewlab::scenario::trace(&case)?;
        match ui.format() {
            Format::Text => ui.json(&trace)?,
            _ => ui.show("crewlab-trace-v1", &trace, |_| ())?,
        }
        Ok(Exit::Worked)
    }
}
