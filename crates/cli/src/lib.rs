//! The `crewlab` command line. It parses arguments, calls a library and prints.
//!
//! A program that passes [`main`] a family of its own has every command for that model too.
//! `examples/webhook.rs` is a whole one.

mod budget;
mod commands;
mod errors;
mod flags;
mod inputs;
mod outputs;
mod page;
mod platonik;
mod saves;
mod ui;

use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, FromArgMatches, Parser};
use crewlab::{Crewlab, Error, Outcome, Result};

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

    /// End standard error with the habitat executions and the time that a Platonik command took
    #[arg(long, help_heading = "Output")]
    metrics: bool,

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

/// Carries out the arguments of this process, with the families of `lab`.
pub fn main(lab: &Crewlab) -> ExitCode {
    #[expect(clippy::disallowed_methods, reason = "only --metrics reads this clock")]
    let started = Instant::now();
    survive_file_size_limits();
    let (exit, metrics) = match parse(lab) {
        Ok(cli) => {
            let format = match cli.command {
                // A shell sources the script as it starts, in whatever environment it has.
                Some(Command::Completions(_)) => Format::typed().unwrap_or(Format::Text),
                _ => cli.format,
            };
            let (ui, metrics) = (Ui::new(format), cli.metrics);
            let otherwise = cli.command.as_ref().and_then(Command::platonik_refusal);
            let refuse = |error: Error| errors::report(&ui, error.diagnostics(), otherwise);
            (execute(cli, lab, &ui).unwrap_or_else(refuse), metrics)
        }
        Err(usage) => {
            let metrics = ui::arguments().any(|word| word == "--metrics");
            (errors::report_usage(&Ui::new(Format::asked_for()), &usage), metrics)
        }
    };
    if metrics {
        platonik::print_metrics(started);
    }
    ExitCode::from(exit as u8)
}

/// Every command, with the flags and the starters of the families of `lab`.
fn definition(lab: &Crewlab) -> clap::Command {
    flags::add(Cli::command(), lab.registry())
        .mut_subcommand("new", |new| commands::new::offer(new, lab))
}

fn parse(lab: &Crewlab) -> Result<Cli, clap::Error> {
    Cli::from_arg_matches(&definition(lab).try_get_matches()?)
}

fn execute(cli: Cli, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
    let Some(command) = cli.command else {
        return ui.raw(|out| definition(lab).write_help(&mut &mut *out)).map(|()| Exit::Worked);
    };
    let (lacks, hint) = match (ui.format(), cli.metrics) {
        _ if command.platonik_refusal().is_some() => return command.execute(lab, ui),
        (Format::Platonik, _) => ("`platonik` format", "use --format text or --format json"),
        (_, true) => ("--metrics", "leave out --metrics"),
        _ => return command.execute(lab, ui),
    };
    let message = format!("Platonik has no such command, so it has no {lacks}");
    Err(errors::usage(message, hint))
}

/// A write past `ulimit -f` kills the process by default. With the signal blocked it fails instead,
/// and the command can undo it and say why.
fn survive_file_size_limits() {
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block();
}
