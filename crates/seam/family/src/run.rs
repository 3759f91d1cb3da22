//! A graded run.

use crewlab_model::{Moment, Outcome, Report};
use crewlab_receipt::Receipt;
use itertools::Itertools;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value};

const IDLE_NAMED_MAX: usize = 8;

/// One graded run. Its JSON has `model`, `passed`, `verdicts`, `highlights` and then the `facts`.
#[derive(Clone, Debug)]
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
    /// A run with no highlights and no facts.
    pub fn new(report: Report, receipt: Receipt, summary: String) -> Self {
        Self { report, receipt, summary, highlights: Vec::new(), facts: Map::new() }
    }

    /// Adds keys to its JSON.
    #[must_use]
    pub fn with_facts<'a>(mut self, facts: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        self.facts.extend(facts.into_iter().map(|(key, value)| (key.to_owned(), value)));
        self
    }

    /// Names in its summary the faults at these `places` of the schedule, from 0, as having hit
    /// nothing. Otherwise a pass would read as if they had been survived.
    #[must_use]
    pub fn with_idle_faults(mut self, places: impl IntoIterator<Item = usize>) -> Self {
        let numbers = places.into_iter().map(|place| place + 1).collect_vec();
        let named = numbers.iter().take(IDLE_NAMED_MAX).join(", ");
        self.summary += &match numbers.len() {
            0 => String::new(),
            1 => format!("; fault {named} hits nothing"),
            2..=IDLE_NAMED_MAX => format!("; faults {named} hit nothing"),
            all => format!("; faults {named} and {} more hit nothing", all - IDLE_NAMED_MAX),
        };
        self
    }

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
