//! `crewlab shrink`.

use std::path::PathBuf;

use crewlab::{Crewlab, Outcome, Result, Shrunk, Subject};
use crewlab_source::counted;

use super::explore::kept::schedule_file;
use super::explore::report::STEP_MARGIN;
use super::explore::story::Narrator;
use crate::Exit;
use crate::budget::BudgetArgs;
use crate::inputs::{InputArgs, read_schedule};
use crate::outputs::{Output, write_file};
use crate::page::{Page, word};
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab shrink crew.toml --schedule long.json -o short.json
  crewlab shrink experiment.json --contract ports --schedule long.json --verdict safety";

/// Cut a failing schedule down to the faults that matter
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file, example:NAME, exec:COMMAND, or - for JSON on standard input
    file: PathBuf,

    /// The JSON list of faults that fails
    #[arg(long, value_name = "FILE")]
    schedule: PathBuf,

    /// The verdict that must keep failing [default: the first that the faults break]
    #[arg(long, value_name = "ID")]
    verdict: Option<String>,

    /// Write the shrunk schedule
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        self.input.protect([&self.file, &self.schedule], &self.out)?;
        Output::Schedule.check(&self.out)?;
        let subject = lab.open(&self.file, &self.input.options(lab))?;
        let schedule = read_schedule(lab, &self.schedule)?;
        let shrunk = self
            .budget
            .watch(|limits| subject.shrink(&schedule, self.verdict.as_deref(), limits))?;
        if let Some(out) = &self.out {
            write_file(out, schedule_file(&shrunk.schedule).as_bytes())?;
        }
        ui.show("crewlab-shrink-v1", &shrunk, |page| self.tell(page, &*subject, &shrunk))?;
        Ok(if shrunk.minimal { Exit::Worked } else { Exit::Undecided })
    }

    fn tell(&self, page: &mut Page<'_>, subject: &dyn Subject, shrunk: &Shrunk) {
        let (outcome, remark) = match shrunk.minimal {
            true => (Outcome::Pass, "none can be removed"),
            false => (Outcome::Unknown, "fewer may do"),
        };
        let before = counted(shrunk.faults_before as u64, "fault");
        let after = shrunk.faults.unwrap_or(shrunk.schedule.len());
        let gist = format!("{}: from {before} to {after}; {remark}", self.schedule.display());
        page.headline(outcome, "SHRUNK", gist);
        match &shrunk.story[..] {
            [] => page.lines("   ", &shrunk.schedule),
            story => page.lines(STEP_MARGIN, story),
        }
        page.line(format_args!("   fails {}: {}", shrunk.verdict, shrunk.explanation));
        Narrator::new(subject).tell(page, &shrunk.schedule);
        let schedule = word(self.out.as_ref().unwrap_or(&self.schedule));
        let again = ["--schedule", &schedule, "--verdict", &shrunk.verdict, "-o", "shrunk.json"];
        page.next(match self.out {
            Some(_) => self.input.words("run", &self.file, &["--schedule", &schedule]),
            None => self.input.words("shrink", &self.file, &again),
        });
    }
}
