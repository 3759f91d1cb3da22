//! The commands that look at a save.

use std::path::PathBuf;

use crewlab::{Crewlab, Result};
use crewlab_habitat::family::saves;
use crewlab_habitat::save::{LogEntry, Saves};
use serde_json::json;

use crate::Exit;
use crate::inputs::TrustArgs;
use crate::page::word;
use crate::saves::habitat as show;
use crate::ui::Ui;

/// Show a save as it stands, or as it stood
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab habitat status harbour
  crewlab habitat status harbour --tick 7
  crewlab habitat status harbour --contract strict-ports")]
pub(super) struct Status {
    /// The save's directory
    pub(super) save: PathBuf,

    /// Show this earlier tick
    #[arg(long, value_name = "TICK")]
    tick: Option<u32>,

    /// Grade by a contract file, or by ports, strict-ports, first-answer, construction, ark or bloom
    #[arg(long, value_name = "C", conflicts_with = "tick")]
    contract: Option<String>,
}

impl Status {
    pub(super) fn execute(self, lab: &Crewlab, saves: Saves, ui: &Ui) -> Result<Exit> {
        let saved = match (self.tick, &self.contract) {
            (Some(tick), _) => saves.status_at(&self.save, tick)?,
            (None, Some(contract)) => {
                saves::grade(saves, &self.save, &lab.options().with("contract", Some(contract)))?.0
            }
            (None, None) => saves.status(&self.save)?,
        };
        show::save_status(ui, &self.save, &saved, |page| {
            show::cells(page, &saved);
            match self.tick.map(|tick| tick.to_string()) {
                Some(tick) => {
                    page.next(["habitat", "branch", &word(&self.save), "NEW", "--tick", &tick])
                }
                None => show::next(page, &self.save, &saved),
            }
        })?;
        Ok(show::exit_of_reading(saves, &saved))
    }
}

/// Replay and audit a save from anyone
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab habitat verify harbour")]
pub(super) struct Verify {
    /// The save's directory
    pub(super) save: PathBuf,

    #[command(flatten)]
    trust: TrustArgs,
}

impl Verify {
    pub(super) fn execute(self, mut saves: Saves, ui: &Ui) -> Result<Exit> {
        saves.allow_long_run = self.trust.allow_long_run;
        let saved = saves.verify(&self.save)?;
        show::brief(ui, &self.save, &saved)?;
        Ok(show::exit_of_reading(saves, &saved))
    }
}

/// A contract that has a command of its own, and how Platonik wraps its grade.
pub(super) struct Grading {
    contract: &'static str,
    schema: &'static str,
    key: &'static str,
}

pub(super) const PORTS: Grading =
    Grading { contract: "ports", schema: "platonik-ports-report-v1", key: "ports" };
pub(super) const JOURNEY: Grading =
    Grading { contract: "first-answer", schema: "platonik-first-answer-report-v1", key: "journey" };
pub(super) const ARK: Grading =
    Grading { contract: "ark", schema: "platonik-ark-report-v1", key: "ark" };
pub(super) const BLOOM: Grading =
    Grading { contract: "bloom", schema: "platonik-bloom-report-v1", key: "bloom" };

#[derive(Debug, clap::Args)]
pub(super) struct Grade {
    /// The save's directory
    pub(super) save: PathBuf,
}

impl Grade {
    pub(super) fn execute(
        self,
        lab: &Crewlab,
        grading: &Grading,
        saves: Saves,
        ui: &Ui,
    ) -> Result<Exit> {
        let Grading { contract, schema, key } = *grading;
        let (saved, grade) =
            saves::grade(saves, &self.save, &lab.options().with("contract", Some(contract)))?;
        match saved.platonik_report() {
            Some(report) => ui.json(&json!({ "schema": schema, "habitat": report, key: grade }))?,
            None => show::brief(ui, &self.save, &saved)?,
        }
        Ok(show::exit_of_reading(saves, &saved))
    }
}

/// List the advances of a save
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab habitat log harbour")]
pub(super) struct Log {
    /// The save's directory
    pub(super) save: PathBuf,
}

impl Log {
    pub(super) fn execute(self, saves: Saves, ui: &Ui) -> Result<Exit> {
        let (entries, saved) = saves.log(&self.save)?;
        let body = json!({ "revision": saved.revision, "entries": entries });
        ui.show("crewlab-habitat-log-v1", &body, |page| {
            show::headline(page, &self.save, &saved);
            let heads = ["revision", "request", "tick", "work", "result"].map(str::to_owned);
            page.table([heads].into_iter().chain(entries.iter().map(row)));
            show::next(page, &self.save, &saved);
        })?;
        Ok(Exit::Worked)
    }
}

fn row(entry: &LogEntry) -> [String; 5] {
    let (tick, work, result) = if entry.pending {
        (entry.until, String::new(), "pending".to_owned())
    } else {
        (entry.tick, entry.work.to_string(), entry.result.to_string())
    };
    [entry.revision.to_string(), entry.request_id.clone(), tick.to_string(), work, result]
}
