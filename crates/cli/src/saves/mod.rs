//! The flags and the outputs that the saves of habitats and of colonies share.

pub(crate) mod colony;
pub(crate) mod habitat;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crewlab::{Crewlab, Error, FileKind, Kind, Result};
use crewlab_save::{Envelope, Guard};
use serde_json::json;

use crate::Exit;
use crate::errors::usage;
use crate::outputs::{protect, write_file};
use crate::page::word;
use crate::ui::{Format, Ui};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "For scripts")]
pub(crate) struct GuardArgs {
    /// Refuse unless the save is at this revision
    #[arg(long, value_name = "R")]
    expect_revision: Option<u64>,

    /// Name the request, so that a retry never runs twice
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    request_id: Option<String>,
}

impl GuardArgs {
    pub(crate) fn guard(&self, ui: &Ui) -> Result<Guard> {
        let is_whole = self.expect_revision.is_some() && self.request_id.is_some();
        if ui.format() == Format::Platonik && !is_whole {
            let message = "Platonik requires --expect-revision and --request-id";
            return Err(usage(message, "give both, or leave out --format platonik"));
        }
        let id = self.request_id.as_deref().map(str::parse).transpose()?;
        Ok(Guard::new(id, self.expect_revision))
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct ExportArgs {
    /// The save's directory
    pub(crate) save: PathBuf,

    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
}

impl ExportArgs {
    pub(crate) fn execute(
        &self,
        ui: &Ui,
        kind: Kind,
        export: impl FnOnce(&Path) -> Result<Vec<u8>>,
    ) -> Result<Exit> {
        let out = self.out.as_ref().filter(|path| *path != Path::new("-"));
        if out.is_none() && ui.format() == Format::Text && std::io::stdout().is_terminal() {
            return Err(usage("a bundle is not text", "name a file with -o, or redirect it"));
        }
        let bundle = export(&self.save)?;
        match out {
            Some(out) => write(ui, out, &bundle, &[kind.name, "import", &word(out), "NEW"])?,
            None if ui.format() == Format::Json => ui.json(&Envelope::new(&bundle))?,
            None => ui.raw(|out| out.write_all(&bundle))?,
        }
        Ok(Exit::Worked)
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct ReceiptArgs {
    /// The save's directory
    pub(crate) save: PathBuf,

    /// Where to write it
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
}

impl ReceiptArgs {
    pub(crate) fn execute(&self, ui: &Ui, receipt: &crewlab::Receipt) -> Result<Exit> {
        write(ui, &self.out, &receipt.to_bytes(), &["verify", &word(&self.out)])?;
        Ok(Exit::Worked)
    }
}

/// The same refusal. If it found no save of this `kind` at `path`, it now says what is there.
pub(crate) fn redirect(lab: &Crewlab, kind: Kind, path: &Path, error: Error) -> Error {
    if !matches!(error.code(), "not_a_save" | "wrong_save_kind") {
        return error;
    }
    lab.explain(error, path, &format!("a {kind}'s save"), |found| found == FileKind::Save(kind))
}

fn write(ui: &Ui, out: &PathBuf, bytes: &[u8], next: &[&str]) -> Result<()> {
    // The journal is the only input, and nothing is ever written over one.
    protect(&[], [out])?;
    write_file(out, bytes)?;
    let body = json!({ "out": out.display().to_string(), "bytes": bytes.len() });
    ui.show("crewlab-save-output-v1", &body, |page| {
        page.line(format_args!("Wrote {} ({} bytes)", out.display(), bytes.len()));
        page.next(next);
    })
}
