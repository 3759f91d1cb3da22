//! `crewlab inspect`.

mod habitat;
mod rows;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crewlab::{Crewlab, Progress, Result, RunSoFar};
use crewlab_habitat::family::{HabitatSubject, platonik};
use crewlab_protocol::family::Protocol;
use crewlab_source::{nearest, streamed};
use serde::Serialize;
use serde_json::json;

use self::habitat::HabitatArgs;
use self::rows::RowArgs;
use crate::Exit;
use crate::errors::usage;
use crate::inputs::{InputArgs, ScheduleArgs};
use crate::ui::{Format, Ui};

const SCHEMA: &str = "crewlab-inspection-v1";

const EXAMPLES: &str = "\
Examples:
  crewlab inspect r.bin                             everything that happened
  crewlab inspect r.bin --tick 11                   the map
  crewlab inspect r.bin --cell courier              one cell's story
  crewlab inspect r.bin --cell courier --tick 11    why it chose that rule
  crewlab inspect r.bin --work                      work by cell and rule
  crewlab inspect crew.toml --schedule lost.json --who courier
  crewlab inspect bank.py --schedule twice.json --mermaid
  crewlab inspect r.bin --turns --csv > turns.csv";

/// Show what happened in a run
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A receipt, a save, a bundle, or a file to run
    file: PathBuf,

    /// Only the events of this cell, link, role, pawn or node
    #[arg(long, value_name = "NAME", conflicts_with = "HabitatArgs")]
    who: Option<String>,

    /// Protocols: print the run as a Mermaid sequence diagram
    #[arg(long, conflicts_with_all = ["who", "RowArgs", "HabitatArgs"])]
    mermaid: bool,

    #[command(flatten)]
    rows: RowArgs,

    #[command(flatten)]
    habitat: HabitatArgs,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    faults: ScheduleArgs,
}

#[derive(Serialize)]
struct Events<'a, E> {
    run: &'a RunSoFar,
    events: E,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        if ui.format() == Format::Platonik {
            let verified = platonik::verify(&self.file, &self.input.habitat_options(lab)?)?;
            ui.text(|page| page.lines("", verified.maps()))?;
            return Ok(Exit::Worked);
        }
        let case = lab.play_so_far(&self.file, &self.input.options(lab), self.faults.read(lab)?)?;
        if self.habitat.is_asked() {
            let habitat = case.subject.downcast::<HabitatSubject>().ok_or_else(|| {
                let hint = "leave out --tick, --cell, --work and --turns; --who picks one actor";
                usage("only a habitat has a map of cells with rules", hint)
            })?;
            self.habitat.show(ui, &habitat.story(&case.schedule)?, self.rows)?;
        } else if self.mermaid {
            mermaid(ui, &case)?;
        } else {
            self.events(ui, &case)?;
        }
        Ok(Exit::Worked)
    }

    fn events(&self, ui: &Ui, case: &RunSoFar) -> Result<()> {
        let timeline = case.subject.timeline(&case.schedule)?;
        let mut moments = timeline
            .filter(|moment| self.who.as_ref().is_none_or(|who| *who == moment.who))
            .peekable();
        if self.rows.is_asked() {
            return self.rows.write(ui, &["at", "who", "event", "detail"], moments);
        }
        if ui.format() == Format::Json {
            return ui.show(SCHEMA, &Events { run: case, events: streamed(moments) }, |_| ());
        }
        ui.text(|page| {
            if let Progress::Paused { at, .. } = case.progress {
                let at = case.subject.kind().unit.instant(at);
                page.line(format_args!("This save is paused at {at}."));
            }
            page.verdicts(&case.report().verdicts);
            page.blank();
            if let Some(who) = self.who.as_ref().filter(|_| moments.peek().is_none()) {
                page.line(format_args!("  Nothing called `{who}` does anything in this run."));
                let actors = case.subject.timeline(&case.schedule).into_iter().flatten();
                let actors = BTreeSet::from_iter(actors.map(|moment| moment.who));
                if let Some(meant) = nearest(who, actors.iter().map(String::as_str)) {
                    page.line(format_args!("  Did you mean `{meant}`?"));
                }
            }
            while let Some(moment) = moments.next().filter(|_| page.is_open()) {
                page.moment(case.subject.kind(), &moment);
            }
        })
    }
}

fn mermaid(ui: &Ui, case: &RunSoFar) -> Result<()> {
    let protocol = case.subject.downcast::<Protocol>().ok_or_else(|| {
        usage("only a protocol is drawn in Mermaid", "leave out --mermaid, or use `crewlab view`")
    })?;
    let diagram = protocol.mermaid(&case.schedule)?;
    ui.show(SCHEMA, &json!({ "run": case, "mermaid": diagram }), |page| {
        page.lines("", diagram.lines())
    })
}
