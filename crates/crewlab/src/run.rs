//! A graded run, made afresh or replayed from a receipt.

use std::path::Path;

use crewlab_model::{Moment, Outcome, Report};
use crewlab_receipt::Receipt;
use crewlab_source::{Diagnostic, display_name};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value};

use crate::input::{Input, example_name};
use crate::{Options, Result, Schedule, Subject, family};

/// Replays a receipt, ours or Platonik's, and grades the replay.
///
/// # Errors
/// When it is not a receipt, is damaged, or claims anything that the replay does not give.
pub fn verify(path: impl AsRef<Path>, options: &Options) -> Result<Case> {
    let path = path.as_ref();
    match read(path, options) {
        Ok(Found::Replayed(case)) => Ok(*case),
        Err(error) if error.code() != "invalid_encoding" => Err(error),
        Ok(Found::Input(_)) | Err(_) => {
            Err(crate::Error::from(crewlab_receipt::Error::NotAReceipt)
                .in_file(&display_name(path)))
        }
    }
}

/// The run that a file stands for: a receipt is [verified](verify), and anything else is
/// [opened](crate::open) and run under `schedule`.
///
/// # Errors
/// Those of either, or when a receipt, which has its own schedule, is given another.
pub fn play(path: impl AsRef<Path>, options: &Options, schedule: Schedule) -> Result<Case> {
    match read(path.as_ref(), options)? {
        Found::Replayed(case) if schedule.is_empty() => Ok(*case),
        Found::Replayed(_) => Err(fixed_by_receipt("--schedule")),
        Found::Input(input) => {
            let subject = Subject::of_input(&input, options)?;
            let run = subject.run(&schedule)?;
            Ok(Case { subject, schedule, run })
        }
    }
}

pub(crate) enum Found {
    Replayed(Box<Case>),
    Input(Input),
}

pub(crate) fn read(path: &Path, options: &Options) -> Result<Found> {
    if example_name(path).is_some() {
        return Ok(Found::Input(Input::read(path)?));
    }
    let bytes = crewlab_source::read(path)?;
    let replayed = if Receipt::is_receipt(&bytes) {
        Receipt::from_bytes(&bytes)
            .map_err(Into::into)
            .and_then(|receipt| Case::replay(&receipt, options))
    } else {
        let input = Input::decode(path, &bytes)?;
        drop(bytes);
        match family::all().find_map(|family| family.replay_foreign(&input, options)) {
            Some(replayed) => replayed,
            None => return Ok(Found::Input(input)),
        }
    };
    replayed
        .map(|case| Found::Replayed(Box::new(case)))
        .map_err(|error| error.in_file(&display_name(path)))
}

pub(crate) fn fixed_by_receipt(flag: &str) -> crate::Error {
    Diagnostic::error("usage", format!("{flag} cannot change the run that a receipt records"))
        .with_hint("give it with the file that was run")
        .into()
}

/// A run together with what was run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Case {
    /// The model.
    pub subject: Subject,
    /// The faults.
    pub schedule: Schedule,
    /// What they gave.
    pub run: Run,
}

impl Case {
    /// A habitat's run, to ask about its map, its cells and its work.
    ///
    /// # Errors
    /// `usage`, for any other model.
    pub fn story(&self) -> Result<crate::story::Story> {
        self.subject.adapter.story(&self.schedule)
    }

    /// Replays a receipt that is already in memory.
    ///
    /// # Errors
    /// As [`verify`].
    pub fn replay(receipt: &Receipt, options: &Options) -> Result<Self> {
        let family = family::of_receipt(receipt)?;
        options.check_for(family.kind())?;
        if options.programs.is_some() {
            return Err(fixed_by_receipt("--programs"));
        }
        family.replay(receipt, options)
    }
}

/// One graded run. Its JSON has `model`, `passed`, `verdicts`, `highlights` and then the `facts`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The verdicts and costs.
    pub report: Report,
    /// The claim that anyone can replay.
    pub receipt: Receipt,
    /// How it ended and what it cost, in one line: "128 ticks, work 26,078".
    pub summary: String,
    /// The few moments that tell its story.
    pub highlights: Vec<Moment>,
    /// What this model adds to the JSON, such as a habitat's `work`.
    pub facts: Map<String, Value>,
}

impl Run {
    /// The worst result among the verdicts.
    pub fn outcome(&self) -> Outcome {
        self.report.outcome()
    }
}

impl Serialize for Run {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("model", self.receipt.model())?;
        map.serialize_entry("passed", &(self.outcome() == Outcome::Pass))?;
        map.serialize_entry("verdicts", &self.report.verdicts)?;
        map.serialize_entry("highlights", &self.highlights)?;
        self.facts.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        map.serialize_entry("receipt_digest", &self.receipt.digest())?;
        map.end()
    }
}
