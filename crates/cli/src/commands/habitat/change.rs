//! The commands that make a save or add to one.

use std::path::PathBuf;

use crewlab::habitat::saves::{self, Guard, Saves};
use crewlab::{Options, Result, Schedule};

use super::{show, usage};
use crate::Exit;
use crate::inputs::ScheduleArgs;
use crate::ui::Ui;

/// Start a save at tick 0
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab habitat init harbour crew.toml
  crewlab habitat init harbour experiment.json --contract ports --schedule storm.json")]
pub(super) struct Init {
    /// The directory to create
    save: PathBuf,

    /// A world, a Platonik experiment, example:NAME, or - for JSON on standard input
    file: PathBuf,

    /// A contract file, or ports, strict-ports, first-answer or construction
    #[arg(long, value_name = "C", help_heading = "Input")]
    contract: Option<String>,

    /// A submission whose programs replace the world's
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    programs: Option<PathBuf>,

    #[command(flatten)]
    faults: ScheduleArgs,
}

impl Init {
    pub(super) fn execute(self, saves: Saves, ui: &Ui) -> Result<Exit> {
        let mut options = Options::default();
        (options.contract, options.programs) = (self.contract, self.programs);
        let standing = saves::init(saves, &self.save, &self.file, &options, &self.faults.read()?)?;
        show::brief(ui, &self.save, &standing)?;
        Ok(show::exit_of_run(saves, &standing))
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "For scripts")]
struct GuardArgs {
    /// Refuse unless the save is at this revision
    #[arg(long, value_name = "R")]
    expect_revision: Option<u64>,

    /// Name the request, so that a retry gets the first answer and never runs twice
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    request_id: Option<String>,
}

impl GuardArgs {
    fn guard(&self, saves: Saves) -> Result<Guard> {
        if saves.platonik && (self.expect_revision.is_none() || self.request_id.is_none()) {
            let message = "Platonik requires --expect-revision and --request-id";
            return Err(usage(message, "give both, or leave out --format platonik"));
        }
        let id = self.request_id.as_deref().map(str::parse).transpose()?;
        Ok(Guard::new(id, self.expect_revision))
    }
}

/// Run a save through a tick
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab habitat advance harbour --until 24
  crewlab habitat advance harbour --until 128 --expect-revision 2 --request-id finish")]
pub(super) struct Advance {
    /// The save's directory
    save: PathBuf,

    /// The last tick to run, counted from the start
    #[arg(long, value_name = "TICK")]
    until: u32,

    #[command(flatten)]
    guard: GuardArgs,
}

impl Advance {
    pub(super) fn execute(self, saves: Saves, ui: &Ui) -> Result<Exit> {
        let standing = saves.advance(&self.save, self.until, &self.guard.guard(saves)?)?;
        show::brief(ui, &self.save, &standing)?;
        Ok(show::exit_of_run(saves, &standing))
    }
}

/// Complete an advance that was interrupted
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab habitat recover harbour
  crewlab habitat recover harbour --expect-revision 3 --request-id finish")]
pub(super) struct Recover {
    /// The save's directory
    save: PathBuf,

    #[command(flatten)]
    guard: GuardArgs,
}

impl Recover {
    pub(super) fn execute(self, saves: Saves, ui: &Ui) -> Result<Exit> {
        let standing = saves.recover(&self.save, &self.guard.guard(saves)?)?;
        show::brief(ui, &self.save, &standing)?;
        Ok(show::exit_of_run(saves, &standing))
    }
}

/// Start a new save from an earlier tick, with other faults from there on
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  crewlab habitat branch harbour stormy --tick 4 --schedule storm.json"
)]
pub(super) struct Branch {
    /// The save to branch from, which stays as it is
    save: PathBuf,

    /// The directory to create
    branch: PathBuf,

    /// The last tick that the two share
    #[arg(long, value_name = "TICK")]
    tick: u32,

    /// The faults from that tick on [default: the save's own]
    #[arg(long, value_name = "FILE")]
    schedule: Option<PathBuf>,
}

impl Branch {
    pub(super) fn execute(self, saves: Saves, ui: &Ui) -> Result<Exit> {
        let later = self.schedule.map(Schedule::read).transpose()?;
        let standing = saves::branch(saves, &self.save, self.tick, later.as_ref(), &self.branch)?;
        show::brief(ui, &self.branch, &standing)?;
        Ok(Exit::Worked)
    }
}
