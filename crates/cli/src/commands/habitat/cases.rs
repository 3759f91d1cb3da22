//! Habitats by name, as Platonik experiments.

use std::path::PathBuf;

use crewlab::{Crewlab, EXAMPLE_PREFIX, Result};
use crewlab_habitat::family::cases::Cases;
use itertools::Itertools;
use serde_json::json;

use crate::Exit;
use crate::ui::{Format, Ui};

#[derive(Debug, clap::Args)]
struct Directory {
    /// A directory of Platonik's own worlds, whose names come before the built-in ones
    #[arg(long, value_name = "DIR", env = "CREWLAB_CASES")]
    cases: Option<PathBuf>,
}

impl Directory {
    fn open(&self, lab: &Crewlab) -> Result<Cases> {
        let open = |directory| Cases::in_directory(directory, &lab.options());
        self.cases.as_deref().map_or(Ok(Cases::default()), open)
    }
}

/// List the habitats that `case` can print
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab habitat cases")]
pub(super) struct List {
    #[command(flatten)]
    directory: Directory,
}

impl List {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let (own, examples) = (self.directory.open(lab)?, crate::platonik::examples(lab));
        let files = own.files().map(|(name, path)| [name.to_owned(), path.display().to_string()]);
        let examples = examples.iter().map(|it| [it.name.to_owned(), it.description.to_owned()]);
        let rows = files.chain(examples).unique_by(|[name, _]| name.clone()).collect_vec();
        let names = rows.iter().map(|[name, _]| name).collect_vec();
        let schema = match ui.format() {
            Format::Platonik => "platonik-habitat-cases-v1",
            _ => "crewlab-habitat-cases-v1",
        };
        ui.show(schema, &json!({ "examples": names }), |page| {
            page.table(rows.iter().cloned());
            if let Some([name, file]) = rows.first() {
                let example = format!("{EXAMPLE_PREFIX}{name}");
                let first = if self.directory.cases.is_some() { file } else { &example };
                page.next(["habitat", "init", "NEW", first]);
            }
        })?;
        Ok(Exit::Worked)
    }
}

/// Print a habitat as a JSON experiment, with its contract
///
/// It has no `schema`, so that `init` can read it. With --format platonik it has no `contract`
/// either, since Platonik reads none.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab habitat case ports-calm | crewlab habitat init harbour -
  crewlab habitat case construction-one --cases platonik")]
pub(super) struct Print {
    /// A name from `crewlab habitat cases`
    name: String,

    #[command(flatten)]
    directory: Directory,
}

impl Print {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let case = self.directory.open(lab)?.get(&self.name, &lab.options())?;
        match ui.format() {
            Format::Platonik => ui.json(&case.experiment)?,
            _ => ui.json(&case)?,
        }
        Ok(Exit::Worked)
    }
}
