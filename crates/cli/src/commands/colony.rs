//! `crewlab colony`.

use std::path::{Path, PathBuf};

use crewlab::{Crewlab, Error, FileKind, Result};
use crewlab_colony::family::{Answering, ColonySubject, KIND, Outside, Save, Until};
use crewlab_colony::{Offer, Order};
use crewlab_source::display_name;

use super::verify;
use crate::Exit;
use crate::errors::usage;
use crate::inputs::{DeciderArgs, ScheduleArgs, TrustArgs};
use crate::page::word;
use crate::saves::{ExportArgs, GuardArgs, ReceiptArgs, colony as show, redirect};
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab colony init camp example:three-pawns-planned
  crewlab colony advance camp --ticks 10
  crewlab colony withdraw camp --pawn Ada
  crewlab colony offer camp --pawn Ada --stack wreck --quantity 5 --trips 2
  crewlab colony advance camp --decider-command 'python3 pawn.py'
  crewlab colony log camp
  crewlab colony export camp -o camp.bundle";

/// Keep a live colony in a save: advance it, make offers, withdraw
#[derive(Debug, clap::Subcommand)]
#[command(after_help = EXAMPLES)]
pub(crate) enum Command {
    /// Start a save from a colony file
    #[command(after_help = "Examples:\n  crewlab colony init camp camp.toml --schedule rough.json")]
    Init {
        /// The directory to create
        save: PathBuf,
        /// A colony file, or example:NAME
        file: PathBuf,
        #[command(flatten)]
        faults: ScheduleArgs,
    },
    /// Let time pass: by default, until nothing is open and nothing is to come
    #[command(
        after_help = "Examples:\n  crewlab colony advance camp\n  crewlab colony advance camp --until 200"
    )]
    Advance(Box<Advance>),
    /// Ask a pawn to haul
    #[command(
        after_help = "Examples:\n  crewlab colony offer camp --pawn Ada --stack wreck --quantity 10"
    )]
    Offer(OfferArgs),
    /// Have a pawn withdraw its consent, between trips or during one
    #[command(after_help = "Examples:\n  crewlab colony withdraw camp --pawn Ada")]
    Withdraw(PawnArgs),
    /// Take back an offer that a pawn has not answered
    #[command(after_help = "Examples:\n  crewlab colony retract camp --pawn Ada")]
    Retract(PawnArgs),
    /// Show the pawns, the goods and the holds
    #[command(after_help = "Examples:\n  crewlab colony status camp")]
    Status {
        /// The save's directory
        save: PathBuf,
    },
    /// Show all that has happened
    #[command(after_help = "Examples:\n  crewlab colony log camp --all")]
    Log {
        /// The save's directory
        save: PathBuf,
        /// Include holds, dispatches and other bookkeeping
        #[arg(long)]
        all: bool,
    },
    /// Write a receipt for the colony's life so far
    #[command(after_help = "Examples:\n  crewlab colony receipt camp -o camp.bin")]
    Receipt(ReceiptArgs),
    /// Replay a save from anyone, as `crewlab verify` does
    #[command(after_help = "Examples:\n  crewlab colony verify camp")]
    Verify {
        /// The save's directory
        save: PathBuf,
        #[command(flatten)]
        trust: TrustArgs,
    },
    /// Write a save as one small file
    #[command(after_help = "Examples:\n  crewlab colony export camp -o camp.bundle")]
    Export(ExportArgs),
    /// Check an exported save, and make a copy of it
    #[command(after_help = "Examples:\n  crewlab colony import camp.bundle copy")]
    Import {
        /// A bundle, or - for standard input
        bundle: PathBuf,
        /// The directory to create
        save: PathBuf,
        #[command(flatten)]
        trust: TrustArgs,
    },
}

#[derive(Debug, clap::Args)]
pub(crate) struct Advance {
    /// Advance this many ticks
    #[arg(long, value_name = "N", conflicts_with = "until")]
    ticks: Option<u64>,

    /// Advance to this tick; safe to repeat
    #[arg(long, value_name = "TICK")]
    until: Option<u64>,

    /// Go back to scripts and rules after an outside decider
    #[arg(long)]
    built_in: bool,

    #[command(flatten)]
    change: Change,

    #[command(flatten)]
    decider: DeciderArgs,
}

#[derive(Debug, clap::Args)]
pub(crate) struct OfferArgs {
    #[command(flatten)]
    whom: PawnArgs,

    /// Where the goods are
    #[arg(long, value_name = "NAME")]
    stack: String,

    /// Where they go [default: the best cell with room]
    #[arg(long, value_name = "NAME")]
    cell: Option<String>,

    /// Units on each trip
    #[arg(long, value_name = "N")]
    quantity: u32,

    /// How many trips
    #[arg(long, value_name = "N", default_value_t = 1)]
    trips: u32,

    /// Ticks from consent to expiry [default: the planner's]
    #[arg(long, value_name = "TICKS")]
    time_limit: Option<u64>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct PawnArgs {
    /// The pawn's name
    #[arg(long, value_name = "NAME")]
    pawn: String,

    #[command(flatten)]
    change: Change,
}

/// A save to change, and what a script expects of it.
#[derive(Debug, clap::Args)]
struct Change {
    /// The save's directory
    save: PathBuf,

    #[command(flatten)]
    guard: GuardArgs,
}

impl Command {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        match self {
            Self::Init { save, file, faults } => {
                let schedule = faults.read(lab)?;
                let opened = lab.open_as::<ColonySubject>(KIND, &file, &lab.options())?;
                show::save(ui, &save, &Save::init(&save, &opened.colony, &schedule)?)
            }
            Self::Advance(args) => args.execute(lab, ui),
            Self::Offer(args) => args.whom.change.order(lab, ui, Order::Offer(args.offer())),
            Self::Withdraw(args) => args.change.order(lab, ui, Order::Withdraw(args.pawn)),
            Self::Retract(args) => args.change.order(lab, ui, Order::Retract(args.pawn)),
            Self::Status { save } => show::save(ui, &save, &open(lab, &save)?),
            Self::Log { save, all } => {
                let opened =
                    Save::open_with_log(&save).map_err(|it| redirect(lab, KIND, &save, it));
                show::log(ui, &opened?, all)
            }
            Self::Receipt(args) => args.execute(ui, &open(lab, &args.save)?.case()?.run.receipt),
            Self::Verify { save, trust } => verify::show(
                lab,
                ui,
                &save,
                &trust.options(lab),
                vec!["inspect".into(), word(&save)],
            ),
            Self::Export(args) => args.execute(ui, KIND, |save| Ok(open(lab, save)?.export())),
            Self::Import { bundle, save, trust } => {
                show::save(ui, &save, &import(lab, &bundle, &save, trust)?)
            }
        }
    }
}

fn open(lab: &Crewlab, save: &Path) -> Result<Save> {
    Save::open(save).map_err(|error| redirect(lab, KIND, save, error))
}

fn import(lab: &Crewlab, bundle: &Path, save: &Path, trust: TrustArgs) -> Result<Save> {
    let bytes = crewlab_source::read(bundle).map_err(Error::from);
    bytes.and_then(|bytes| Save::import(&bytes, save, trust.allow_long_run)).map_err(|error| {
        let error = error.in_file(&display_name(bundle));
        lab.explain(error, bundle, "a colony's bundle", |kind| kind == FileKind::Bundle(KIND))
    })
}

impl Advance {
    fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let until =
            self.ticks.map(Until::Ticks).or(self.until.map(Until::Tick)).unwrap_or(Until::Settled);
        let outside = Outside::of(&self.decider.given.options(lab))?;
        let answering = match &outside {
            Some(_) if self.built_in => {
                return Err(usage("--built-in and a decider do not go together", "leave one out"));
            }
            Some(outside) => Answering::Outside(outside),
            None if self.built_in => Answering::BuiltIn,
            None => Answering::AsBefore,
        };
        let save = open(lab, &self.change.save)?.advance(
            until,
            answering,
            &self.change.guard.guard(ui)?,
        )?;
        show::save(ui, &self.change.save, &save)
    }
}

impl OfferArgs {
    fn offer(&self) -> Offer {
        let mut offer = Offer::new(&self.whom.pawn, &self.stack, self.quantity);
        (offer.cell, offer.trips, offer.time_limit) =
            (self.cell.clone(), self.trips, self.time_limit);
        offer
    }
}

impl Change {
    fn order(&self, lab: &Crewlab, ui: &Ui, order: Order) -> Result<Exit> {
        show::save(ui, &self.save, &open(lab, &self.save)?.order(order, &self.guard.guard(ui)?)?)
    }
}
