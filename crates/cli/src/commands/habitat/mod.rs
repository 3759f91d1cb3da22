//! `crewlab habitat`.

mod cases;
mod change;
mod drive;
mod grade;
mod read;

use std::path::PathBuf;

use crewlab::{Crewlab, Result};
use crewlab_habitat::family::KIND;
use crewlab_habitat::save::Saves;

use crate::errors::usage;
use crate::saves::{ExportArgs, ReceiptArgs, redirect};
use crate::ui::{Format, Ui};
use crate::{Exit, definition};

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
    /// Grade a save so far by the ark contract
    #[command(after_help = "Examples:\n  crewlab habitat ark lock")]
    Ark(read::Grade),
    /// Grade a save so far by the bloom contract
    #[command(after_help = "Examples:\n  crewlab habitat bloom nursery")]
    Bloom(read::Grade),
    Log(read::Log),
    Branch(change::Branch),
    /// Write a save as one small file
    #[command(after_help = "\
Examples:
  crewlab habitat export harbour -o harbour.bundle
  crewlab habitat export harbour --format platonik > bundle.json")]
    Export(ExportArgs),
    Import(change::Import),
    /// Write the receipt of a finished save
    #[command(after_help = "Examples:\n  crewlab habitat receipt harbour -o r.bin")]
    Receipt(ReceiptArgs),
    Drive(drive::Args),
    Cases(cases::List),
    Case(cases::Print),
    #[command(flatten)]
    Grade(grade::Command),
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let Some(command) = self.command else { return help(lab, ui) };
        let mut saves = Saves::default();
        saves.platonik = ui.format() == Format::Platonik;
        let save = command.save().cloned();
        command.execute(lab, saves, ui).map_err(|error| match &save {
            Some(save) => redirect(lab, KIND, save, error),
            None => error,
        })
    }
}

impl Command {
    /// The existing save that it opens.
    fn save(&self) -> Option<&PathBuf> {
        match self {
            Self::Advance(change::Advance { save, .. })
            | Self::Recover(change::Recover { save, .. })
            | Self::Branch(change::Branch { save, .. })
            | Self::Status(read::Status { save, .. })
            | Self::Verify(read::Verify { save, .. })
            | Self::Ports(read::Grade { save })
            | Self::Journey(read::Grade { save })
            | Self::Ark(read::Grade { save })
            | Self::Bloom(read::Grade { save })
            | Self::Log(read::Log { save })
            | Self::Export(ExportArgs { save, .. })
            | Self::Receipt(ReceiptArgs { save, .. }) => Some(save),
            Self::Init(_)
            | Self::Drive(_)
            | Self::Import(_)
            | Self::Cases(_)
            | Self::Case(_)
            | Self::Grade(_) => None,
        }
    }

    fn execute(self, lab: &Crewlab, saves: Saves, ui: &Ui) -> Result<Exit> {
        match self {
            Self::Log(_) | Self::Branch(_) | Self::Receipt(_) | Self::Drive(_)
                if saves.platonik =>
            {
                let message = "Platonik has no such command, so it has no `platonik` format";
                Err(usage(message, "use --format text or --format json"))
            }
            Self::Init(args) => args.execute(lab, saves, ui),
            Self::Advance(args) => args.execute(saves, ui),
            Self::Recover(args) => args.execute(saves, ui),
            Self::Status(args) => args.execute(lab, saves, ui),
            Self::Verify(args) => args.execute(saves, ui),
            Self::Ports(args) => args.execute(lab, &read::PORTS, saves, ui),
            Self::Journey(args) => args.execute(lab, &read::JOURNEY, saves, ui),
            Self::Ark(args) => args.execute(lab, &read::ARK, saves, ui),
            Self::Bloom(args) => args.execute(lab, &read::BLOOM, saves, ui),
            Self::Log(args) => args.execute(saves, ui),
            Self::Branch(args) => args.execute(lab, saves, ui),
            Self::Export(args) => {
                let export = if saves.platonik { Saves::export_platonik } else { Saves::export };
                args.execute(ui, KIND, |save| Ok(export(saves, save)?))
            }
            Self::Import(args) => args.execute(lab, saves, ui),
            Self::Receipt(args) => args.execute(ui, &saves.receipt(&args.save)?),
            Self::Drive(args) => args.execute(lab, ui),
            Self::Cases(args) => args.execute(lab, ui),
            Self::Case(args) => args.execute(lab, ui),
            Self::Grade(command) => command.execute(lab, ui),
        }
    }
}

fn help(lab: &Crewlab, ui: &Ui) -> Result<Exit> {
    let mut cli = definition(lab);
    cli.build();
    let habitat = cli.find_subcommand_mut("habitat").expect("this is that command");
    ui.raw(|out| habitat.write_help(&mut &mut *out))?;
    Ok(Exit::Worked)
}
