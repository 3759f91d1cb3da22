//! A graded run, made afresh or replayed from a receipt.

use crewlab_model::{Moment, Outcome, Report};
use crewlab_receipt::Receipt;
use crewlab_story::Story;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value};

use crate::{Error, Options, Result, Schedule, Subject, family};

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
    pub(crate) fn new(subject: Subject, schedule: Schedule) -> Result<Self> {
        let run = subject.run(&schedule)?;
        Ok(Self { subject, schedule, run })
    }

    /// A habitat's run, to ask about its map, its cells and its work.
    ///
    /// # Errors
    /// `usage`, for any other model.
    pub fn story(&self) -> Result<Story> {
        self.subject.adapter.story(&self.schedule)
    }

    /// Replays a receipt that is already in memory.
    ///
    /// # Errors
    /// As [`verify`](crate::verify).
    pub fn replay(receipt: &Receipt, options: &Options) -> Result<Self> {
        let family = family::of_receipt(receipt)?;
        options.check_for(family.kind())?;
        if options.programs.is_some() {
            return Err(Error::fixed_by_record("--programs"));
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
