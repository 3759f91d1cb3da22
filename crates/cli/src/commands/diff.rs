//! `crewlab diff`.

use std::fmt::Display;
use std::path::PathBuf;

use crewlab::{Change, Crewlab, Diff, Kind, Outcome, Result, Schedule, Side};

use crate::Exit;
use crate::inputs::{InputArgs, ScheduleArgs};
use crate::page::Page;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab diff before.bin after.bin
  crewlab diff crew.toml crew.toml --schedule lost.json   what the faults change";

/// Show where two runs part, and what follows from it
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A receipt, a save, or a file to run without faults
    a: PathBuf,

    /// A receipt, a save, or a file to run under --schedule
    b: PathBuf,

    /// How many differing events to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    faults: ScheduleArgs,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let a = lab.play_so_far(&self.a, &self.input.options(lab), Schedule::none())?;
        let b = lab.play_so_far(&self.b, &self.input.options(lab), self.faults.read(lab)?)?;
        let diff = crewlab::diff(&a, &b, self.limit)?;
        ui.show("crewlab-diff-v1", &diff, |page| self.tell(page, a.subject.kind(), &diff))?;
        Ok(Exit::Worked)
    }

    fn tell(&self, page: &mut Page<'_>, kind: Kind, diff: &Diff) {
        let runs = format!("{} (-) and {} (+)", self.a.display(), self.b.display());
        let difference = match diff.parts_at {
            Some(at) => Some(format!("{runs} part at {}", kind.unit.instant(at))),
            None => diff.differs.then(|| format!("{runs} have the same events")),
        };
        match difference {
            Some(gist) => page.headline(Outcome::Unknown, "DIFFERENT", gist),
            None => page.headline(Outcome::Pass, "SAME", "the same events, verdicts and costs"),
        }
        page.table(diff.moments.iter().map(|(side, moment)| {
            let sign = if *side == Side::A { "-" } else { "+" };
            [format!("{sign} {}", kind.unit.instant(moment.at)), moment.sentence()]
        }));
        if let more @ 1.. = diff.moments_left_out {
            page.line(format_args!("  ... and {more} more; raise --limit to see them"));
        }
        page.section("Verdicts", diff.verdicts.iter().map(row));
        page.section("Costs", diff.costs.iter().map(row));
    }
}

fn row<T: Display>(change: &Change<T>) -> [String; 2] {
    let value = |value: &Option<T>| value.as_ref().map_or("none".to_owned(), T::to_string);
    [change.name.clone(), format!("{} -> {}", value(&change.a), value(&change.b))]
}
