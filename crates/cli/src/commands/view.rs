//! `crewlab view`.

use std::path::PathBuf;

use crewlab::{Crewlab, Result, Span};
use crewlab_habitat::family::picture;
use serde_json::json;

use crate::Exit;
use crate::errors::usage;
use crate::inputs::{InputArgs, ScheduleArgs};
use crate::outputs::{Output, extension, write_file};
use crate::page::word;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab view example:ports-calm -o ports.html
  crewlab view crew.toml --schedule lost.json -o lost.html    beside the run with no faults
  crewlab view r.bin --ticks 5000..6000 -o part.html
  crewlab view exploration.json -o found.html
  crewlab view r.bin -o chart.svg                             a still of the messages";

/// Write a replay page that opens offline
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file to run, a receipt, a save, a bundle, a saved exploration, a study or a search's checkpoint
    #[arg(value_name = "INPUT")]
    file: PathBuf,

    /// The page to write; a name that ends in .svg gets a still picture of a habitat's run
    #[arg(short, long, value_name = "PAGE")]
    out: PathBuf,

    /// Only these ticks, as 100..200, 100.. or ..200; in a scenario, these seconds
    #[arg(long, value_name = "RANGE")]
    ticks: Option<Span>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    faults: ScheduleArgs,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        self.input.protect(self.faults.schedule.iter().chain([&self.file]), [&self.out])?;
        let output = match extension(&self.out).as_str() {
            "svg" => Output::Picture,
            "png" | "jpg" | "jpeg" | "gif" | "pdf" => {
                let hint = "end the output's name with .html, or with .svg for a still picture";
                return Err(usage("`view` writes HTML or SVG", hint));
            }
            _ => Output::Page,
        };
        output.check([&self.out])?;
        let span = self.ticks.unwrap_or(Span::ALL);
        let page = lab.page(&self.file, &self.input.options(lab), self.faults.read(lab)?, span)?;
        let text = match output {
            Output::Picture => picture(&page).ok_or_else(|| {
                let hint = "end the output's name with .html";
                usage("only a habitat's run has a still picture", hint)
            })?,
            _ => page.to_html(),
        };
        write_file(&self.out, text.as_bytes())?;
        let (out, kibibytes) = (word(&self.out), text.len().div_ceil(1024));
        let body = json!({ "page": out, "shows": page.kind(), "bytes": text.len() });
        ui.show("crewlab-view-v1", &body, |page| {
            page.line(format_args!("Wrote {out} ({kibibytes} KiB). Open it in a browser."));
        })?;
        Ok(Exit::Worked)
    }
}
