//! `crewlab evidence report`.

use std::path::PathBuf;

use crewlab::{Crewlab, Outcome, Result};
use crewlab_evidence::{Record, Report, Time};
use serde_json::json;

use super::{CheckArgs, list};
use crate::Exit;
use crate::outputs::{Output, write_file};
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab evidence report --policy policy.yaml --artifact crew.toml -o report.json
  crewlab evidence report --policy policy.yaml --commit HEAD --agent nightly -o report.json
  crewlab evidence report --policy policy.yaml --artifact crew.toml --digests -o report.json";

/// As the reporter: run a policy's checks and write down the results
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Where to write the report
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,

    /// The reporter's name
    #[arg(long, value_name = "NAME", default_value = "pipeline")]
    agent: String,

    /// Also print the digest of each input, for a policy to `pin`
    #[arg(long)]
    digests: bool,

    #[command(flatten)]
    checks: CheckArgs,
}

impl Args {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        Output::Report.check([&self.out])?;
        let found = self.checks.recompute(lab, ui, &self.out, None)?;
        let report = Report::new(&self.agent, &found.artifact, &found.claims, Time::now());
        write_file(&self.out, report.to_json().as_bytes())?;

        let (subject, records) = (found.artifact.digest(), report.records());
        let outcome = Outcome::worst(records.iter().map(Record::outcome));
        let json = json!({"passed": outcome == Outcome::Pass, "subject": subject, "records": records, "warnings": found.warnings});
        ui.show("crewlab-evidence-report-v1", &json, |page| {
            page.headline(outcome, "REPORTED", format_args!("{} {subject}", found.artifact.name()));
            list(page, records);
            if self.digests {
                page.blank();
                let checks = found.claims.iter().filter(|claim| claim.facts.contains_key("check"));
                page.table(checks.flat_map(|claim| {
                    let inputs = claim.inputs.iter();
                    inputs.map(|(role, digest)| [claim.name.clone(), format!("{role}: {digest}")])
                }));
            }
            if outcome == Outcome::Pass {
                let rest = ["--key", "keys/kernel_private.pem", "-o", "bundle.json"];
                page.next(self.checks.words("seal", &self.out, &rest));
            }
        })?;
        Ok(outcome.into())
    }
}
