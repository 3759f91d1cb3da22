//! `crewlab verify`.

use std::path::{Path, PathBuf};

use crewlab::habitat::platonik;
use crewlab::{Options, Result, Run, Verified};
use serde::Serialize;
use serde_json::Value;

use super::{colony, habitat};
use crate::Exit;
use crate::inputs::InputArgs;
use crate::ui::{Format, Ui};

/// Replay a receipt or a save from anyone, then audit and grade the replay
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab verify r.bin
  crewlab verify harbour.bundle
  crewlab verify platonik-receipt.json --contract ports")]
pub(crate) struct Args {
    /// A receipt (ours or Platonik's), a save, a bundle, or - for standard input
    receipt: PathBuf,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Serialize)]
struct Json<'a> {
    verified: bool,
    #[serde(flatten)]
    run: &'a Run,
}

impl Args {
    pub(crate) fn execute(self, ui: &Ui) -> Result<Exit> {
        let options = self.input.options();
        if ui.format() == Format::Platonik {
            ui.json(&platonik::verify(&self.receipt, &options)?.verification())?;
            return Ok(Exit::Worked);
        }
        show(ui, &self.receipt, &options, self.input.words("inspect", &self.receipt))
    }
}

/// Verifies and prints, and suggests the command `next`.
pub(super) fn show(ui: &Ui, receipt: &Path, options: &Options, next: Vec<String>) -> Result<Exit> {
    let case = match crewlab::verify(receipt, options)? {
        Verified::Receipt(case) => case,
        Verified::Habitat(standing) => return habitat::show::verified(ui, receipt, &standing),
        Verified::Colony(status) => return colony::show::status(ui, receipt, &status, &[]),
        _ => unreachable!("this command is released with the library"),
    };
    ui.show("crewlab-verification-v1", &Json { verified: true, run: &case.run }, |page| {
        page.run(receipt, case.subject.kind(), &case.run);
        page.blank();
        match case.run.facts.get("corrected").and_then(Value::as_array) {
            None => page.line("The receipt is true: a fresh replay gave everything that it claims."),
            Some(corrected) => {
                page.line("The receipt is true by the rules of the release that issued it. Since corrected:");
                page.table(corrected.iter().map(|verdict| {
                    let [id, recorded, today] = ["id", "recorded", "today"].map(|key| verdict[key].as_str().unwrap_or_default());
                    [id.to_owned(), format!("recorded as {recorded}; today it is {today}")]
                }));
            }
        }
        page.next(next);
    })?;
    Ok(case.run.outcome().into())
}
