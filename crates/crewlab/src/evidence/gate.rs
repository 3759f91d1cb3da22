//! Working out every check of a policy.

use std::path::{Path, PathBuf};

use crewlab_evidence::{Artifact, Check, Claim, Policy, Task};
use crewlab_explore::Limits;
use crewlab_model::Outcome;
use crewlab_source::{Diagnostic, Diagnostics, display_name, suggest};
use itertools::Itertools;
use serde_json::json;

use super::stage::{Stage, Target};
use super::{demands, genome, junit, model, read_policy, study};
use crate::{Error, Result};

/// A policy, and the directory in which the files that it names are found.
#[derive(Clone, Debug)]
pub struct Gate {
    policy: Policy,
    path: PathBuf,
}

/// What a policy's checks come to for one artifact.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recomputed {
    /// What was checked.
    pub artifact: Artifact,
    /// For each check its own claim, and then one for each of its verdicts.
    pub claims: Vec<Claim>,
    /// What the policy leaves to the reporter that it probably meant to fix.
    pub warnings: Vec<Diagnostic>,
}

impl Gate {
    /// Reads a policy that has checks to run.
    ///
    /// # Errors
    /// Those of [`Policy::read`], or `invalid_policy` if it has none.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let policy = read_policy(path.as_ref())?;
        if policy.checks().is_empty() {
            return Err(Diagnostic::error("invalid_policy", "this policy has no `checks` to run")
                .with_hint(r#"add one, such as checks: [{id: calm, run: "{artifact}"}]"#)
                .in_file(display_name(path.as_ref()))
                .into());
        }
        Ok(Self { policy, path: path.as_ref().to_owned() })
    }

    /// The policy's own file, and those beside it that its checks name.
    pub fn files(&self) -> Vec<PathBuf> {
        let home = self.path.parent().unwrap_or(Path::new(""));
        let named = self.policy.checks().iter().flat_map(|check| {
            let flags = [&check.contract, &check.programs, &check.invariants, &check.schedule];
            let mapping = check.service.iter().map(|service| &service.mapping);
            (flags.into_iter().flatten().chain(mapping))
                .chain(check.reproduces_on.iter().chain(&check.resisted_by))
                .map(String::as_str)
                .chain([check.task().1])
        });
        named.map(|written| home.join(written)).chain([self.path.clone()]).collect()
    }

    /// Runs every check on a private copy of `target`.
    ///
    /// # Errors
    /// When the artifact or a file that the policy names cannot be read or is not valid, or a
    /// command cannot be started. A check that fails is a claim, not an error.
    pub fn recompute(&self, target: &Target, limits: &Limits) -> Result<Recomputed> {
        let stage = Stage::new(target, self.path.parent().unwrap_or(Path::new("")))?;
        let mut claims = Vec::new();
        for check in self.policy.checks() {
            let found = work_out(check, &stage, limits);
            claims.extend(found.map_err(|error| self.blame(check, &stage, &error))?);
        }
        Ok(Recomputed { artifact: stage.artifact, warnings: self.warnings(), claims })
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let checks = self.policy.checks();
        let mentions =
            |check: &Check| json!(check.declaration()).to_string().contains("{artifact}");
        let unrelated = (!checks.iter().any(mentions)).then(|| {
            Diagnostic::warning("artifact_unchecked", "no check looks at the artifact itself")
                .with_hint(r#"name it as "{artifact}" in a check"#)
        });
        let self_judged = checks.iter().filter_map(|check| {
            let (what, hint) = left_to_reporter(check)?;
            let message = format!("in `{}`, the reporter chooses {what}", check.id);
            Some(Diagnostic::warning("self_judged", message).with_hint(hint))
        });
        let warnings = unrelated.into_iter().chain(self_judged);
        warnings.map(|warning| warning.in_file(self.path.display().to_string())).collect()
    }

    /// The same problems, told of the check and the artifact and not of a temporary copy.
    fn blame(&self, check: &Check, stage: &Stage, error: &Error) -> Diagnostics {
        let retold = |problem: &Diagnostic| {
            let message = stage.reworded(&format!("in the check `{}`: {problem}", check.id));
            Diagnostic::error(problem.code, message).in_file(self.path.display().to_string())
        };
        Diagnostics(error.diagnostics().iter().map(retold).collect())
    }
}

/// What the reporter can choose in this check, and how to fix it.
fn left_to_reporter(check: &Check) -> Option<(&'static str, &'static str)> {
    let (task, file) = check.task();
    let is_theirs = demands::is_reporters(check, file);
    // A world or a scenario can declare something weaker under the id of a verdict. A colony cannot,
    // but a world could be handed over in its place.
    let is_fixed = check.contract.is_some()
        || check.invariants.is_some()
        || check.pin.get("model").is_some_and(|model| model == "colony");
    let is_plan_pinned = ["plan", "record"].iter().any(|role| check.pin.contains_key(*role));
    let is_named_by_them =
        check.programs.as_deref() == Some("{artifact}") && !check.pin.contains_key("programs_name");
    match task {
        Task::Run | Task::Explore if is_theirs && !is_fixed => Some((
            "what must hold",
            "give `contract` or `invariants`, or pin `file` or `setting`; for a colony, pin `model`",
        )),
        Task::Study if is_theirs && !is_plan_pinned => Some(("the protocol", "pin its `plan`")),
        _ if is_named_by_them => Some(("the cell, by naming the file", "pin `programs_name`")),
        _ => None,
    }
}

fn work_out(check: &Check, stage: &Stage, limits: &Limits) -> Result<Vec<Claim>> {
    let mut claim = Claim::new(check.claim(), Outcome::Pass);
    claim.note("check", check.declaration());
    let mut parts = Vec::new();
    match check.task().0 {
        Task::Run | Task::Explore => parts = model::judge(check, stage, limits, &mut claim)?,
        Task::Shrink => model::shrink(check, stage, limits, &mut claim)?,
        Task::Challenge => genome::challenge(check, stage, &mut claim)?,
        Task::Study => study::admit(check, stage, &mut claim)?,
        Task::Junit => junit::count(check, stage, &mut claim)?,
        _ => claim.object(Outcome::Unknown, "unknown_result", "this release cannot run the check"),
    }
    hold_to_pins(check, &mut claim)?;
    for objection in &mut claim.objections {
        objection.explanation = stage.reworded(&objection.explanation);
    }
    if !claim.objections.is_empty() {
        claim.explanation = claim.objections.iter().map(|one| &one.explanation).join("; ");
    }
    // A verdict on the wrong inputs, or of a vacuous repair, is worth nothing on its own either.
    if claim.outcome != Outcome::Pass {
        parts.retain(|part| part.outcome != Outcome::Pass);
    }
    for part in &mut parts {
        (part.inputs, part.assumptions) = (claim.inputs.clone(), claim.assumptions.clone());
    }
    Ok([claim].into_iter().chain(parts).collect())
}

fn hold_to_pins(check: &Check, claim: &mut Claim) -> Result<()> {
    for (role, pinned) in &check.pin {
        let Some(found) = claim.inputs.get(role).cloned() else {
            // A check that has failed may have stopped before it read this input.
            if claim.outcome == Outcome::Fail {
                continue;
            }
            return Err(Diagnostic::error(
                "invalid_policy",
                format!("there is no `{role}` to pin"),
            )
            .with_hint(suggest(role, claim.inputs.keys().map(String::as_str)))
            .into());
        };
        let bare = found.strip_prefix("sha256:");
        if found != *pinned && !bare.is_some_and(|bare| bare.eq_ignore_ascii_case(pinned)) {
            let is_yardstick = matches!(&**role, "invariants" | "contract");
            let code = if is_yardstick { "invariant_weakened" } else { "input_mismatch" };
            claim.object(Outcome::Fail, code, format!("`{role}` is {found}, not what is pinned"));
        }
    }
    Ok(())
}
