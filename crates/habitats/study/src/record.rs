//! The record of a finished study. This is its stored form: a change to it is a new version.

use crewlab_model::Digest;
use crewlab_source::Source;
use serde::{Deserialize, Serialize};

use crate::entry::{Entry, Finding, Measured, Stage, compact};
use crate::{Error, Summary};

const MAGIC: &str = "crewlab-study-record";
const VERSION_MAX: u32 = 2;

/// What a finished study publishes, as `record.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    magic: String,
    version: u32,
    pub(crate) summary: Summary,
    pub(crate) ledger: Vec<Entry>,
    /// The end of the [`chain`] over the ledger and then the summary.
    pub(crate) digest: Digest,
}

impl Record {
    pub(crate) fn new(summary: Summary, ledger: Vec<Entry>) -> Self {
        let digest = chain(&ledger).then(&compact(&summary));
        // The least version that holds it, so that the first release can admit all that it could run.
        let is_new =
            |entry: &Entry| matches!(entry.intent.step.stage, Stage::Call | Stage::Witness);
        let version = if summary.hidden.is_some() || ledger.iter().any(is_new) { 2 } else { 1 };
        Self { magic: MAGIC.to_owned(), version, summary, ledger, digest }
    }

    pub(crate) fn parse(source: &Source) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Head {
            #[serde(default)]
            magic: String,
            #[serde(default)]
            version: u32,
            #[serde(default)]
            summary: serde_json::Value,
        }
        let head: Head = source.json()?;
        if head.magic == MAGIC && !(1..=VERSION_MAX).contains(&head.version) {
            return Err(Error::Version(head.version));
        }
        let Self { magic, summary, ledger, digest, .. } = source.json()?;
        let record = Self::new(summary, ledger);
        // A key that `Summary` passes over would be a claim that no digest covers.
        let is_all_read = head.summary == serde_json::json!(record.summary);
        if is_all_read
            && (&magic, head.version, digest) == (&record.magic, record.version, record.digest)
        {
            Ok(record)
        } else {
            Err(Error::CorruptRecord)
        }
    }

    /// JSON with one entry to a line, so that two records can be compared line by line.
    pub(crate) fn to_text(&self) -> String {
        let line = |entry| String::from_utf8_lossy(&compact(entry)).into_owned();
        let ledger = self.ledger.iter().map(line).collect::<Vec<_>>().join(",\n");
        let summary =
            serde_json::to_string_pretty(&self.summary).expect("a summary has a JSON form");
        let Self { magic, version, digest, .. } = self;
        format!(
            "{{\"magic\":\"{magic}\",\"version\":{version},\n\"summary\":{summary},\n\"ledger\":[\n{ledger}\n],\n\"digest\":\"{digest}\"}}\n"
        )
    }

    /// The record with all that depends on the machine taken out.
    pub(crate) fn unmeasured(mut self) -> (Summary, Vec<Entry>) {
        for entry in &mut self.ledger {
            entry.micros = 0;
            if let Finding::Capacity(load) = &mut entry.finding {
                load.measured = Measured::default();
            }
        }
        for load in &mut self.summary.capacity {
            (load.median_micros, load.p95_micros, load.resident_bytes, load.creep_bytes) =
                (0, 0, 0, 0);
        }
        (self.summary, self.ledger)
    }
}

/// A digest of `entries` that leaves out their timings, so that an honest rerun reaches the same freeze.
pub(crate) fn untimed_digest(entries: &[Entry]) -> Digest {
    chain(&entries.iter().map(|entry| Entry { micros: 0, ..entry.clone() }).collect::<Vec<_>>())
}

fn chain(entries: &[Entry]) -> Digest {
    entries.iter().fold(Digest::of(MAGIC.as_bytes()), |digest, entry| digest.then(&compact(entry)))
}
