//! Reading a file of any kind without running it.

use std::path::Path;

use crewlab_rules::Script;
use crewlab_source::Diagnostic;
use crewlab_worldfile::ProgramReport;

use crate::input::Input;
use crate::{Kind, Options, Result, Subject};

/// As [`open`](crate::open), and also takes a `.rules` file, which is no model by itself.
///
/// # Errors
/// When the file cannot be read or is not valid.
pub fn check(path: impl AsRef<Path>, options: &Options) -> Result<Checked> {
    let path = path.as_ref();
    let input = Input::read(path)?;
    if input.extension() != "rules" {
        return Ok(Checked(Found::Model(Subject::of_input(&input, options)?)));
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let scripts = Script::parse_each(&input.source)?.into_iter();
    let named = scripts.map(|(name, script)| (name.unwrap_or_else(|| stem.to_string()), script));
    Ok(Checked(Found::Programs(named.collect())))
}

/// A valid file.
#[derive(Debug)]
pub struct Checked(Found);

#[derive(Debug)]
enum Found {
    Model(Subject),
    Programs(Vec<(String, Script)>),
}

impl Checked {
    /// Its model; none for programs.
    pub fn kind(&self) -> Option<Kind> {
        match &self.0 {
            Found::Model(subject) => Some(subject.kind()),
            Found::Programs(_) => None,
        }
    }

    /// What it holds, in one line.
    pub fn summary(&self) -> String {
        let counted =
            |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        match &self.0 {
            Found::Model(subject) => subject.summary(),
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
            Found::Programs(scripts) => {
                scripts.iter().flat_map(|(_, script)| script.warnings(None)).collect()
            }
        }
    }

    /// The rule programs in it, with what their lines expand to and cost.
    pub fn programs(&self) -> Vec<ProgramReport> {
        match &self.0 {
            Found::Model(subject) => subject.adapter.programs(),
            Found::Programs(scripts) => scripts
                .iter()
                .map(|(name, script)| ProgramReport::of_script(name, script))
                .collect(),
        }
    }
}
