//! `crewlab import`.

use std::path::{Path, PathBuf};

use crewlab::{Crewlab, FileKind, Outcome, Result};
use crewlab_scenario::log::{self, Imported, Layout, Syntax};
use crewlab_source::{Source, counted};
use serde_json::json;

use crate::outputs::{create_file, extension};
use crate::page::word;
use crate::ui::Ui;
use crate::{Exit, errors};

const SCHEMA: &str = "crewlab-import-v1";

const EXAMPLES: &str = "\
Examples:
  crewlab import events.csv -o events.yaml
  crewlab import app.jsonl --time created --time-unit ms --kind event.action -o app.yaml
  crewlab import quakes.geojson --records features --time properties.time --time-unit ms -o q.json
  crewlab import desk.csv --time-format '%d/%m/%Y %H:%M' -o desk.yaml

A FIELD is a column's heading or, in JSON, a path with dots.";

/// Turn an event log in CSV, TSV or JSON into a scenario
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The log, or - for standard input
    log: PathBuf,

    /// The new scenario file: .yaml, .yml or .json [default: YAML on standard output]
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,

    /// In JSON, the path of the list of records
    #[arg(long, value_name = "PATH")]
    records: Option<String>,

    /// The field that says when [default: time, timestamp, ts, at, ...]
    #[arg(long, value_name = "FIELD")]
    time: Option<String>,

    /// The field of dates, where the time is only a time of day [default: date]
    #[arg(long, value_name = "FIELD")]
    date: Option<String>,

    /// The unit of times that are bare numbers
    #[arg(long, value_name = "UNIT", value_parser = ["s", "ms", "us", "ns"])]
    time_unit: Option<String>,

    /// How times are written, as for strptime; a separate date and a blank come first
    #[arg(long, value_name = "FORMAT", conflicts_with = "time_unit")]
    time_format: Option<String>,

    /// The field of event kinds [default: kind, type, event_type, event, ...]
    #[arg(long, value_name = "FIELD")]
    kind: Option<String>,

    /// The field of sources [default: source_id, source, service, host, ...]
    #[arg(long, value_name = "FIELD")]
    source: Option<String>,

    /// The field of event ids [default: id or event_id]
    #[arg(long, value_name = "FIELD")]
    id: Option<String>,

    /// Read 0,5 as a half
    #[arg(long)]
    decimal_comma: bool,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let mut layout = Layout::default();
        (layout.time, layout.date, layout.records) = (self.time, self.date, self.records);
        (layout.time_unit, layout.time_format) = (self.time_unit, self.time_format);
        (layout.kind, layout.source, layout.id) = (self.kind, self.source, self.id);
        layout.decimal_comma = self.decimal_comma;
        let syntax = self.out.as_deref().map_or(Ok(Syntax::Yaml), syntax_of)?;
        // A log can look like any text, but `habitat import` has the same name.
        let takes = |kind: FileKind| !kind.is_replayable() && kind != FileKind::PlatonikBundle;
        let Imported { text, events, is_large, warnings, .. } = (Source::read(&self.log)
            .and_then(|log| log::import(&log, &layout, syntax)))
        .map_err(|problem| lab.explain(problem.into(), &self.log, "an event log", takes))?;
        errors::warn(ui, &warnings);
        let Some(out) = self.out else {
            let body = || json!({"text": text, "events": events, "warnings": warnings});
            ui.show_file(SCHEMA, body, &text)?;
            return Ok(Exit::Worked);
        };
        // The file is meant to be edited, so a second import must not wipe it.
        create_file(&out, text.as_bytes())?;
        let file = word(&out);
        ui.show(SCHEMA, &json!({"file": file, "events": events, "warnings": warnings}), |page| {
            let events = counted(events as u64, "event");
            let gist = format_args!("{}: {events}; now edit its role and its rule", out.display());
            page.headline(Outcome::Pass, "IMPORTED", gist);
            page.next(["check", &file].into_iter().chain(is_large.then_some("--allow-long-run")));
        })?;
        Ok(Exit::Worked)
    }
}

fn syntax_of(out: &Path) -> Result<Syntax> {
    match extension(out).as_str() {
        "yaml" | "yml" => Ok(Syntax::Yaml),
        "json" => Ok(Syntax::Json),
        _ => Err(errors::usage(
            "the name of a scenario file ends in .yaml, .yml or .json",
            format!("use {}", out.with_extension("yaml").display()),
        )),
    }
}
