//! The commands that take a save to a file, or make one from a file.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crewlab::habitat::saves::{self, Envelope, Saves};
use crewlab::{Options, Result};
use serde_json::json;

use super::{show, usage};
use crate::Exit;
use crate::inputs::protect_results;
use crate::page::word;
use crate::ui::{Format, Ui};

/// Write a save as one small file
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab habitat export harbour -o harbour.bundle
  crewlab habitat export harbour --format platonik > bundle.json")]
pub(super) struct Export {
    /// The save's directory
    save: PathBuf,

    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Export {
    pub(super) fn execute(self, saves: Saves, ui: &Ui) -> Result<Exit> {
        let output = self.output.filter(|path| path != Path::new("-"));
        if output.is_none() && ui.format() == Format::Text && std::io::stdout().is_terminal() {
            return Err(usage("a bundle is not text", "name a file with -o, or redirect it"));
        }
        let export = if saves.platonik { Saves::export_platonik } else { Saves::export };
        let bundle = export(saves, &self.save)?;
        match output {
            Some(out) => {
                write(ui, &self.save, &out, &bundle, &["habitat", "import", &word(&out), "NEW"])?
            }
            None if ui.format() == Format::Json => ui.json(&Envelope::new(&bundle))?,
            None => ui.raw(|out| out.write_all(&bundle))?,
        }
        Ok(Exit::Worked)
    }
}

/// Check an exported save, ours or Platonik's, and make a copy of it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab habitat import harbour.bundle copy
  crewlab habitat import bundle.json copy --contract ports")]
pub(super) struct Import {
    /// A bundle, or - for standard input
    bundle: PathBuf,

    /// The directory to create
    save: PathBuf,

    /// For Platonik's bundle, which has none: a contract file, or ports, first-answer and so on
    #[arg(long, value_name = "C")]
    contract: Option<String>,

    /// Replay a save of more than a billion activations
    #[arg(long)]
    allow_long_run: bool,
}

impl Import {
    pub(super) fn execute(self, mut saves: Saves, ui: &Ui) -> Result<Exit> {
        let mut options = Options::default();
        (options.contract, saves.allow_long_run) = (self.contract, self.allow_long_run);
        let standing = saves::import(saves, &self.bundle, &self.save, &options)?;
        show::brief(ui, &self.save, &standing)?;
        Ok(Exit::Worked)
    }
}

/// Write the receipt of a finished save
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab habitat receipt harbour -o r.bin")]
pub(super) struct Receipt {
    /// The save's directory
    save: PathBuf,

    /// Where to write it
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Receipt {
    pub(super) fn execute(self, saves: Saves, ui: &Ui) -> Result<Exit> {
        let receipt = saves.receipt(&self.save)?.to_bytes();
        write(ui, &self.save, &self.output, &receipt, &["verify", &word(&self.output)])?;
        Ok(Exit::Worked)
    }
}

fn write(ui: &Ui, save: &Path, out: &Path, bytes: &[u8], next: &[&str]) -> Result<()> {
    protect_results(&[saves::journal_file(save)], [&out.to_owned()])?;
    crewlab::write_file(out, bytes)?;
    let body = json!({ "output": out.display().to_string(), "bytes": bytes.len() });
    ui.show("crewlab-habitat-output-v1", &body, |page| {
        page.line(format_args!("Wrote {} ({} bytes)", out.display(), bytes.len()));
        page.next(next);
    })
}
