//! `crewlab check`.

use std::path::PathBuf;

use crewlab::{Checked, Crewlab, Diagnostic, Outcome, Result};
use crewlab_habitat::family::HabitatSubject;
use crewlab_source::Severity;
use crewlab_worldfile::ProgramReport;
use serde_json::json;

use crate::inputs::InputArgs;
use crate::page::Page;
use crate::ui::{Format, Ui};
use crate::{Exit, errors};

const EXAMPLES: &str = "\
Examples:
  crewlab check crew.toml
  crewlab check --expand courier.rules
  crewlab check --strict scenarios/*.yaml";

/// Validate files without running them, and warn of likely slips
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Worlds, programs, scenarios, invariants, colonies, protocols, studies or release policies
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Refuse a file that has warnings
    #[arg(long)]
    strict: bool,

    /// List the rules that each line of each program stands for, and what they cost
    #[arg(long)]
    expand: bool,

    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let mut valid = Vec::new();
        let mut problems: Vec<Diagnostic> = Vec::new();
        let mut is_refused = false;
        for file in &self.files {
            match lab.check(file, &self.input.options(lab)) {
                Ok(checked) => {
                    let (warnings, kind) =
                        (checked.warnings.clone(), checked.subject.as_ref().map(|it| it.kind()));
                    is_refused |=
                        warnings.iter().any(|one| self.strict || one.severity == Severity::Error);
                    problems.extend(warnings.iter().cloned());
                    let programs = self.expand.then(|| programs(&checked));
                    valid.push((file, kind, checked.summary, warnings, programs));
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
        let files = valid.iter().map(|(file, kind, summary, warnings, programs)| {
            let file = file.display().to_string();
            json!({ "file": file, "model": kind, "summary": summary, "warnings": warnings, "programs": programs })
        });
        ui.show("crewlab-check-v1", &json!({ "files": files.collect::<Vec<_>>() }), |page| {
            for (file, _, summary, _, programs) in &valid {
                page.headline(
                    Outcome::Pass,
                    "VALID",
                    format_args!("{}: {summary}", file.display()),
                );
                programs.iter().flatten().for_each(|program| expansion(page, program));
            }
            if let Some((file, ..)) = valid.iter().find(|(_, kind, ..)| kind.is_some()) {
                page.next(self.input.words("run", file));
            }
        })?;
        Ok(Exit::Worked)
    }
}

fn programs(checked: &Checked) -> Vec<ProgramReport> {
    let habitat = checked.subject.as_ref().and_then(|subject| subject.downcast::<HabitatSubject>());
    let scripts =
        checked.scripts.iter().map(|(name, script)| ProgramReport::of_script(name, script));
    habitat.map_or_else(|| scripts.collect(), HabitatSubject::programs)
}

fn expansion(page: &mut Page<'_>, program: &ProgramReport) {
    let ProgramReport { name, cells, bytes, lines, .. } = program;
    let testing: u64 = lines.iter().map(|line| line.testing_work_max).sum();
    let each = if *cells == 1 { String::new() } else { format!(" in each of {cells} cells") };
    page.blank();
    page.line(format_args!(
        "{name}: {bytes} work to load{each}, and up to {testing} a tick to choose a rule"
    ));
    let mut numbers = 1..;
    for line in lines {
        let is_expanded = line.rules.len() > 1;
        if is_expanded {
            let (rules, bytes, testing) = (line.rules.len(), line.bytes, line.testing_work_max);
            page.line(format_args!("      {}", line.written));
            page.line(format_args!(
                "      is {rules} rules: {bytes} to load, up to {testing} a tick"
            ));
        }
        for (rule, number) in line.rules.iter().zip(&mut numbers) {
            page.line(format_args!("  {number:2}  {}{rule}", if is_expanded { "| " } else { "" }));
        }
    }
}
