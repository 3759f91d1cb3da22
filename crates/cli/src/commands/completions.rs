//! `crewlab completions`.

use clap_complete::Shell;
use crewlab::{Crewlab, Result};
use serde_json::json;

use crate::ui::Ui;
use crate::{Exit, definition};

const EXAMPLES: &str = "\
Examples:
  source <(crewlab completions bash)
  crewlab completions fish > ~/.config/fish/completions/crewlab.fish";

/// Print a script that completes commands and flags in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell to write it for
    shell: Shell,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        // The generator panics when a write fails, so it never writes to a pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut definition(lab), "crewlab", &mut script);
        let text = String::from_utf8_lossy(&script);
        let body = || json!({ "shell": self.shell.to_string(), "text": text });
        ui.show_file("crewlab-completions-v1", body, &text)?;
        Ok(Exit::Worked)
    }
}
