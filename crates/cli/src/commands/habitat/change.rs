//! The commands that make a save or add to one.

use std::path::PathBuf;

use crewlab::{Crewlab, FileKind, Result};
use crewlab_habitat::family::{KIND, saves};
use crewlab_habitat::save::Saves;

use crate::Exit;
use crate::inputs::{ScheduleArgs, TrustArgs, read_schedule};
use crate::saves::{GuardArgs, habitat as show};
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

    /// A contract file, or ports, strict-ports, first-answer, construction, ark or bloom
    #[arg(long, value_name = "C", help_heading = "Input")]
    contract: Option<String>,

    /// A submission whose programs replace the world's
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    programs: Option<PathBuf>,

    #[command(flatten)]
    faults: ScheduleArgs,
}

impl Init {
    pub(super) fn execute(self, lab: &Crewlab, saves: Saves, ui: &Ui) -> Result<Exit> {
        let options = lab.options().with("contract", self.contract).with("programs", self.programs);
        let (schedule, open) =
            (self.faults.read(lab)?, |file: &_, options: &_| lab.habitat(file, options));
        let saved = saves::init(saves, &self.save, (&self.file, &options), &schedule, open)?;
        show::brief(ui, &self.save, &saved)?;
        Ok(show::exit_of_run(saves, &saved))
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
    pub(super) save: PathBuf,

    /// The last tick to run, counted from the start
    #[arg(long, value_name = "TICK")]
    until: u32,

    #[command(flatten)]
    guard: GuardArgs,
}

impl Advance {
    pub(super) fn execute(self, saves: Saves, ui: &Ui) -> Result<Exit> {
        let saved = saves.advance(&self.save, self.until, &self.guard.guard(ui)?)?;
        show::brief(ui, &self.save, &saved)?;
        Ok(show::exit_of_run(saves, &saved))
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
    pub(super) save: PathBuf,

    #[command(flatten)]
    guard: GuardArgs,
}

impl Recover {
    pub(super) fn execute(self, saves: Saves, ui: &Ui) -> Result<Exit> {
        let saved = saves.recover(&self.save, &self.guard.guard(ui)?)?;
        show::brief(ui, &self.save, &saved)?;
        Ok(show::exit_of_run(saves, &saved))
    }
}

/// Start a new save from an earlier tick, with other faults from there on
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  crewlab habitat branch harbour stormy --tick 4 --schedule storm.json"
)]
pub(super) struct Branch {
    /// The save to branch from, which stays as it is
    pub(super) save: PathBuf,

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
    pub(super) fn execute(self, lab: &Crewlab, saves: Saves, ui: &Ui) -> Result<Exit> {
        let later = self.schedule.map(|path| read_schedule(lab, &path)).transpose()?;
        let saved = saves::branch(saves, &self.save, self.tick, later.as_ref(), &self.branch)?;
        show::brief(ui, &self.branch, &saved)?;
        Ok(Exit::Worked)
    }
}

/// Check an exported save, ours or Platonik's, and make a copy of it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab habitat import harbour.bundle copy
  crewlab habitat import bundle.json copy --contract ports")]
pub(super) struct Import {
    /// A bundle, or - for standard input
    bundle: PathBuf,

    /// The directory to create
    save: PathBuf,

    /// For Platonik's bundle, which has none: a contract file, or ports, first-answer and so on
    #[arg(long, value_name = "C")]
    contract: Option<String>,

    #[command(flatten)]
    trust: TrustArgs,
}

impl Import {
    pub(super) fn execute(self, lab: &Crewlab, mut saves: Saves, ui: &Ui) -> Result<Exit> {
        saves.allow_long_run = self.trust.allow_long_run;
        let options = lab.options().with("contract", self.contract);
        // Platonik's codes stay as they are.
        let takes = |kind| {
            saves.platonik || [FileKind::Bundle(KIND), FileKind::PlatonikBundle].contains(&kind)
        };
        let saved = saves::import(saves, &self.bundle, &self.save, &options)
            .map_err(|error| lab.explain(error, &self.bundle, "a habitat's bundle", takes))?;
        show::brief(ui, &self.save, &saved)?;
        Ok(Exit::Worked)
    }
}
