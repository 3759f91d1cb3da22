//! Reading a file of any kind without running it.

use std::path::Path;
use std::sync::Arc;

use crewlab_evidence::Policy;
use crewlab_rules::Script;
use crewlab_scenario::Invariants;
use crewlab_source::counted;

use crate::identify::study_directory;
use crate::{Crewlab, Diagnostic, FileKind, Input, Options, Result, Subject, study};

/// A valid file.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Checked {
    /// What it holds, in one line.
    pub summary: String,
    /// What is valid in it but probably not meant.
    pub warnings: Vec<Diagnostic>,
    /// Its model; none for programs, studies, policies and invariants.
    pub subject: Option<Arc<dyn Subject>>,
    /// The programs of a `.rules` file, by name.
    pub scripts: Vec<(String, Script)>,
}

impl Crewlab {
    /// As [`open`](Self::open), and also takes what is no model by itself: a `.rules` file, a study, a
    /// release policy, or a file of invariants.
    ///
    /// # Errors
    /// When the file cannot be read or is not valid.
    pub fn check(&self, path: impl AsRef<Path>, options: &Options) -> Result<Checked> {
        let (path, mut options) = (path.as_ref(), options.clone());
        options.only_reads = true;
        let others = [FileKind::Programs, FileKind::Study, FileKind::Policy, FileKind::Invariants];
        let takes = |kind: FileKind| kind.is_model() || others.contains(&kind);
        (self.check_any(path, &options)).map_err(|error| {
            self.explain(self.explain_flags(error, &options), path, "a file to check", takes)
        })
    }

    fn check_any(&self, path: &Path, options: &Options) -> Result<Checked> {
        let described = |summary| Ok(Checked { summary, ..Checked::default() });
        if study_directory(path).is_some() {
            return described(format!("the study `{}`", study::open(path)?.status()?.name));
        }
        let input = options.host.read(path)?;
        if input.extension() == "rules" {
            return programs(&input);
        }
        let subject = match self.0.open(&input, options) {
            Err(refusal) if refusal.code() != "input_limit" => {
                return match FileKind::of_text(&input, &self.0) {
                    Some(FileKind::Policy) => described(format!(
                        "the release policy `{}`",
                        Policy::read(&input.source)?.name()
                    )),
                    Some(FileKind::Invariants) => {
                        let declared = Invariants::read(&[input.source])?;
                        described(format!(
                            "invariants: {}",
                            Vec::from_iter(declared.ids()).join(", ")
                        ))
                    }
                    _ => Err(refusal),
                };
            }
            opened => opened?,
        };
        let (summary, warnings) = (subject.summary(), subject.warnings());
        Ok(Checked { summary, warnings, subject: Some(subject), scripts: Vec::new() })
    }
}

fn programs(input: &Input) -> Result<Checked> {
    let stem = input.path.file_stem().unwrap_or_default().to_string_lossy();
    let scripts = Script::parse_each(&input.source)?.into_iter();
    let scripts =
        Vec::from_iter(scripts.map(|(name, it)| (name.unwrap_or_else(|| stem.to_string()), it)));
    let rules = scripts.iter().map(|(_, script)| script.program().rules().len() as u64).sum();
    Ok(Checked {
        summary: format!(
            "{}, {}",
            counted(scripts.len() as u64, "program"),
            counted(rules, "rule")
        ),
        warnings: scripts.iter().flat_map(|(_, script)| script.warnings(None)).collect(),
        subject: None,
        scripts,
    })
}
