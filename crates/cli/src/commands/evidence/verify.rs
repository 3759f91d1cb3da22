//! `crewlab evidence verify`.

use crewlab::{Crewlab, Outcome, Result};

use super::{SealedArgs, list};
use crate::Exit;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab evidence verify bundle.json --public-key keys/kernel_public.pem

An intact bundle may record failures. `crewlab evidence authorize` decides on a release.";

/// Check a bundle's signature and chain, and list what it says
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    sealed: SealedArgs,
}

impl Args {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let (bundle, key) = self.sealed.read(lab)?;
        let (found, name) = (bundle.verify(&key), self.sealed.bundle.display());
        ui.show("crewlab-evidence-verify-v1", &found, |page| {
            if found.ok {
                let gist =
                    format!("{name}: {} records sealed by {}", found.records.len(), key.id());
                page.headline(Outcome::Pass, "INTACT", gist);
                page.lines("  about ", &found.subject);
                list(page, found.records.iter().filter(|record| record.is_verifiers()));
            } else {
                page.headline(Outcome::Fail, "NOT INTACT", name);
                page.table(found.findings.iter().map(|one| [one.label(), one.detail.clone()]));
            }
        })?;
        Ok(Outcome::of(found.ok).into())
    }
}
