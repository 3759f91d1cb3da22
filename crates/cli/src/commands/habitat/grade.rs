//! The commands that verify a receipt and grade it by one built-in contract.

use std::path::PathBuf;

use crewlab::{Crewlab, Result};
use crewlab_habitat::family::platonik;

use crate::Exit;
use crate::commands::verify;
use crate::inputs::TrustArgs;
use crate::ui::{Format, Ui};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Verify a receipt, and grade it by the ports contract
    #[command(after_help = "Examples:\n  crewlab habitat ports-check r.bin")]
    PortsCheck(Args),
    /// Verify a receipt, and grade it as a First Answer
    #[command(after_help = "Examples:\n  crewlab habitat answer r.bin")]
    Answer(Args),
    /// Verify a receipt, and grade it by the ark contract
    #[command(after_help = "Examples:\n  crewlab habitat ark-check r.bin")]
    ArkCheck(Args),
    /// Verify a receipt, and grade it by the bloom contract
    #[command(after_help = "Examples:\n  crewlab habitat bloom-check r.bin")]
    BloomCheck(Args),
}

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A receipt, ours or Platonik's, or - for standard input
    receipt: PathBuf,

    #[command(flatten)]
    trust: TrustArgs,
}

impl Command {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let (args, contract) = match self {
            Self::PortsCheck(args) => (args, "ports"),
            Self::Answer(args) => (args, "first-answer"),
            Self::ArkCheck(args) => (args, "ark"),
            Self::BloomCheck(args) => (args, "bloom"),
        };
        let options = args.trust.options(lab).with("contract", Some(contract));
        if ui.format() == Format::Platonik {
            ui.json(&platonik::verify(&args.receipt, &options)?.grade()?)?;
            return Ok(Exit::Worked);
        }
        let next = ["inspect", &crate::page::word(&args.receipt), "--contract", contract]
            .map(str::to_owned);
        verify::show(lab, ui, &args.receipt, &options, next.into())
    }
}
