//! `crewlab new`.

use std::path::PathBuf;

use crewlab::{Kind, Result};
use serde_json::json;

use crate::Exit;
use crate::page::word;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab new world crew.toml
  crewlab new scenario alert.yaml
  crewlab new colony camp.toml
  crewlab new study cheaper";

/// Write an annotated file to start from
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// What to start
    #[arg(ignore_case = true)]
    kind: Starter,

    /// Where to write it; nothing is overwritten
    path: PathBuf,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Starter {
    #[value(alias = "habitat")]
    World,
    Scenario,
    Colony,
    /// A directory
    Study,
}

impl Args {
    pub(crate) fn execute(self, ui: &Ui) -> Result<Exit> {
        let kind = match self.kind {
            Starter::World => Kind::Habitat,
            Starter::Scenario => Kind::Scenario,
            Starter::Colony => Kind::Colony,
            Starter::Study => {
                crewlab::study::create(&self.path)?;
                return super::study::created(ui, &self.path);
            }
        };
        crewlab::create_file(&self.path, crewlab::starter(kind, &self.path)?.as_bytes())?;
        let path = word(&self.path);
        ui.show("crewlab-new-v1", &json!({ "path": path }), |page| {
            page.line(format_args!("Wrote {path}"));
            page.next(["run", &path]);
        })?;
        Ok(Exit::Worked)
    }
}
