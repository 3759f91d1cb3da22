//! `crewlab convert`.

use std::path::PathBuf;

use crewlab::{Crewlab, FileKind, Result};
use crewlab_habitat::family::{Converted, KIND, convert};

use crate::Exit;
use crate::errors::usage;
use crate::inputs::InputArgs;
use crate::outputs::{protect, write_file};
use crate::page::word;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab convert experiment.json -o world.toml --contract ports
  crewlab convert world.toml -o experiment.json
  crewlab convert world.toml -o bare.json --contract service    with no contract, for Platonik
  crewlab convert case.toml -o whole.toml    fold in the files that it names";

/// Convert between a world file and Platonik's JSON, keeping the hash
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A world file or a Platonik experiment
    file: PathBuf,

    /// Where to write it: a name that ends in .toml or .json
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,

    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        protect(&self.input.files([&self.file]), [&self.out])?;
        let (bytes, converted) = (self.convert(lab))
            .map_err(|error| lab.explain(error, &self.file, "a habitat", FileKind::is_model))?;
        write_file(&self.out, &bytes)?;
        let output = word(&self.out);
        ui.show("crewlab-convert-v1", &converted, |page| {
            page.line(format_args!("Wrote {output}: {}", converted.experiment_hash));
            if !converted.left_out.is_empty() {
                let left_out = converted.left_out.join(" or the ");
                page.line(format_args!("JSON has no place for the {left_out}."));
            }
            page.next(["run", &output]);
        })?;
        Ok(Exit::Worked)
    }

    fn convert(&self, lab: &Crewlab) -> Result<(Vec<u8>, Converted)> {
        let input = lab.options().host.read(&self.file)?;
        let kind = lab.registry().family_of(&input)?.kind();
        if kind != KIND {
            let message = format!("this is a {kind}, which has only one form");
            return Err(usage(message, "`convert` is for habitats").in_file(input.source.name()));
        }
        convert(&input, &self.out, &self.input.habitat_options(lab)?)
    }
}
