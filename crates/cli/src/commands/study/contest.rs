//! The commands that make a study a contest.

use std::path::PathBuf;

use crewlab::{Error, Outcome, Result, study};
use crewlab_source::{counted, grouped};
use crewlab_study::{Call, Exchange, Ranking, Table};
use serde_json::json;

use super::with_progress;
use crate::Exit;
use crate::outputs::{Output, protect, write_file};
use crate::page::{Page, word};
use crate::ui::Ui;

/// Freeze a study, and write all that one entrant may see
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab study kit contest ada-kit --arm ada")]
pub(crate) struct Kit {
    /// The study's directory
    study: PathBuf,
    /// A new directory
    destination: PathBuf,
    /// The entrant's arm, if the study has several
    #[arg(long)]
    arm: Option<String>,
}

impl Kit {
    pub(super) fn execute(self, ui: &Ui) -> Result<Exit> {
        let summary =
            with_progress(&self.study, |study| study.kit(self.arm.as_deref(), &self.destination))?;
        let (path, commitment) = (word(&self.destination), summary.hidden.map(|it| it.commitment));
        let body = json!({ "path": path, "plan": summary.plan, "commitment": commitment });
        ui.show("crewlab-kit-v1", &body, |page| {
            page.line(format_args!(
                "Wrote {path}. The study is frozen; announce these, and share nothing else of it:"
            ));
            let digests =
                [("plan", summary.plan)].into_iter().chain(commitment.map(|it| ("commitment", it)));
            page.table(digests.map(|(name, digest)| [name.to_owned(), digest.to_string()]));
            let mut serve = vec!["mcp".to_owned(), "--study".to_owned(), word(&self.study)];
            serve.extend(self.arm.iter().flat_map(|arm| ["--arm".to_owned(), arm.clone()]));
            page.next(serve);
        })?;
        Ok(Exit::Worked)
    }
}

/// Show each call of one entrant, with its answer
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab study transcript contest --arm ada")]
pub(crate) struct Transcript {
    /// The study's directory
    study: PathBuf,
    /// The entrant's arm, if the study has several
    #[arg(long)]
    arm: Option<String>,
}

impl Transcript {
    pub(super) fn execute(self, ui: &Ui) -> Result<Exit> {
        let calls = study::open(&self.study)?.transcript(self.arm.as_deref())?;
        ui.show("crewlab-transcript-v1", &json!({ "calls": calls }), |page| {
            page.line(counted(calls.len() as u64, "call"));
            (1..).zip(&calls).for_each(|(number, exchange)| tell_exchange(page, number, exchange));
        })?;
        Ok(Exit::Worked)
    }
}

fn tell_exchange(page: &mut Page<'_>, number: u32, Exchange { call, answer, .. }: &Exchange) {
    let (asked, submission) = match call {
        Call::Brief { part } => (format!("brief {}", part.as_deref().unwrap_or_default()), None),
        Call::Check { submission } => ("check".to_owned(), Some(submission)),
        Call::Try { submission } => ("try".to_owned(), Some(submission)),
        Call::Submit { submission } => ("submit".to_owned(), Some(submission)),
        Call::Explain { submission, case, cell, tick } => {
            let cell = cell.as_ref().map(|cell| format!(", cell {cell}")).unwrap_or_default();
            let tick = tick.map(|tick| format!(", tick {tick}")).unwrap_or_default();
            (format!("explain {case}{cell}{tick}"), Some(submission))
        }
        other => (json!(other).to_string(), None),
    };
    page.blank();
    page.line(format_args!("{number}. {}", asked.trim_end()));
    for (_, text) in submission.iter().flat_map(|it| it.texts()) {
        page.lines("  > ", text.lines());
    }
    page.lines("    ", answer.lines().filter(|line| !line.is_empty()));
}

/// Admit finished studies, and rank their entrants on the cases that were held back
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  crewlab study rank round-1 round-2 -o ranking.html")]
pub(crate) struct Rank {
    /// The studies' directories. Arms with the same name are one entrant
    #[arg(required = true, value_name = "STUDY")]
    studies: Vec<PathBuf>,
    /// Write the tables as a page
    #[arg(short, long, value_name = "PAGE")]
    out: Option<PathBuf>,
}

impl Rank {
    pub(super) fn execute(self, ui: &Ui) -> Result<Exit> {
        protect(&[], &self.out)?;
        Output::Page.check(&self.out)?;
        let results = |path: &PathBuf| {
            study::open(path)?.results().map_err(|error| Error::from(error).in_file(&word(path)))
        };
        let ranking = Ranking::new(self.studies.iter().map(results).collect::<Result<_>>()?)?;
        if let Some(out) = &self.out {
            write_file(out, ranking.page().to_html().as_bytes())?;
        }
        ui.show("crewlab-ranking-v1", &ranking, |page| {
            let names = Vec::from_iter(ranking.studies.iter().map(|it| &*it.name)).join(", ");
            let cases = counted(ranking.overall.cases as u64, "held-back case");
            page.headline(Outcome::Pass, "RANKED", format_args!("on {cases} of {names}"));
            tell_table(page, &ranking.overall);
            if let Some(out) = &self.out {
                page.blank();
                page.line(format_args!("Wrote {}. Open it in a browser.", word(out)));
            }
        })?;
        Ok(Exit::Worked)
    }
}

fn tell_table(page: &mut Page<'_>, Table { cases, provable, scores, .. }: &Table) {
    let rows = scores.iter().map(|it| {
        let proved =
            if *provable > 0 { format!("{} of {provable}", it.proved) } else { "-".into() };
        let work = if it.entries > 0 { grouped(it.work) } else { "no entry".into() };
        [
            it.rank.to_string(),
            it.entrant.clone(),
            format!("{} of {cases}", it.passed),
            proved,
            work,
            grouped(it.runs),
        ]
    });
    page.headed_table(["rank", "entrant", "passed", "proved", "work", "runs"], rows);
}
