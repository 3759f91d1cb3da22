//! `crewlab new`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use crewlab::{Crewlab, Result};
use serde_json::json;

use crate::Exit;
use crate::outputs::create_file;
use crate::page::word;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab new world crew.toml
  crewlab new scenario alert.yaml
  crewlab new colony camp.toml
  crewlab new protocol bank.py
  crewlab new study cheaper";

/// Write an annotated file to start from
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// What to start
    #[arg(ignore_case = true, index = 1)]
    kind: String,

    /// Where to write it; nothing is overwritten
    #[arg(index = 2)]
    path: PathBuf,
}

/// Has the command offer what `lab` can start.
pub(crate) fn offer(new: clap::Command, lab: &Crewlab) -> clap::Command {
    let models = lab.starters().map(|(name, _)| match name {
        "habitat" => PossibleValue::new("world").alias(name),
        _ => PossibleValue::new(name),
    });
    let kinds =
        PossibleValuesParser::new(models.chain([PossibleValue::new("study").help("A directory")]));
    new.mut_arg("kind", |kind| kind.value_parser(kinds))
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let text = match self.kind.to_lowercase().as_str() {
            "study" => {
                crewlab::study::create(&self.path)?;
                return created(ui, &self.path, &["study", "status"]);
            }
            "world" => lab.starter("habitat", &self.path)?,
            kind => lab.starter(kind, &self.path)?,
        };
        create_file(&self.path, text.as_bytes())?;
        created(ui, &self.path, &["run"])
    }
}

/// Reports what was just written at `path`, and suggests the command `next` for it.
pub(super) fn created(ui: &Ui, path: &Path, next: &[&str]) -> Result<Exit> {
    let path = word(path);
    ui.show("crewlab-new-v1", &json!({ "path": path }), |page| {
        page.line(format_args!("Wrote {path}"));
        page.next([next, &[&path]].concat());
    })?;
    Ok(Exit::Worked)
}
