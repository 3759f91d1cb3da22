//! Reading a file of any kind without running it.

use std::path::Path;

use crewlab_evidence::Policy;
use crewlab_rules::Script;
use crewlab_scenario::Invariants;
use crewlab_source::Diagnostic;
use crewlab_worldfile::ProgramReport;

use crate::form::Form;
use crate::input::Input;
use crate::{Kind, Options, Result, Subject, study};

/// As [`open`](crate::open), and also takes what is no model by itself: a `.rules` file, a study, a
/// release policy, or a file of invariants.
///
/// # Errors
/// When the file cannot be read or is not valid.
pub fn check(path: impl AsRef<Path>, options: &Options) -> Result<Checked> {
    let path = path.as_ref();
    let takes = |form: Form| {
        form.is_model()
            || [Form::Programs, Form::Study, Form::Policy, Form::Invariants].contains(&form)
    };
    read(path, &Options { only_reads: true, ..options.clone() })
        .map(Checked)
        .map_err(|error| error.mistaking(path, "a file to check", takes))
}

fn read(path: &Path, options: &Options) -> Result<Found> {
    if study::directory_of(path).is_some() {
        let name = study::open(path)?.status()?.name;
        return Ok(Found::Companion(format!("the study `{name}`")));
    }
    let input = Input::read(path)?;
    if input.extension() != "rules" {
        return match Subject::of_input(&input, options) {
            Err(refusal) if refusal.code() != "input_limit" => {
                companion(&input)?.map(Found::Companion).ok_or(refusal)
            }
            opened => opened.map(Found::Model),
        };
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let scripts = Script::parse_each(&input.source)?.into_iter();
    let named = scripts.map(|(name, script)| (name.unwrap_or_else(|| stem.to_string()), script));
    Ok(Found::Programs(named.collect()))
}

/// The summary of a policy or of a file of invariants, if its keys show it to be one.
fn companion(input: &Input) -> Result<Option<String>> {
    Ok(match Form::of_text(input) {
        Some(Form::Policy) => {
            Some(format!("the release policy `{}`", Policy::read(&input.source)?.name()))
        }
        Some(Form::Invariants) => {
            let declared = Invariants::read(std::slice::from_ref(&input.source))?;
            Some(format!("invariants: {}", Vec::from_iter(declared.ids()).join(", ")))
        }
        _ => None,
    })
}

/// A valid file.
#[derive(Debug)]
pub struct Checked(Found);

#[derive(Debug)]
enum Found {
    Model(Subject),
    Programs(Vec<(String, Script)>),
    /// A study, a policy or a file of invariants, by its summary.
    Companion(String),
}

impl Checked {
    /// Its model; none for programs, studies, policies and invariants.
    pub fn kind(&self) -> Option<Kind> {
        match &self.0 {
            Found::Model(subject) => Some(subject.kind()),
            Found::Programs(_) | Found::Companion(_) => None,
        }
    }

    /// What it holds, in one line.
    pub fn summary(&self) -> String {
        let counted = |count: usize, noun| crewlab_source::counted(count as u64, noun);
        match &self.0 {
            Found::Model(subject) => subject.summary(),
            Found::Companion(summary) => summary.clone(),
            Found::Programs(scripts) => {
                let rules = scripts.iter().map(|(_, script)| script.program().rules().len()).sum();
                format!("{}, {}", counted(scripts.len(), "program"), counted(rules, "rule"))
            }
        }
    }

    /// What is valid in it but probably not meant.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        match &self.0 {
            Found::Model(subject) => subject.warnings(),
            Found::Companion(_) => Vec::new(),
            Found::Programs(scripts) => {
                scripts.iter().flat_map(|(_, script)| script.warnings(None)).collect()
            }
        }
    }

    /// The rule programs in it, with what their lines expand to and cost.
    pub fn programs(&self) -> Vec<ProgramReport> {
        match &self.0 {
            Found::Model(subject) => subject.adapter.programs(),
            Found::Companion(_) => Vec::new(),
            Found::Programs(scripts) => scripts
                .iter()
                .map(|(name, script)| ProgramReport::of_script(name, script))
                .collect(),
        }
    }
}
