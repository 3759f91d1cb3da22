//! `crewlab check`.

use std::path::PathBuf;

use crewlab::{Checked, Crewlab, Diagnostic, Kind, Outcome, Result};
use crewlab_habitat::family::HabitatSubject;
use crewlab_source::Severity;
use crewlab_worldfile::ProgramReport;
use serde::Serialize;
use serde_json::json;

use crate::inputs::InputArgs;
use crate::page::Page;
use crate::ui::Ui;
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

#[derive(Serialize)]
struct ValidFile {
    file: String,
    model: Option<Kind>,
    summary: String,
    warnings: Vec<Diagnostic>,
    programs: Option<Vec<ProgramReport>>,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let (mut valid, mut problems) = (Vec::new(), Vec::new());
        for file in &self.files {
            match lab.check(file, &self.input.options(lab)) {
                Ok(checked) => {
                    problems.extend_from_slice(&checked.warnings);
                    valid.push(ValidFile {
                        file: file.display().to_string(),
                        model: checked.subject.as_ref().map(|subject| subject.kind()),
                        programs: self.expand.then(|| programs(&checked)),
                        summary: checked.summary,
                        warnings: checked.warnings,
                    });
                }
                Err(error) => problems.extend_from_slice(error.diagnostics()),
            }
        }
        let is_fatal = |problem: &Diagnostic| self.strict || problem.severity == Severity::Error;
        if valid.len() < self.files.len() || problems.iter().any(is_fatal) {
            return Ok(errors::report(ui, &problems, None));
        }
        errors::warn(ui, &problems);
        ui.show("crewlab-check-v1", &json!({ "files": valid }), |page| {
            for ValidFile { file, summary, programs, .. } in &valid {
                page.headline(Outcome::Pass, "VALID", format_args!("{file}: {summary}"));
                programs.iter().flatten().for_each(|program| expansion(page, program));
            }
            if let Some(first) = valid.iter().find(|it| it.model.is_some()) {
                page.next(self.input.words("run", first.file.as_ref(), &[]));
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
