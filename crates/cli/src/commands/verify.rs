//! `crewlab verify`.

use std::path::PathBuf;

use crewlab::{Result, Run};
use serde::Serialize;

use crate::Exit;
use crate::inputs::InputArgs;
use crate::ui::Ui;

/// Replay a receipt, ours or Platonik's, then audit and grade the replay
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  crewlab verify r.bin\n  crewlab verify platonik-receipt.json --contract ports"
)]
pub(crate) struct Args {
    /// A receipt, or - for standard input
    receipt: PathBuf,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Serialize)]
struct Verified<'a> {
    verified: bool,
    #[serde(flatten)]
    run: &'a Run,
}

impl Args {
    pub(crate) fn execute(self, ui: &Ui) -> Result<Exit> {
        let case = crewlab::verify(&self.receipt, &self.input.options())?;
        ui.show("crewlab-verification-v1", &Verified { verified: true, run: &case.run }, |page| {
            page.run(&self.receipt, case.subject.kind(), &case.run);
            page.blank();
            page.line("The receipt is true: a fresh replay gave everything that it claims.");
            page.next(self.input.words("inspect", &self.receipt));
        })?;
        Ok(case.run.outcome().into())
    }
}
