//! The built-in habitats, as Platonik experiments.

use crewlab::{Crewlab, Result};
use crewlab_habitat::family::{case, platonik};
use serde_json::json;

use crate::Exit;
use crate::ui::{Format, Ui};

/// List the built-in habitats
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab habitat cases")]
pub(super) struct List {}

impl List {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let cases = crate::platonik::examples(lab);
        let names = Vec::from_iter(cases.iter().map(|case| case.name));
        let schema = match ui.format() {
            Format::Platonik => "platonik-habitat-cases-v1",
            _ => "crewlab-habitat-cases-v1",
        };
        ui.show(schema, &json!({ "examples": names }), |page| {
            page.table(
                cases.iter().map(|case| [case.name.to_owned(), case.description.to_owned()]),
            );
            if let Some(first) = names.first() {
                page.next(["habitat", "init", "NEW", &format!("example:{first}")]);
            }
        })?;
        Ok(Exit::Worked)
    }
}

/// Print a built-in habitat as a JSON experiment, with its contract
///
/// It has no `schema`, so that `init` can read it. With --format platonik it has no `contract`
/// either, since Platonik reads none.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  crewlab habitat case ports-calm | crewlab habitat init harbour -"
)]
pub(super) struct Print {
    /// A name from `crewlab habitat cases`
    name: String,
}

impl Print {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        match ui.format() {
            Format::Platonik => ui.json(&platonik::example(&self.name, &lab.options())?)?,
            _ => ui.json(&case(&self.name, &lab.options())?)?,
        }
        Ok(Exit::Worked)
    }
}
