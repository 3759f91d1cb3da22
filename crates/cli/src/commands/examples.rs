//! `crewlab examples` and `crewlab example`.

use crewlab::{Crewlab, Result};
use crewlab_habitat::family::platonik;
use serde_json::json;

use crate::Exit;
use crate::ui::{Format, Ui};

/// List the built-in worlds, scenarios, colonies and protocols
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab examples\n  crewlab run example:NAME")]
pub(crate) struct List {}

impl List {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        if ui.format() == Format::Platonik {
            let names = Vec::from_iter(crate::platonik::examples(lab).iter().map(|it| it.name));
            ui.json(&json!({ "schema": "platonik-examples-v1", "examples": names }))?;
            return Ok(Exit::Worked);
        }
        let examples = lab.examples();
        ui.show("crewlab-examples-v1", &json!({ "examples": examples }), |page| {
            for group in examples.chunk_by(|a, b| a.kind == b.kind) {
                page.line(format_args!("{} (.{})", group[0].kind, group[0].extension));
                page.table(group.iter().map(|it| [it.name, it.description].map(String::from)));
            }
            if let Some(first) = examples.first() {
                page.next(["run", &format!("example:{}", first.name)]);
            }
        })?;
        Ok(Exit::Worked)
    }
}

/// Print a built-in example as a file that runs alone
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab example ports-calm > crew.toml")]
pub(crate) struct Print {
    /// A name from `crewlab examples`
    name: String,
}

impl Print {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        if ui.format() == Format::Platonik {
            return ui.json(&platonik::example(&self.name, &lab.options())?).map(|()| Exit::Worked);
        }
        let text = lab.example(&self.name)?;
        ui.show_file("crewlab-example-v1", || json!({ "name": self.name, "text": text }), &text)?;
        Ok(Exit::Worked)
    }
}
