//! What a page holds. Its JSON is what the page's script reads: see `page/src/data.d.ts`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crewlab_explore::Exploration;
use crewlab_model::{Moment, Outcome, Report, Verdict};
use crewlab_search::Findings;
use crewlab_study::Summary;
use serde::Serialize;
use serde_json::Value;

use crate::exploration::Survey;
use crate::film::Parting;
use crate::span::SAMPLES_MAX;
use crate::{FaultMap, Film};

/// A [`Film`] with its verdicts.
#[derive(Debug, Serialize)]
pub struct Run {
    pub(crate) summary: String,
    pub(crate) outcome: Outcome,
    pub(crate) verdicts: Vec<Verdict>,
    highlights: Vec<Moment>,
    receipt: Option<String>,
    pub(crate) parting: Option<Parting>,
    pub(crate) film: Film,
}

impl Run {
    /// `summary` says in one line how it ended and what it cost.
    pub fn new(film: Film, summary: impl Into<String>, report: &Report) -> Self {
        Self {
            summary: summary.into(),
            outcome: report.outcome(),
            verdicts: report.verdicts.clone(),
            highlights: Vec::new(),
            receipt: None,
            parting: None,
            film,
        }
    }

    /// Marks the few moments that tell its story on the scrubber.
    #[must_use]
    pub fn with_highlights(self, highlights: &[Moment]) -> Self {
        Self { highlights: highlights.to_vec(), ..self }
    }

    /// Offers these bytes for download.
    #[must_use]
    pub fn with_receipt(self, bytes: &[u8]) -> Self {
        Self { receipt: Some(BASE64_STANDARD.encode(bytes)), ..self }
    }

    fn beside(self, fault_free: &Self) -> Self {
        Self { parting: self.film.parts_from(&fault_free.film), ..self }
    }
}

/// One page. Equal inputs give equal bytes.
#[derive(Debug, Serialize)]
pub struct Page {
    pub(crate) title: String,
    #[serde(flatten)]
    pub(crate) content: Content,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Content {
    Run { run: Box<Run>, fault_free: Option<Box<Run>> },
    Exploration { survey: Box<Survey>, fault_free: Box<Run>, runs: Vec<Run> },
    Study { summary: Box<Summary> },
    Search { findings: Findings },
}

impl Page {
    /// One run. If it has faults, give the same run without them, and the two play side by side.
    pub fn run(title: impl Into<String>, run: Run, fault_free: Option<Run>) -> Self {
        let run = Box::new(match &fault_free {
            Some(fault_free) => run.beside(fault_free),
            None => run,
        });
        let content = Content::Run { run, fault_free: fault_free.map(Box::new) };
        Self { title: title.into(), content }
    }

    /// What a search for faults found. `replay` gives the run of a counterexample's schedule, and is
    /// asked for as many as the page can hold; the rest are only listed.
    ///
    /// # Errors
    /// Those of `replay`.
    pub fn exploration<E>(
        title: impl Into<String>,
        found: &Exploration<Value>,
        map: Option<FaultMap>,
        fault_free: Run,
        mut replay: impl FnMut(&[Value]) -> Result<Run, E>,
    ) -> Result<Self, E> {
        let room = (SAMPLES_MAX / fault_free.film.samples.max(1)).max(1) as usize;
        let played = found.counterexamples.iter().take(room);
        let runs = played.map(|one| Ok(replay(&one.schedule)?.beside(&fault_free)));
        let content = Content::Exploration {
            runs: runs.collect::<Result<_, E>>()?,
            survey: Box::new(Survey::new(found, map)),
            fault_free: Box::new(fault_free),
        };
        Ok(Self { title: title.into(), content })
    }

    /// Where a study stands: its selection, its transfer trials and its controls.
    pub fn study(summary: Summary) -> Self {
        Self { title: summary.name.clone(), content: Content::Study { summary: Box::new(summary) } }
    }

    /// How a search for cheaper programs went, and what each tolerance costs.
    pub fn search(title: impl Into<String>, findings: Findings) -> Self {
        Self { title: title.into(), content: Content::Search { findings } }
    }

    /// What it shows: `run`, `exploration`, `study` or `search`.
    pub fn kind(&self) -> &'static str {
        match self.content {
            Content::Run { .. } => "run",
            Content::Exploration { .. } => "exploration",
            Content::Study { .. } => "study",
            Content::Search { .. } => "search",
        }
    }
}
