//! Telling what a path holds, so that a command that cannot take it names one that can.

use std::path::Path;

use crewlab_receipt::Receipt;
use crewlab_source::document;
use crewlab_source::{Diagnostic, display_name};
use serde_json::Value;

use crate::input::{EXAMPLE_PREFIX, Input};
use crate::{Error, Kind, examples, family, saves, study};

/// A larger file is not parsed a second time merely to word its refusal.
const PARSED_BYTES_MAX: usize = 1 << 20;

/// Texts that only one of the JSON formats holds. One that quotes another comes before it.
const JSON_MARKS: [(&str, Form); 9] = [
    ("\"crewlab-study-record\"", Form::StudyRecord),
    ("\"crewlab-exploration-v", Form::Exploration),
    ("\"crewlab-search-v", Form::Checkpoint),
    ("\"platonik-habitat-bundle-v", Form::PlatonikBundle),
    ("\"crewlab.report.v", Form::Report),
    ("\"payloadType\"", Form::Evidence),
    ("\"violated_invariant\"", Form::Genome),
    ("\"result_hash\"", Form::Receipt),
    ("\"activation_fuel\"", Form::Model(Kind::Habitat)),
];

/// These name the cause already, where other refusals of the wrong file only stumble on it.
const TELLING_CODES: [&str; 9] = [
    "not_a_receipt",
    "not_a_save",
    "not_a_bundle",
    "wrong_save_kind",
    "no_study",
    "invalid_bundle",
    "invalid_key",
    "invalid_policy",
    "invalid_report",
];

/// What a file or a directory is meant as, valid or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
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
    Study,
    StudyRecord,
    Checkpoint,
    Policy,
    Report,
    Evidence,
    Key,
}

impl Error {
    /// If `path` is in a form that the refusing command never `takes`, says so in place of the
    /// problems that came of reading it as what was `wanted`.
    pub(crate) fn mistaking(self, path: &Path, wanted: &str, takes: impl Fn(Form) -> bool) -> Self {
        // What is past a limit is not read again.
        if self.code() == "input_limit" {
            return self;
        }
        if let Some(form) = Form::at(path).filter(|&form| !takes(form)) {
            let code = TELLING_CODES.into_iter().find(|code| *code == self.code());
            let problem = form.in_place_of(wanted, code.unwrap_or("invalid_input"));
            return self.retold(problem.in_file(display_name(path)));
        }
        match path.to_str().filter(|name| !path.exists() && examples::path_of(name).is_ok()) {
            Some(name) if takes(Form::Model(Kind::Habitat)) => {
                self.rehinted(format!("the built-in example is `{EXAMPLE_PREFIX}{name}`"))
            }
            _ => self,
        }
    }
}

impl Form {
    pub(crate) fn is_model(self) -> bool {
        matches!(self, Self::Model(_))
    }

    /// Whether it is a run that was stored, and that a replay can check.
    pub(crate) fn is_replayable(self) -> bool {
        matches!(self, Self::Receipt | Self::Save(_) | Self::Bundle(_))
    }

    fn at(path: &Path) -> Option<Self> {
        if study::directory_of(path).is_some() {
            return Some(Self::Study);
        }
        if path.is_dir() {
            return saves::kind_of_directory(path).map(Self::Save);
        }
        // Standard input cannot be read again.
        let bytes = (path != Path::new("-")).then(|| crewlab_source::read(path).ok())??;
        if Receipt::is_receipt(&bytes) {
            return Some(Self::Receipt);
        }
        match saves::unwrapped(&bytes) {
            Some(bundle) => saves::kind_of_bundle(&bundle.ok()?).map(Self::Bundle),
            None => Self::of_text(&Input::decode(path, &bytes).ok()?),
        }
    }

    pub(crate) fn of_text(input: &Input) -> Option<Self> {
        let text = input.source.text().trim_start();
        match input.extension().as_str() {
            _ if text.starts_with("-----BEGIN ") => Some(Self::Key),
            "rules" => Some(Self::Programs),
            "toml" => family::of_input(input).ok().map(|family| Self::Model(family.kind())),
            "json" | "yaml" | "yml" if text.len() <= PARSED_BYTES_MAX => Self::of_marks(text)
                .or_else(|| Self::of_document(&document::read(&input.source, Ok).ok()?)),
            _ => Self::of_marks(text),
        }
    }

    fn of_marks(text: &str) -> Option<Self> {
        if !text.starts_with('{') {
            return None;
        }
        JSON_MARKS.into_iter().find_map(|(mark, form)| text.contains(mark).then_some(form))
    }

    fn of_document(document: &Value) -> Option<Self> {
        let has = |key: &str| document.get(key).is_some();
        let first_has = |key: &str| document.get(0).is_some_and(|first| first.get(key).is_some());
        let is_empty_list = document.as_array().is_some_and(Vec::is_empty);
        let clues = [
            (has("clock"), Self::Model(Kind::Scenario)),
            (has("checks") || has("required"), Self::Policy),
            (first_has("id") && first_has("kind"), Self::Invariants),
            (has("invariants") && !has("id"), Self::Invariants),
            (is_empty_list || first_has("op") || first_has("kind"), Self::Schedule),
        ];
        clues.into_iter().find_map(|(fits, form)| fits.then_some(form))
    }

    /// The refusal of this form where something else is `wanted`.
    pub(crate) fn in_place_of(self, wanted: &str, code: &'static str) -> Diagnostic {
        Diagnostic::error(code, format!("this is {}, not {wanted}", self.noun()))
            .with_hint(self.use_of_it())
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
            Self::Model(Kind::Scenario) => {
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
