//! `crewlab study`.

mod contest;
mod tell;

use std::path::{Path, PathBuf};

use crewlab::{Outcome, Result, study};
use crewlab_study::{Phase, Study, Submission, Summary};
use indicatif::ProgressBar;

use super::new::created;
use crate::Exit;
use crate::page::word;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab study fork example:ports mine
  crewlab study try mine --arm keep requester.rules
  crewlab study submit mine --arm keep requester.rules
  crewlab study run mine --close
  crewlab study admit mine";

/// Compare submitted programs on frozen worlds, and leave a record that anyone can check
#[derive(Debug, clap::Subcommand)]
#[command(after_help = EXAMPLES)]
pub(crate) enum Command {
    /// Copy a study, with empty slots or with its entries
    #[command(
        after_help = "Examples:\n  crewlab study fork example:ports mine\n  crewlab study fork theirs again --rerun"
    )]
    Fork {
        /// A study's directory, or a published one: example:ports, first-answer, construction, ark or bloom
        study: PathBuf,
        /// A new directory
        destination: PathBuf,
        /// Keep every entry, so that the whole study can be run again
        #[arg(long)]
        rerun: bool,
    },
    Kit(contest::Kit),
    /// Run programs on the training cases, out of the arm's budget of runs and with no slot spent
    #[command(
        after_help = "Examples:\n  crewlab study try mine --arm frugal requester.rules courier.rules"
    )]
    Try(Entry),
    /// Spend a slot on programs. The first submission freezes the study
    #[command(
        after_help = "Examples:\n  crewlab study submit mine --arm keep requester.rules --id paced"
    )]
    Submit(Entry),
    /// Show the slots and their training results
    #[command(after_help = "Examples:\n  crewlab study status mine")]
    Status {
        /// The study's directory
        study: PathBuf,
    },
    /// Run every stage that can be run, resuming after an interruption
    #[command(after_help = "Examples:\n  crewlab study run mine\n  crewlab study run mine --close")]
    Run {
        /// The study's directory
        study: PathBuf,
        /// Give up the slots that are still empty, and finish
        #[arg(long)]
        close: bool,
    },
    /// Recompute everything that a finished study claims
    #[command(after_help = "Examples:\n  crewlab study admit theirs")]
    Admit {
        /// The study's directory
        study: PathBuf,
    },
    Transcript(contest::Transcript),
    Rank(contest::Rank),
}

#[derive(Debug, clap::Args)]
pub(crate) struct Entry {
    /// The study's directory
    study: PathBuf,
    /// One JSON submission, or .rules files that are named after their roles or have `program ROLE` lines
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The arm, if the study has several
    #[arg(long)]
    arm: Option<String>,
    /// What to call the submission [default: slot-N]
    #[arg(long)]
    id: Option<String>,
}

impl Command {
    pub(crate) fn execute(self, ui: &Ui) -> Result<Exit> {
        match self {
            Self::Fork { study, destination, rerun } => {
                if rerun {
                    study::replicate(study, &destination)?
                } else {
                    study::fork(study, &destination)?
                }
                created(ui, &destination, &["study", "status"])
            }
            Self::Kit(args) => args.execute(ui),
            Self::Transcript(args) => args.execute(ui),
            Self::Rank(args) => args.execute(ui),
            Self::Try(entry) => entry.practice(ui),
            Self::Submit(entry) => entry.submit(ui),
            Self::Status { study } => {
                show(ui, &study, &study::open(&study)?.status()?).map(|()| Exit::Worked)
            }
            Self::Run { study, close } => {
                let summary =
                    with_progress(&study, |study| if close { study.close() } else { study.run() })?;
                show(ui, &study, &summary)?;
                Ok(if summary.phase == Phase::Finished {
                    Outcome::of(summary.passed).into()
                } else {
                    Exit::Undecided
                })
            }
            Self::Admit { study } => {
                let admission = study::open(&study)?.admit()?;
                ui.show("crewlab-admission-v1", &admission, |page| {
                    tell::admission(page, &admission)
                })?;
                Ok(Exit::Worked)
            }
        }
    }
}

impl Entry {
    fn submission(&self) -> Result<Submission> {
        Ok(self.id.iter().fold(Submission::read(&self.files)?, Submission::called))
    }

    fn practice(self, ui: &Ui) -> Result<Exit> {
        let practice =
            study::open(&self.study)?.practice(self.arm.as_deref(), &self.submission()?)?;
        ui.show("crewlab-practice-v1", &practice, |page| {
            tell::practice(page, &practice);
            let command =
                ["study", "submit", &word(&self.study), "--arm", &practice.arm].map(str::to_owned);
            if practice.passed {
                page.next(command.into_iter().chain(self.files.iter().map(|file| word(file))));
            }
        })?;
        Ok(Outcome::of(practice.passed).into())
    }

    fn submit(self, ui: &Ui) -> Result<Exit> {
        let submission = self.submission()?;
        let slot =
            with_progress(&self.study, |study| study.submit(self.arm.as_deref(), submission))?;
        ui.show("crewlab-slot-v1", &slot, |page| {
            tell::slot(page, &slot);
            page.next(["study", "status", &word(&self.study)]);
        })?;
        Ok(Outcome::of(slot.eligible).into())
    }
}

fn show(ui: &Ui, directory: &Path, summary: &Summary) -> Result<()> {
    ui.show("crewlab-study-v1", summary, |page| tell::summary(page, directory, summary))
}

fn with_progress<T, E>(directory: &Path, work: impl FnOnce(&Study) -> Result<T, E>) -> Result<T>
where
    crewlab::Error: From<E>,
{
    // It draws only on a terminal.
    let spinner = ProgressBar::new_spinner();
    let shown = spinner.clone();
    let done = work(
        &study::open(directory)?.with_progress(move |step| shown.set_message(step.to_owned())),
    );
    spinner.finish_and_clear();
    Ok(done?)
}
