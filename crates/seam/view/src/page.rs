//! What a page holds. Its JSON is what the page's script reads: see `page/src/data.d.ts`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crewlab_explore::Exploration;
use crewlab_model::{Moment, Outcome, Report, Verdict};
use serde::Serialize;
use serde_json::Value;

use crate::{FaultMap, Parting, Replay, SAMPLES_MAX, Script, Survey, script};

/// Each makes a page larger by a run.
const MAPPED_RUNS_MAX: usize = 16;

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
    /// Left out unless it was compared with another run.
    #[serde(skip_serializing_if = "Option::is_none")]
    parting: Option<Option<Parting>>,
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

    /// Says where it parts from the run beside it, if it does.
    #[must_use]
    pub fn with_parting(self, parting: Option<Parting>) -> Self {
        Self { parting: Some(parting), ..self }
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
        map: Option<FaultMap>,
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
        let content = Content::Run { run: Box::new(run), fault_free: fault_free.map(Box::new) };
        Self { title: title.into(), content }
    }

    /// What a search for faults found. `play` gives the run of a schedule. It is asked for as many
    /// counterexamples as the page can hold, and then for faults of the map; the rest are only listed.
    ///
    /// # Errors
    /// Those of `play`.
    pub fn exploration<E>(
        title: impl Into<String>,
        (found, survey): (&Exploration<Value>, Survey),
        mut map: Option<FaultMap>,
        fault_free: RunView,
        mut play: impl FnMut(&[Value]) -> Result<RunView, E>,
    ) -> Result<Self, E> {
        let room = (SAMPLES_MAX / fault_free.replay.samples.max(1)).max(1) as usize;
        let mut played = Vec::from_iter(found.counterexamples.iter().map(|it| it.schedule.clone()));
        played.truncate(room);
        let most = room.min(played.len() + MAPPED_RUNS_MAX);
        map.iter_mut().for_each(|map| map.assign_runs(&mut played, most));
        let content = Content::Exploration {
            runs: played.iter().map(|schedule| play(schedule)).collect::<Result<_, E>>()?,
            survey: Box::new(survey),
            map,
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
        script::html(&self.title, script, None, self)
    }
}
