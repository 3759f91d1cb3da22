//! `crewlab habitat`.

mod cases;
mod change;
mod exchange;
mod read;
mod show;

use clap::CommandFactory;
use crewlab::habitat::saves::Saves;
use crewlab::{Diagnostic, Result};

use crate::ui::{Format, Ui};
use crate::{Cli, Exit};

const EXAMPLES: &str = "\
Examples:
  crewlab habitat init harbour example:ports-calm
  crewlab habitat advance harbour --until 10
  crewlab habitat export harbour -o harbour.bundle
  crewlab habitat import harbour.bundle copy
  crewlab habitat branch harbour stormy --tick 4 --schedule storm.json

Every command that changes a save is safe to repeat after a crash or an error.";

/// Keep a habitat in a save: pause it, move it, go on, branch
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Init(change::Init),
    Advance(change::Advance),
    Recover(change::Recover),
    Status(read::Status),
    Verify(read::Verify),
    /// Grade a save so far by the ports contract
    #[command(after_help = "Examples:\n  crewlab habitat ports harbour")]
    Ports(read::Grade),
    /// Grade a save so far as a First Answer
    #[command(after_help = "Examples:\n  crewlab habitat journey outpost")]
    Journey(read::Grade),
    Log(read::Log),
    Branch(change::Branch),
    Export(exchange::Export),
    Import(exchange::Import),
    Receipt(exchange::Receipt),
    Cases(cases::List),
    Case(cases::Print),
    #[command(flatten)]
    Grade(super::grade::Command),
}

impl Args {
    pub(crate) fn execute(self, ui: &Ui) -> Result<Exit> {
        let Some(command) = self.command else { return help(ui) };
        let mut saves = Saves::default();
        saves.platonik = ui.format() == Format::Platonik;
        match command {
            Command::Log(_) | Command::Branch(_) | Command::Receipt(_) if saves.platonik => {
                let message = "Platonik has no such command, so it has no `platonik` format";
                Err(usage(message, "use --format text or --format json"))
            }
            Command::Init(args) => args.execute(saves, ui),
            Command::Advance(args) => args.execute(saves, ui),
            Command::Recover(args) => args.execute(saves, ui),
            Command::Status(args) => args.execute(saves, ui),
            Command::Verify(args) => args.execute(saves, ui),
            Command::Ports(args) => args.execute(&read::PORTS, saves, ui),
            Command::Journey(args) => args.execute(&read::JOURNEY, saves, ui),
            Command::Log(args) => args.execute(saves, ui),
            Command::Branch(args) => args.execute(saves, ui),
            Command::Export(args) => args.execute(saves, ui),
            Command::Import(args) => args.execute(saves, ui),
            Command::Receipt(args) => args.execute(saves, ui),
            Command::Cases(args) => args.execute(ui),
            Command::Case(args) => args.execute(ui),
            Command::Grade(command) => command.execute(ui),
        }
    }
}

fn help(ui: &Ui) -> Result<Exit> {
    let mut cli = Cli::command();
    cli.build();
    let habitat = cli.find_subcommand_mut("habitat").expect("this is that command");
    ui.raw(|out| habitat.write_help(&mut &mut *out))?;
    Ok(Exit::Worked)
}

fn usage(message: &str, hint: &str) -> crewlab::Error {
    Diagnostic::error("usage", message).with_hint(hint).into()
}
