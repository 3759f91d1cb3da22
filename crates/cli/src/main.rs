//! The `crewlab` command. It parses arguments, calls a library and prints.

mod budget;
mod commands;
mod errors;
mod inputs;
mod page;
mod ui;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use crewlab::{Diagnostic, Outcome, Result};

use crate::commands::Command;
use crate::ui::{Format, Ui};

const EXAMPLES: &str = "\
Examples:
  crewlab examples                        see what is built in
  crewlab new world crew.toml             start a world of your own
  crewlab run crew.toml --receipt r.bin   run it, grade it and keep a receipt
  crewlab verify r.bin                    replay anyone's receipt
  crewlab explore crew.toml               find the faults that break it, or prove that none can

Exit codes:
  0  it worked, and every verdict passed or was proved
  1  a verdict failed, a counterexample was found, or a release was denied
  2  refused: usage, bad input, a forged or corrupt file, a conflict, I/O
  3  nothing failed, but something is undecided";

/// Run a crew deterministically, break it or prove it, and show the result to someone who does not trust you.
#[derive(Debug, Parser)]
#[command(name = "crewlab", version, after_help = EXAMPLES)]
struct Cli {
    /// How to print results and errors
    #[arg(long, global = true, env = Format::VARIABLE, default_value = "text", ignore_case = true, help_heading = "Output")]
    format: Format,

    #[command(subcommand)]
    command: Option<Command>,
}

/// How a command that was not refused came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Worked = 0,
    Failed = 1,
    Refused = 2,
    Undecided = 3,
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Pass => Self::Worked,
            Outcome::Fail => Self::Failed,
            Outcome::Unknown => Self::Undecided,
        }
    }
}

fn main() -> ExitCode {
    let exit = match Cli::try_parse() {
        Ok(cli) => {
            let ui = Ui::new(cli.format);
            execute(cli.command, &ui)
                .unwrap_or_else(|error| errors::report(&ui, error.diagnostics()))
        }
        Err(usage) => errors::report_usage(&Ui::new(Format::asked_for()), &usage),
    };
    ExitCode::from(exit as u8)
}

fn execute(command: Option<Command>, ui: &Ui) -> Result<Exit> {
    match command {
        None => ui.raw(|out| Cli::command().write_help(&mut &mut *out)).map(|()| Exit::Worked),
        Some(command) if ui.format() == Format::Platonik && !command.speaks_platonik() => {
            Err(Diagnostic::error(
                "usage",
                "Platonik has no such command, so it has no `platonik` format",
            )
            .with_hint("use --format text or --format json")
            .into())
        }
        Some(command) => command.execute(ui),
    }
}
