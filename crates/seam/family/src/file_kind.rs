//! The kinds of file, so that a command that cannot take it names one that can.

use crewlab_source::{Diagnostic, document};
use serde_json::Value;

use crate::{Input, Kind, Registry};

/// A larger file is not parsed a second time merely to word its refusal.
const PARSED_BYTES_MAX: usize = 1 << 20;

/// Texts that only one of the JSON formats holds. One that quotes another comes before it.
const JSON_MARKS: [(&str, FileKind); 8] = [
    ("\"crewlab-study-record\"", FileKind::StudyRecord),
    ("\"crewlab-exploration-v", FileKind::Exploration),
    ("\"crewlab-search-v", FileKind::Checkpoint),
    ("\"platonik-habitat-bundle-v", FileKind::PlatonikBundle),
    ("\"crewlab.report.v", FileKind::Report),
    ("\"payloadType\"", FileKind::Evidence),
    ("\"violated_invariant\"", FileKind::Genome),
    ("\"result_hash\"", FileKind::Receipt),
];

/// What a file or a directory is meant as, valid or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`noun` says what each is")]
pub enum FileKind {
    Model(Kind),
    Programs,
    Schedule,
    Invariants,
    Genome,
    Receipt,
    Save(Kind),
    Bundle(Kind),
    PlatonikBundle,
    Exploration,
    Proof,
    Study,
    StudyRecord,
    Checkpoint,
    Policy,
    Report,
    Evidence,
    Key,
}

impl FileKind {
    /// Whether it is a file to run.
    pub fn is_model(self) -> bool {
        matches!(self, Self::Model(_))
    }

    /// Whether it is a run that was stored, and that a replay can check.
    pub fn is_replayable(self) -> bool {
        matches!(self, Self::Receipt | Self::Save(_) | Self::Bundle(_))
    }

    /// What a text is meant as, going by its extension and its keys.
    pub fn of_text(input: &Input, registry: &Registry) -> Option<Self> {
        let text = input.source.text().trim_start();
        let is_quoted = |key: &str| text.starts_with('{') && text.contains(&format!("\"{key}\""));
        let quotes_a_key = || Self::model_with(is_quoted, registry);
        match input.extension().as_str() {
            _ if text.starts_with("-----BEGIN ") => Some(Self::Key),
            "rules" => Some(Self::Programs),
            "toml" => registry.family_of(input).ok().map(|family| Self::Model(family.kind())),
            "json" | "yaml" | "yml" if text.len() <= PARSED_BYTES_MAX => Self::of_marks(text)
                .or_else(|| Self::of_document(&document::read(&input.source, Ok).ok()?, registry))
                .or_else(quotes_a_key),
            _ => Self::of_marks(text).or_else(quotes_a_key),
        }
    }

    fn of_marks(text: &str) -> Option<Self> {
        if !text.starts_with('{') {
            return None;
        }
        JSON_MARKS.into_iter().find_map(|(mark, kind)| text.contains(mark).then_some(kind))
    }

    fn model_with(has: impl Fn(&str) -> bool, registry: &Registry) -> Option<Self> {
        registry.kinds().find(|kind| kind.telling_key.is_some_and(&has)).map(Self::Model)
    }

    fn of_document(document: &Value, registry: &Registry) -> Option<Self> {
        let has = |key: &str| document.get(key).is_some();
        let first_has = |key: &str| document.get(0).is_some_and(|first| first.get(key).is_some());
        let is_empty_list = document.as_array().is_some_and(Vec::is_empty);
        let clues = [
            (has("checks") || has("required"), Self::Policy),
            (first_has("id") && first_has("kind"), Self::Invariants),
            (has("invariants") && !has("id"), Self::Invariants),
            (is_empty_list || first_has("op") || first_has("kind"), Self::Schedule),
        ];
        let other = clues.into_iter().find_map(|(fits, kind)| fits.then_some(kind));
        Self::model_with(has, registry).or(other)
    }

    /// The refusal of this kind of file where something else is `wanted`.
    pub fn in_place_of(self, wanted: &str, code: &'static str) -> Diagnostic {
        Diagnostic::error(code, format!("this is {}, not {wanted}", self.noun()))
            .with_hint(self.use_of_it())
    }

    /// What a command that takes it asks for.
    pub fn short_noun(self) -> String {
        match self {
            Self::Schedule => "a schedule".to_owned(),
            Self::Report => "a report".to_owned(),
            _ => self.noun(),
        }
    }

    fn noun(self) -> String {
        let noun = match self {
            Self::Model(kind) => return format!("a {kind}"),
            Self::Save(kind) => return format!("a {kind}'s save"),
            Self::Bundle(kind) => return format!("a {kind}'s bundle"),
            Self::Programs => "a file of programs",
            Self::Schedule => "a schedule of faults",
            Self::Invariants => "a file of invariants",
            Self::Genome => "a genome",
            Self::Receipt => "a receipt",
            Self::PlatonikBundle => "Platonik's bundle of a save",
            Self::Exploration => "a saved exploration",
            Self::Proof => "a proof",
            Self::Study => "a study",
            Self::StudyRecord => "the record of a study",
            Self::Checkpoint => "the checkpoint of a search",
            Self::Policy => "a release policy",
            Self::Report => "a reporter's evidence",
            Self::Evidence => "sealed evidence",
            Self::Key => "a key",
        };
        noun.to_owned()
    }

    fn use_of_it(self) -> String {
        const RUN: &str = "`crewlab run`, `explore` and `view` take it";
        const READ: &str = "`crewlab verify`, `inspect` and `view` read it";
        let hint = match self {
            Self::Model(Kind { save: None, .. }) => {
                return format!("{RUN}; it has no cells, and no state to save");
            }
            Self::Model(kind) => return format!("{RUN}, and `crewlab {kind} init` saves it"),
            Self::Save(kind) => return format!("`crewlab {kind}` goes on with it, and {READ}"),
            Self::Bundle(kind) => {
                return format!("`crewlab {kind} import` makes a save of it, and {READ}");
            }
            Self::Receipt => READ,
            Self::Programs => "give a world, and this file after --programs",
            Self::Schedule => "give the file to run, and this one after --schedule",
            Self::Invariants => "give a scenario, and this file after --invariants",
            Self::Genome => "`crewlab genome challenge` tries it on a scenario",
            Self::PlatonikBundle => "`crewlab habitat import` makes a save of it",
            Self::Exploration | Self::Checkpoint => "`crewlab view` draws it",
            Self::Proof => "`crewlab verify` and `view` read it",
            Self::Study => "`crewlab study`, `search` and `view` take it",
            Self::StudyRecord => "`crewlab study admit` checks the directory that holds it",
            Self::Policy => "`crewlab evidence` takes it after --policy",
            Self::Report => "`crewlab evidence seal` checks and signs it",
            Self::Evidence => "`crewlab evidence verify` and `authorize` read it",
            Self::Key => "`crewlab evidence` takes it after --key or --public-key",
        };
        hint.to_owned()
    }
}
