//! `crewlab import`.

use std::path::PathBuf;

use crewlab::{Crewlab, FileKind, Outcome, Result};
use crewlab_scenario::log::{self, Layout};
use crewlab_source::Source;
use serde_json::json;

use crate::Exit;
use crate::outputs::create_file;
use crate::page::word;
use crate::ui::{Format, Ui};

const EXAMPLES: &str = "\
Examples:
  crewlab import events.csv -o events.yaml
  crewlab import app.jsonl --time created --time-unit ms --kind action -o app.yaml";

/// Turn a CSV or JSON Lines event log into a scenario
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The log, or - for standard input
    log: PathBuf,

    /// The new scenario file [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,

    /// The column that says when [default: time, timestamp, ts, at, ...]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,

    /// The unit of times that are bare numbers
    #[arg(long, value_name = "UNIT", value_parser = ["s", "ms", "us", "ns"])]
    time_unit: Option<String>,

    /// The column of event kinds [default: kind, type, event_type or event]
    #[arg(long, value_name = "COLUMN")]
    kind: Option<String>,

    /// The column of sources [default: source_id, source, service, host or sender]
    #[arg(long, value_name = "COLUMN")]
    source: Option<String>,

    /// The column of event ids [default: id or event_id]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,

    /// Read 0,5 as a half
    #[arg(long)]
    decimal_comma: bool,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let mut layout = Layout::default();
        (layout.time, layout.time_unit, layout.decimal_comma) =
            (self.time, self.time_unit, self.decimal_comma);
        (layout.kind, layout.source, layout.id) = (self.kind, self.source, self.id);
        // A log can look like any text, but `habitat import` has the same name.
        let takes = |kind: FileKind| !kind.is_replayable() && kind != FileKind::PlatonikBundle;
        let text = (Source::read(&self.log).and_then(|log| log::import(&log, &layout)))
            .map_err(|problem| lab.explain(problem.into(), &self.log, "an event log", takes))?;
        let Some(out) = self.out else {
            match ui.format() {
                Format::Text => ui.raw(|out| out.write_all(text.as_bytes()))?,
                _ => ui.show("crewlab-import-v1", &json!({"text": text}), |_| ())?,
            }
            return Ok(Exit::Worked);
        };
        // The file is meant to be edited, so a second import must not wipe it.
        create_file(&out, text.as_bytes())?;
        ui.show("crewlab-import-v1", &json!({"file": word(&out)}), |page| {
            page.headline(
                Outcome::Pass,
                "IMPORTED",
                format_args!("{}: now edit its role and its rule", out.display()),
            );
            page.next(["check", &word(&out)]);
        })?;
        Ok(Exit::Worked)
    }
}
