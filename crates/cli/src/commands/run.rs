//! `crewlab run`.

use std::path::PathBuf;

use crewlab::{Crewlab, Outcome, Result};
use crewlab_evidence::junit;
use crewlab_habitat::family::platonik;

use crate::Exit;
use crate::errors::usage;
use crate::inputs::{InputArgs, ScheduleArgs};
use crate::outputs::{Output, write_file};
use crate::page::word;
use crate::ui::{Format, Ui};

const EXAMPLES: &str = "\
Examples:
  crewlab run crew.toml --receipt r.bin
  crewlab run experiment.json --contract ports
  crewlab run alert.yaml --schedule late.json";

/// Run a world, scenario, colony or protocol, and grade it
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file, example:NAME, exec:COMMAND, or - for JSON on standard input
    file: PathBuf,

    /// Write a receipt that anyone can replay
    #[arg(long, value_name = "OUT")]
    receipt: Option<PathBuf>,

    /// Write the verdicts as JUnit XML
    #[arg(long, value_name = "OUT")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    faults: ScheduleArgs,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        if ui.format() == Format::Platonik {
            return self.as_platonik(lab, ui);
        }
        let inputs = self.faults.schedule.iter().chain([&self.file]);
        self.input.protect(inputs, self.receipt.iter().chain(&self.junit))?;
        Output::Receipt.check(&self.receipt)?;
        Output::Junit.check(&self.junit)?;
        let subject = lab.open(&self.file, &self.input.options(lab))?;
        let run = subject.run(&self.faults.read(lab)?)?;
        if let Some(out) = &self.receipt {
            write_file(out, &run.receipt.to_bytes())?;
        }
        if let Some(out) = &self.junit {
            write_file(out, junit::write(&word(&self.file), &run.report.verdicts).as_bytes())?;
        }
        ui.show("crewlab-run-v1", &run, |page| {
            page.run(&self.file, subject.kind(), &run);
            match (&self.receipt, run.outcome()) {
                (Some(out), _) => page.next(["verify", &word(out)]),
                // Any other command would ask the pawns anew, and tell of another run.
                (None, _) if subject.asks_anew() => {}
                (None, Outcome::Pass) => page.next(self.input.words("explore", &self.file, &[])),
                (None, _) => {
                    let schedule = self.faults.schedule.as_deref().map(word);
                    let more =
                        Vec::from_iter(schedule.iter().flat_map(|file| ["--schedule", file]));
                    page.next(self.input.words("inspect", &self.file, &more));
                }
            }
        })?;
        Ok(run.outcome().into())
    }

    fn as_platonik(&self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        if self.receipt.is_some() || self.junit.is_some() || self.faults.schedule.is_some() {
            let hint = "leave out --receipt, --junit and --schedule, or --format platonik";
            return Err(usage("Platonik prints its receipt, and has no faults", hint));
        }
        let (receipt, text) =
            platonik::run(&platonik::experiment(&self.file, &self.input.habitat_options(lab)?)?)?;
        ui.raw(|out| out.write_all(&text))?;
        Ok(Outcome::of(receipt.result.outcome.passed).into())
    }
}
