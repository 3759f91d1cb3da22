//! Telling from its bytes which kind of output a file is.

use std::collections::BTreeMap;

use crewlab::{PROOF_MAGIC, Receipt};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// What a command writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Output {
    Receipt,
    Bundle,
    Junit,
    Page,
    Picture,
    Exploration,
    Schedule,
    Genome,
    Sweep,
    Checkpoint,
    Submission,
    Experiment,
    Report,
    Evidence,
}

impl Output {
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        let head = head(bytes);
        let head = head.trim_start_matches('\u{feff}').trim_start();
        let is = |start: &str, mark: &str| head.starts_with(start) && head.contains(mark);
        let clues = [
            (Receipt::is_receipt(bytes), Self::Receipt),
            (bytes.starts_with(PROOF_MAGIC), Self::Exploration),
            (crewlab_save::is_bundle(bytes), Self::Bundle),
            (is("<!doctype html>", " · crewlab</title>"), Self::Page),
            (is("<svg ", "<rect class=\"paper\""), Self::Picture),
            (is("<", "<testsuites name=\"crewlab\""), Self::Junit),
            (is("run,", ",result,work,") || is("# crewlab-sweep-shard-v", ""), Self::Sweep),
        ];
        first_that_fits(clues).or_else(|| Self::of_json(bytes))
    }

    fn of_json(bytes: &[u8]) -> Option<Self> {
        type Keys = BTreeMap<String, IgnoredAny>;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if let Ok(items) = serde_json::from_slice::<Vec<Keys>>(bytes) {
            // Invariants and logged events have a `kind` too.
            let is_fault = |item: &Keys| {
                item.contains_key("op") || (item.contains_key("kind") && !item.contains_key("id"))
            };
            return items.iter().all(is_fault).then_some(Self::Schedule);
        }
        let fields: BTreeMap<String, &RawValue> = serde_json::from_slice(bytes).ok()?;
        let has = |key: &str| fields.contains_key(key);
        let names = |key: &str, format: &str| {
            fields.get(key).is_some_and(|it| it.get().trim_start_matches('"').starts_with(format))
        };
        let is_program = |value: &&RawValue| {
            serde_json::from_str::<Keys>(value.get()).is_ok_and(|keys| keys.contains_key("rules"))
        };
        let mut roles = fields.iter().filter(|(key, _)| *key != "id").map(|(_, value)| value);
        first_that_fits([
            (names("schema", "crewlab-exploration-v"), Self::Exploration),
            (names("schema", "crewlab-search-v"), Self::Checkpoint),
            (names("schema", "crewlab-save-bundle-v"), Self::Bundle),
            (names("schema", "platonik-habitat-bundle-v"), Self::Bundle),
            (names("format", "crewlab.report.v"), Self::Report),
            (has("payloadType"), Self::Evidence),
            (has("violated_invariant") && has("mechanism"), Self::Genome),
            (has("activation_fuel"), Self::Experiment),
            (has("rules") && fields.len() == 1, Self::Submission),
            (has("id") && fields.len() > 1 && roles.all(is_program), Self::Submission),
        ])
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Receipt => "a receipt",
            Self::Bundle => "the bundle of a save",
            Self::Junit => "a JUnit report",
            Self::Page => "a replay page",
            Self::Picture => "a still picture",
            Self::Exploration => "a saved exploration",
            Self::Schedule => "a schedule of faults",
            Self::Genome => "a genome",
            Self::Sweep => "the table of a sweep",
            Self::Checkpoint => "the checkpoint of a search",
            Self::Submission => "a submission",
            Self::Experiment => "an experiment",
            Self::Report => "a reporter's evidence",
            Self::Evidence => "sealed evidence",
        }
    }
}

fn first_that_fits(clues: impl IntoIterator<Item = (bool, Output)>) -> Option<Output> {
    clues.into_iter().find_map(|(fits, output)| fits.then_some(output))
}

/// Far enough to pass a page's title and a picture's styles.
pub(super) fn head(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..bytes.len().min(64 * 1024)])
}
