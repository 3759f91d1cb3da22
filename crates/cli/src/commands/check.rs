//! `crewlab check`.

use std::path::PathBuf;

use crewlab::{Diagnostic, Outcome, Result};
use crewlab_source::Severity;
use serde_json::json;

use crate::inputs::InputArgs;
use crate::ui::{Format, Ui};
use crate::{Exit, errors};

/// Validate files without running them, and warn of likely slips
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  crewlab check crew.toml\n  crewlab check --strict scenarios/*.yaml"
)]
pub(crate) struct Args {
    /// Worlds, programs, scenarios or colonies
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Refuse a file that has warnings
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub(crate) fn execute(self, ui: &Ui) -> Result<Exit> {
        let mut valid = Vec::new();
        let mut problems: Vec<Diagnostic> = Vec::new();
        let mut is_refused = false;
        for file in &self.files {
            match crewlab::open(file, &self.input.options()) {
                Ok(subject) => {
                    let warnings = subject.warnings();
                    is_refused |=
                        warnings.iter().any(|one| self.strict || one.severity == Severity::Error);
                    problems.extend(warnings.iter().cloned());
                    valid.push((file, subject.kind(), subject.summary(), warnings));
                }
                Err(error) => {
                    is_refused = true;
                    problems.extend_from_slice(error.diagnostics());
                }
            }
        }
        if is_refused {
            return Ok(errors::report(ui, &problems));
        }
        if ui.format() == Format::Text {
            errors::excerpts(&problems);
        }
        let files = valid.iter().map(|(file, kind, summary, warnings)| {
            json!({ "file": file.display().to_string(), "model": kind, "summary": summary, "warnings": warnings })
        });
        ui.show("crewlab-check-v1", &json!({ "files": files.collect::<Vec<_>>() }), |page| {
            for (file, _, summary, _) in &valid {
                page.headline(
                    Outcome::Pass,
                    "VALID",
                    format_args!("{}: {summary}", file.display()),
                );
            }
            page.next(self.input.words("run", &self.files[0]));
        })?;
        Ok(Exit::Worked)
    }
}
