//! What a page holds. Its JSON is what the page's script reads: see `page/src/data.d.ts`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crewlab_explore::Exploration;
use crewlab_model::{Moment, Outcome, Report, Verdict};
use serde::Serialize;
use serde_json::Value;

use crate::exploration::Survey;
use crate::{FaultMap, Parting, Replay, SAMPLES_MAX, Script, script};

/// A [`Replay`] with its verdicts.
#[derive(Debug, Serialize)]
pub struct RunView {
    summary: String,
    /// The worst of its verdicts.
    pub outcome: Outcome,
    /// Its verdicts.
    pub verdicts: Vec<Verdict>,
    highlights: Vec<Moment>,
    receipt: Option<String>,
    parting: Option<Parting>,
    /// What it showed.
    pub replay: Replay,
}

impl RunView {
    /// `summary` says in one line how it ended and what it cost.
    pub fn new(replay: Replay, summary: impl Into<String>, report: &Report) -> Self {
        Self {
            summary: summary.into(),
            outcome: report.outcome(),
            verdicts: report.verdicts.clone(),
            highlights: Vec::new(),
            receipt: None,
            parting: None,
            replay,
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
        Self { parting: self.replay.parts_from(&fault_free.replay), ..self }
    }
}

/// One page. Equal inputs give equal bytes.
#[derive(Debug, Serialize)]
pub struct Page {
    /// Its heading.
    pub title: String,
    #[serde(flatten)]
    content: Content,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Content {
    Run {
        run: Box<RunView>,
        fault_free: Option<Box<RunView>>,
    },
    Exploration {
        survey: Box<Survey>,
        fault_free: Box<RunView>,
        runs: Vec<RunView>,
    },
    Other {
        #[serde(skip)]
        script: Script,
        data: Value,
    },
}

impl Page {
    /// One run. If it has faults, give the same run without them, and the two play side by side.
    pub fn run(title: impl Into<String>, run: RunView, fault_free: Option<RunView>) -> Self {
        let run = Box::new(match &fault_free {
            Some(fault_free) => run.beside(fault_free),
            None => run,
        });
        let content = Content::Run { run, fault_free: fault_free.map(Box::new) };
        Self { title: title.into(), content }
    }

    /// What a search for faults found. `play` gives the run of a counterexample's schedule, and is
    /// asked for as many as the page can hold; the rest are only listed.
    ///
    /// # Errors
    /// Those of `play`.
    pub fn exploration<E>(
        title: impl Into<String>,
        found: &Exploration<Value>,
        map: Option<FaultMap>,
        fault_free: RunView,
        mut play: impl FnMut(&[Value]) -> Result<RunView, E>,
    ) -> Result<Self, E> {
        let room = (SAMPLES_MAX / fault_free.replay.samples.max(1)).max(1) as usize;
        let played = found.counterexamples.iter().take(room);
        let runs = played.map(|one| Ok(play(&one.schedule)?.beside(&fault_free)));
        let content = Content::Exploration {
            runs: runs.collect::<Result<_, E>>()?,
            survey: Box::new(Survey::new(found, map)),
            fault_free: Box::new(fault_free),
        };
        Ok(Self { title: title.into(), content })
    }

    /// Anything else, as the `data` that its own `script` draws.
    pub fn other(title: impl Into<String>, script: Script, data: &impl Serialize) -> Self {
        let content = Content::Other { script, data: serde_json::json!(data) };
        Self { title: title.into(), content }
    }

    /// What it shows: `run`, `exploration`, or the name of its own script.
    pub fn kind(&self) -> &'static str {
        match self.content {
            Content::Run { .. } => "run",
            Content::Exploration { .. } => "exploration",
            Content::Other { script, .. } => script.name,
        }
    }

    /// The run that it shows, if it is the page of one, and the same run with no faults.
    pub fn runs(&self) -> Option<(&RunView, Option<&RunView>)> {
        let Content::Run { run, fault_free } = &self.content else { return None };
        Some((run, fault_free.as_deref()))
    }

    /// The whole page as one file, which asks the network for nothing.
    pub fn to_html(&self) -> String {
        let script = match &self.content {
            Content::Run { run, .. } | Content::Exploration { fault_free: run, .. } => {
                run.replay.script
            }
            Content::Other { script, .. } => *script,
        };
        script::html(&self.title, script, &serde_json::to_vec(self).expect("a page is plain data"))
    }
}
