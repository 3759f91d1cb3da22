//! `crewlab evidence authorize`.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use crewlab::{Crewlab, FileKind, Outcome, Result};
use crewlab_evidence::{Authorization, Policy, Release, Time};
use crewlab_gate::Target;
use itertools::Itertools;
use serde::Serialize;

use super::SealedArgs;
use crate::Exit;
use crate::page::Page;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab evidence authorize bundle.json --public-key gate.pem --policy policy.yaml --artifact app.tar
  crewlab evidence authorize bundle.json --public-key gate.pem --policy policy.yaml --commit HEAD \\
      --invalidate-assumption max_faults";

/// As the gate: decide, offline, whether one exact artifact may ship
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("release").required(true))]
pub(crate) struct Args {
    #[command(flatten)]
    sealed: SealedArgs,

    /// The policy, ours or WORLDLINE's
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,

    /// The file to be released
    #[arg(long, value_name = "FILE", group = "release")]
    artifact: Option<PathBuf>,

    /// Or a commit of the git repository here, such as HEAD
    #[arg(long, value_name = "REV", group = "release")]
    commit: Option<String>,

    /// Or the file's SHA-256, or the commit's whole id
    #[arg(long, value_name = "D", group = "release", value_parser = NonEmptyStringValueParser::new())]
    artifact_digest: Option<String>,

    /// Judge ages at this time, such as 2026-10-27T11:17:26Z [default: the present]
    #[arg(long, value_name = "T")]
    now: Option<Time>,

    /// An assumption that does not hold, by its name or its whole text; an unknown one denies
    #[arg(long, value_name = "TEXT")]
    invalidate_assumption: Vec<String>,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    answer: &'a Authorization,
    bundle_file: String,
}

impl Args {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let (bundle, key) = self.sealed.read(lab)?;
        let policy = lab.read(&self.policy, FileKind::Policy, Policy::read)?;
        let digest = match self.artifact.map(Target::File).or(self.commit.map(Target::Commit)) {
            Some(target) => target.identify()?.digest().to_owned(),
            None => self.artifact_digest.unwrap_or_default(),
        };
        let mut release = Release::new(&digest, self.now.unwrap_or_else(Time::now));
        release.invalidated = self.invalidate_assumption;

        let answer = policy.authorize(&bundle, &key, &release);
        let json = Json { answer: &answer, bundle_file: self.sealed.bundle.display().to_string() };
        ui.show("crewlab-evidence-authorize-v1", &json, |page| tell(page, &answer))?;
        Ok(Outcome::of(answer.is_authorized()).into())
    }
}

fn tell(page: &mut Page<'_>, answer: &Authorization) {
    let gist = format!("{} under the policy {}", answer.artifact_digest, answer.policy);
    if !answer.is_authorized() {
        page.headline(Outcome::Fail, "DENIED", gist);
        return page.table(answer.reasons.iter().map(|reason| [reason.clone()]));
    }
    page.headline(Outcome::Pass, "AUTHORIZED", gist);
    for record in answer.satisfied.iter().unique_by(|record| &record.record_id) {
        page.line(format_args!("  {:21}  {} by {}", record.kind, record.claim, record.producer));
        if !record.assumptions.is_empty() {
            page.line(format_args!("    assuming {}", record.assumptions.join("; ")));
        }
    }
    for assumption in &answer.not_assumed {
        page.line(format_args!("  No record that counts assumes `{assumption}`."));
    }
}
