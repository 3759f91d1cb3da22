//! `crewlab haul`.

use std::io;

use crewlab::{Diagnostic, Result};

use crate::Exit;

const EXAMPLES: &str = "\
Examples:
  crewlab haul serve                  as a child of your game: write a line, read a line
  crewlab haul serve < frames.jsonl   play recorded frames";

/// Coordinate hauling for a game in any language
#[derive(Debug, clap::Subcommand)]
#[command(after_help = EXAMPLES)]
pub(crate) enum Command {
    /// Answer each frame on standard input with one line of JSON, until the input ends
    #[command(after_help = EXAMPLES)]
    Serve,
}

impl Command {
    pub(crate) fn execute(self) -> Result<Exit> {
        match crewlab_haul::wire::serve(io::stdin().lock(), io::stdout().lock()) {
            // A game that has died reads no more, which is no error of ours.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Diagnostic::error("input_io", format!("cannot reach the game: {error}")).into())
            }
            _ => Ok(Exit::Worked),
        }
    }
}
