//! `crewlab mcp`.

use std::path::PathBuf;

use crewlab::{Crewlab, Result, study};
use crewlab_mcp::{Entrant, Workspace, serve};

use crate::Exit;

const EXAMPLES: &str = "\
Examples:
  crewlab mcp work                                  check, run, explore, shrink, inspect, manual
  crewlab mcp work --program 'node store.mjs'       and that one program may be run
  crewlab mcp --study contest --arm ada             brief, check, try, explain, submit";

/// Serve tools to an agent, by the Model Context Protocol on standard input and output
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The only directory that the tools read
    #[arg(default_value = ".")]
    directory: PathBuf,

    /// A command that calls may name as exec:COMMAND. No other is run
    #[arg(long, value_name = "COMMAND")]
    program: Vec<String>,

    /// Serve one entrant of this frozen study instead
    #[arg(long, value_name = "DIR", conflicts_with_all = ["directory", "program"])]
    study: Option<PathBuf>,

    /// The entrant's arm, if the study has several
    #[arg(long, requires = "study")]
    arm: Option<String>,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab) -> Result<Exit> {
        if let Some(directory) = &self.study {
            serve(&Entrant::new(study::open(directory)?, self.arm.as_deref())?)?;
        } else {
            std::env::set_current_dir(&self.directory)
                .map_err(|error| crewlab_host::unreadable(&self.directory, &error))?;
            serve(&Workspace::new(lab.clone(), &self.program)?)?;
        }
        Ok(Exit::Worked)
    }
}
