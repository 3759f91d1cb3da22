//! `crewlab colony`.

mod decider;
mod show;

use std::path::PathBuf;

use crewlab::Result;
use crewlab::colony::{Answering, Guard, Offer, Order, RequestId, Save, Until};

pub(crate) use self::decider::DeciderArgs;
use crate::Exit;
use crate::page::word;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab colony init camp example:three-pawns-planned
  crewlab colony advance camp --ticks 10
  crewlab colony withdraw camp --pawn Ada
  crewlab colony offer camp --pawn Ada --stack wreck --quantity 5 --trips 2
  crewlab colony advance camp --decider-command 'python3 pawn.py'
  crewlab colony log camp";

/// Keep a live colony in a save: advance it, make offers, withdraw
#[derive(Debug, clap::Subcommand)]
#[command(after_help = EXAMPLES)]
pub(crate) enum Command {
    /// Start a save from a colony file
    #[command(after_help = "Examples:\n  crewlab colony init camp camp.toml")]
    Init {
        /// The directory to create
        save: PathBuf,
        /// A colony file, or example:NAME
        file: PathBuf,
    },
    /// Let time pass: by default, until nothing is open and nothing is to come
    #[command(
        after_help = "Examples:\n  crewlab colony advance camp\n  crewlab colony advance camp --to 200"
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
    Receipt {
        /// The save's directory
        save: PathBuf,
        /// Where to write it
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
}

#[derive(Debug, clap::Args)]
pub(crate) struct Advance {
    /// Advance this many ticks
    #[arg(long, value_name = "N", conflicts_with = "to")]
    ticks: Option<u64>,

    /// Advance to this tick; safe to repeat
    #[arg(long, value_name = "TICK")]
    to: Option<u64>,

    /// Go back to scripts and rules after an outside decider
    #[arg(long, conflicts_with = "outside")]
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

    /// Name this request, so that repeating it does nothing
    #[arg(long, value_name = "ID")]
    request_id: Option<RequestId>,

    /// Refuse unless the save is at this revision
    #[arg(long, value_name = "N")]
    expect_revision: Option<u64>,
}

impl Command {
    pub(crate) fn execute(self, ui: &Ui) -> Result<Exit> {
        match self {
            Self::Init { save, file } => show::status(ui, &save, &Save::init(&save, &file)?),
            Self::Advance(args) => args.execute(ui),
            Self::Offer(args) => args.whom.change.order(ui, Order::Offer(args.offer())),
            Self::Withdraw(args) => args.change.order(ui, Order::Withdraw(args.pawn)),
            Self::Retract(args) => args.change.order(ui, Order::Retract(args.pawn)),
            Self::Status { save } => show::status(ui, &save, &Save::open(&save)?),
            Self::Log { save, all } => show::log(ui, &Save::open_with_log(&save)?, all),
            Self::Receipt { save, output } => {
                let case = Save::open(&save)?.case()?;
                let inside = std::fs::read_dir(&save).into_iter().flatten().flatten();
                let inside: Vec<PathBuf> = inside.map(|entry| entry.path()).collect();
                crate::inputs::protect_results(&inside, [&output])?;
                crewlab::write_file(&output, &case.run.receipt.to_bytes())?;
                ui.show("crewlab-run-v1", &case.run, |page| {
                    page.line(format_args!("Wrote {}: {}", output.display(), case.run.summary));
                    page.next(["verify", &word(&output)]);
                })?;
                Ok(Exit::Worked)
            }
        }
    }
}

impl Advance {
    fn execute(self, ui: &Ui) -> Result<Exit> {
        let until =
            self.ticks.map(Until::Ticks).or(self.to.map(Until::Tick)).unwrap_or(Until::Settled);
        let outside = self.decider.outside();
        let answering = match &outside {
            Some(outside) => Answering::Outside(outside),
            None if self.built_in => Answering::BuiltIn,
            None => Answering::AsBefore,
        };
        let save =
            Save::open(&self.change.save)?.advance(until, answering, &self.change.guard())?;
        show::status(ui, &self.change.save, &save)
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
    fn guard(&self) -> Guard {
        Guard::new(self.request_id.clone(), self.expect_revision)
    }

    fn order(&self, ui: &Ui, order: Order) -> Result<Exit> {
        show::status(ui, &self.save, &Save::open(&self.save)?.order(order, &self.guard())?)
    }
}
