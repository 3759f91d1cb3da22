//! `crewlab evidence seal`.

use std::path::PathBuf;

use crewlab::{Crewlab, FileKind, Outcome, Result};
use crewlab_evidence::{Bundle, Record, Report, Time};
use crewlab_gate::read_private_key;
use serde_json::json;

use super::{CheckArgs, list};
use crate::outputs::{Output, protect, write_file};
use crate::page::word;
use crate::ui::Ui;
use crate::{Exit, errors};

const EXAMPLES: &str = "\
Examples:
  crewlab evidence seal report.json --policy policy.yaml --artifact crew.toml \\
      --key keys/kernel_private.pem -o bundle.json
  printenv KEY | crewlab evidence seal report.json --policy policy.yaml --commit HEAD \\
      --key - -o bundle.json

The bundle is written whatever the checks come to: a failure is evidence too.";

/// As the verifier: run the policy's checks again, compare the report, and sign
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// What `crewlab evidence report` wrote
    report: PathBuf,

    /// The verifier's private key, or - for standard input
    #[arg(long, visible_alias = "signing-key", value_name = "PEM")]
    key: PathBuf,

    /// Where to write the bundle
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,

    #[command(flatten)]
    checks: CheckArgs,
}

impl Args {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        protect(&[self.report.clone(), self.key.clone()], [&self.out])?;
        Output::Evidence.check([&self.out])?;
        let (key, exposed) = read_private_key(&self.key)?;
        errors::warn(ui, exposed.as_slice());
        crewlab_host::refuse_link(&self.report)?;
        let report = lab.read(&self.report, FileKind::Report, Report::read)?;
        let found = self.checks.recompute(lab, ui, &self.out, Some(&self.key))?;
        let now = Time::now();
        let audit = report.audit(&found.artifact, &found.claims, now);
        let bundle = Bundle::seal(&found.artifact, &audit.records, &key, now)?;
        write_file(&self.out, bundle.to_json().as_bytes())?;

        let subject = found.artifact.digest();
        let outcome = Outcome::worst(audit.records.iter().map(Record::outcome));
        let json = json!({
            "passed": outcome == Outcome::Pass,
            "subject": subject,
            "signer_key_id": key.public().id(),
            "records": audit.records,
            "ignored": audit.ignored,
            "warnings": Vec::from_iter(exposed.iter().chain(&found.warnings)),
        });
        ui.show("crewlab-evidence-seal-v1", &json, |page| {
            page.headline(outcome, "SEALED", format_args!("{} {subject}", found.artifact.name()));
            list(page, audit.records.iter().filter(|record| record.is_verifiers()));
            if let Some(first) = audit.ignored.first() {
                let count = audit.ignored.len();
                page.line(format_args!(
                    "  reported claims left out, as no check gives them: {count}, such as {first}"
                ));
            }
            let public_key = self.key.with_file_name("kernel_public.pem");
            if public_key.is_file() {
                let rest = ["--public-key", &word(&public_key)];
                page.next(self.checks.words("authorize", &self.out, &rest));
            }
        })?;
        Ok(outcome.into())
    }
}
