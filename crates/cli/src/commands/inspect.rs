//! `crewlab inspect`.

use std::io::{self, Write};
use std::path::PathBuf;

use crewlab::{Moment, Result};
use crewlab_source::cell;
use serde_json::json;

use crate::Exit;
use crate::inputs::{InputArgs, ScheduleArgs};
use crate::ui::{Format, Ui};

const EXAMPLES: &str = "\
Examples:
  crewlab inspect r.bin
  crewlab inspect crew.toml --schedule lost.json --who courier
  crewlab inspect r.bin --csv > events.csv";

/// Show what happened in a run
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A receipt, or a file to run
    file: PathBuf,

    /// Only what this cell, link, role or pawn did
    #[arg(long, value_name = "NAME")]
    who: Option<String>,

    /// Print the events as CSV, one to a row
    #[arg(long, conflicts_with = "jsonl")]
    csv: bool,

    /// Print the events as JSON Lines
    #[arg(long)]
    jsonl: bool,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    faults: ScheduleArgs,
}

impl Args {
    pub(crate) fn execute(self, ui: &Ui) -> Result<Exit> {
        let case = crewlab::play(&self.file, &self.input.options(), self.faults.read()?)?;
        let kind = case.subject.kind();
        let mut moments = case
            .subject
            .timeline(&case.schedule)?
            .filter(|moment| self.who.as_ref().is_none_or(|who| *who == moment.who));
        if self.csv {
            ui.raw(|out| write_csv(moments, out))?;
        } else if self.jsonl {
            ui.raw(|out| moments.try_for_each(|moment| writeln!(out, "{}", json!(moment))))?;
        } else if ui.format() == Format::Json {
            ui.json(&json!({ "schema": "crewlab-inspection-v1", "run": case.run, "events": moments.collect::<Vec<_>>() }))?;
        } else {
            ui.text(|page| {
                page.verdicts(&case.run.report.verdicts);
                page.blank();
                while let Some(moment) = moments.next().filter(|_| page.is_open()) {
                    page.moment(kind, &moment);
                }
            })?;
        }
        Ok(Exit::Worked)
    }
}

fn write_csv(moments: impl Iterator<Item = Moment>, out: &mut dyn Write) -> io::Result<()> {
    // The writer hides the kind of an I/O error, and a closed pipe must still be told from a full disk.
    let unwrap = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["at", "who", "event", "detail"]).map_err(unwrap)?;
    for Moment { at, who, event, detail, .. } in moments {
        table
            .write_record([&*at.to_string(), &cell(&who), &event, &cell(&detail)])
            .map_err(unwrap)?;
    }
    table.flush()
}
