//! `crewlab evidence keygen`.

use std::path::PathBuf;

use crewlab::{Outcome, Result};

use crate::Exit;
use crate::page::word;
use crate::ui::Ui;

/// Make the verifier's pair of Ed25519 keys
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab evidence keygen --out-dir keys")]
pub(crate) struct Args {
    /// Where to write kernel_private.pem and kernel_public.pem
    #[arg(short, long, value_name = "DIR", default_value = "keys")]
    out_dir: PathBuf,

    /// Replace the keys that are there
    #[arg(long)]
    force: bool,
}

impl Args {
    pub(super) fn execute(self, ui: &Ui) -> Result<Exit> {
        let pair = crewlab_gate::keygen(&self.out_dir, self.force)?;
        ui.show("crewlab-evidence-keygen-v1", &pair, |page| {
            page.headline(Outcome::Pass, "CREATED", &pair.key_id);
            page.table([
                [word(&pair.private_key), "for the verifier alone; never commit it".to_owned()],
                [word(&pair.public_key), "for every gate".to_owned()],
            ]);
        })?;
        Ok(Exit::Worked)
    }
}
