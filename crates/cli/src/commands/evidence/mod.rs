//! `crewlab evidence`.

mod authorize;
mod keygen;
mod report;
mod seal;
mod serve;
mod verify;

use std::path::{Path, PathBuf};

use crewlab::{Crewlab, FileKind, Outcome, Result};
use crewlab_evidence::{Bundle, Kind, Policy, PublicKey, Record};
use crewlab_gate::{Gate, Recomputed, Target};

use crate::Exit;
use crate::budget::BudgetArgs;
use crate::errors;
use crate::outputs::protect;
use crate::page::{Page, word};
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab evidence keygen --out-dir keys
  crewlab evidence report --policy policy.yaml --artifact crew.toml -o report.json
  crewlab evidence seal report.json --policy policy.yaml --artifact crew.toml \\
      --key keys/kernel_private.pem -o bundle.json
  crewlab evidence authorize bundle.json --policy policy.yaml --artifact crew.toml \\
      --public-key keys/kernel_public.pem";

/// Sign recomputed results, and decide whether an artifact may ship
#[derive(Debug, clap::Subcommand)]
#[command(after_help = EXAMPLES)]
pub(crate) enum Command {
    Keygen(keygen::Args),
    Report(report::Args),
    Seal(seal::Args),
    Verify(verify::Args),
    Authorize(authorize::Args),
    Serve(serve::Args),
}

impl Command {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        match self {
            Self::Keygen(args) => args.execute(ui),
            Self::Report(args) => args.execute(lab, ui),
            Self::Seal(args) => args.execute(lab, ui),
            Self::Verify(args) => args.execute(lab, ui),
            Self::Authorize(args) => args.execute(lab, ui),
            Self::Serve(args) => args.execute(lab, ui),
        }
    }
}

/// What the reporter and the verifier both work out.
#[derive(Debug, clap::Args)]
struct CheckArgs {
    /// The policy, whose `checks` say what to run
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,

    /// The file to be released
    #[arg(long, value_name = "FILE", required_unless_present = "commit")]
    artifact: Option<PathBuf>,

    /// Or a commit of the git repository here, such as HEAD
    #[arg(long, value_name = "REV", conflicts_with = "artifact")]
    commit: Option<String>,

    #[command(flatten)]
    budget: BudgetArgs,
}

impl CheckArgs {
    fn recompute(
        &self,
        lab: &Crewlab,
        ui: &Ui,
        out: &Path,
        key: Option<&Path>,
    ) -> Result<Recomputed> {
        let policy = lab.read(&self.policy, FileKind::Policy, Policy::read)?;
        let gate = Gate::new(policy, &self.policy, lab.registry(), lab.options())?;
        let gate = key.into_iter().fold(gate, Gate::hiding);
        let inputs = gate.files().into_iter().chain(self.artifact.clone());
        protect(&Vec::from_iter(inputs), [&out.to_owned()])?;
        let commit = || Target::Commit(self.commit.clone().unwrap_or_default());
        let target = self.artifact.clone().map_or_else(commit, Target::File);
        let found = self.budget.watch(|limits| gate.recompute(&target, limits))?;
        errors::warn(ui, &found.warnings);
        Ok(found)
    }

    /// The words of the next `command` on `file`, with the same policy and artifact, and `more`.
    fn words(&self, command: &str, file: &Path, more: &[&str]) -> Vec<String> {
        let (flag, target) = match &self.artifact {
            Some(artifact) => ("--artifact", word(artifact)),
            None => ("--commit", self.commit.clone().unwrap_or_default()),
        };
        let words =
            ["evidence", command, &word(file), "--policy", &word(&self.policy), flag, &target];
        words.iter().chain(more).map(|&word| word.to_owned()).collect()
    }
}

/// A bundle, and the key that should have sealed it.
#[derive(Debug, clap::Args)]
struct SealedArgs {
    /// A sealed bundle, ours or WORLDLINE's
    bundle: PathBuf,

    /// The verifier's public key
    #[arg(long, value_name = "PEM")]
    public_key: PathBuf,
}

impl SealedArgs {
    fn read(&self, lab: &Crewlab) -> Result<(Bundle, PublicKey)> {
        let key = lab.read(&self.public_key, FileKind::Key, PublicKey::read)?;
        Ok((lab.read(&self.bundle, FileKind::Evidence, Bundle::read)?, key))
    }
}

/// A line for each check and each fault in the report. A check speaks for its verdicts.
fn list<'a>(page: &mut Page<'_>, records: impl IntoIterator<Item = &'a Record> + Clone) {
    let has_checks = records.clone().into_iter().any(|record| record.result.contains_key("check"));
    let shown = records.into_iter().filter(|record| {
        !has_checks || record.result.contains_key("check") || record.claim.starts_with("integrity:")
    });
    page.table(shown.map(|record| {
        let kind = match record.outcome() {
            Outcome::Pass => record.kind,
            Outcome::Fail => Kind::Failed,
            Outcome::Unknown => Kind::Unknown,
        };
        [kind.to_string(), record.claim.clone(), record.explanation().to_owned()]
    }));
}
