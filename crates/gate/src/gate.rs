//! Working out every check of a policy.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crewlab_evidence::{Artifact, Check, Claim, Policy, Task, Truth};
use crewlab_explore::Limits;
use crewlab_family::{Error, Options, Registry, Result};
use crewlab_model::Outcome;
use crewlab_source::{Diagnostic, Diagnostics, display_name, suggest};
use itertools::Itertools;
use serde_json::json;

use crate::checker::Checker;
use crate::stage::{Stage, Target};
use crate::{command, demands, model, suite};

/// A policy, and the directory in which the files that it names are found.
#[derive(Clone)]
pub struct Gate {
    policy: Policy,
    path: PathBuf,
    secrets: Vec<PathBuf>,
    registry: Registry,
    options: Options,
}

/// What a policy's checks come to for one artifact.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recomputed {
    /// What was checked.
    pub artifact: Artifact,
    /// For each check its own claim, and then one for each of its verdicts.
    pub claims: Vec<Claim>,
    /// What is allowed in the policy, but is probably not meant.
    pub warnings: Vec<Diagnostic>,
}

impl Gate {
    /// A gate for the `policy` at `path`, which knows the models of `registry` and reads files
    /// through the host of `options`.
    ///
    /// # Errors
    /// `invalid_policy`, if it has no checks to run.
    pub fn new(policy: Policy, path: &Path, registry: &Registry, options: Options) -> Result<Self> {
        if policy.checks().is_empty() {
            return Err(Diagnostic::error("invalid_policy", "this policy has no `checks` to run")
                .with_hint(r#"add one, such as checks: [{id: calm, run: "{artifact}"}]"#)
                .in_file(display_name(path))
                .into());
        }
        Ok(Self {
            policy,
            path: path.to_owned(),
            secrets: Vec::new(),
            registry: registry.clone(),
            options,
        })
    }

    /// Keeps the policy's commands from reading the file at `path`; for `-`, that on standard input.
    #[must_use]
    pub fn hiding(mut self, path: &Path) -> Self {
        self.secrets.push(if path == "-" { "/dev/stdin".into() } else { path.to_owned() });
        self
    }

    /// The policy's own file, and those beside it that its checks name.
    pub fn files(&self) -> Vec<PathBuf> {
        let home = self.path.parent().unwrap_or(Path::new(""));
        let named = self.policy.checks().iter().flat_map(|check| {
            let flags = [&check.contract, &check.programs, &check.invariants, &check.schedule];
            let mapping = check.service.iter().map(|service| &service.mapping);
            (flags.into_iter().flatten().chain(mapping))
                .chain(check.truth.as_ref().and_then(Truth::file))
                .chain(check.reproduces_on.iter().chain(&check.resisted_by))
                .map(String::as_str)
                .chain([check.task().1])
        });
        named.map(|written| home.join(written)).chain([self.path.clone()]).collect()
    }

    /// Runs every check on a private copy of `target`.
    ///
    /// # Errors
    /// When the artifact or a file that the policy names cannot be read or is not valid, when the
    /// policy has no truth for what the artifact decides, or when a command cannot be started or
    /// confined. A check that fails is a claim, not an error.
    pub fn recompute(&self, target: &Target, limits: &Limits) -> Result<Recomputed> {
        let warnings = Vec::from_iter(self.warn_if_unchecked()?);
        let home = self.path.parent().unwrap_or(Path::new(""));
        let stage =
            Arc::new(Stage::new(target, home, self.secrets.clone(), self.options.host.clone())?);
        let mut claims = Vec::new();
        for check in self.policy.checks() {
            let found = work_out(&Checker {
                check: check.clone(),
                stage: stage.clone(),
                registry: self.registry.clone(),
                options: self.options.clone(),
                limits: limits.clone().time(check.time_limit()),
            });
            claims.extend(found.map_err(|error| self.in_check(check, &stage, &error))?);
        }
        for claim in claims.iter_mut().filter(|_| !warnings.is_empty()) {
            claim.assumptions.push("artifact: these results are about it".to_owned());
        }
        Ok(Recomputed { artifact: stage.artifact.clone(), warnings, claims })
    }

    /// Tests or a reporter's files may be about an artifact that no check names. Nothing else can be.
    fn warn_if_unchecked(&self) -> Result<Option<Diagnostic>> {
        let checks = self.policy.checks();
        let mentions = |placeholder| {
            checks.iter().any(|check| json!(check.declaration()).to_string().contains(placeholder))
        };
        let message = "no check looks at the artifact itself";
        let told = |problem: Diagnostic| {
            let problem = problem.with_hint(r#"name it as "{artifact}" in a check"#);
            problem.in_file(self.path.display().to_string())
        };
        if mentions("{artifact}") {
            Ok(None)
        } else if mentions("{work}") || checks.iter().any(|check| check.task().0 == Task::Junit) {
            Ok(Some(told(Diagnostic::warning("artifact_unchecked", message))))
        } else {
            Err(told(Diagnostic::error("artifact_unchecked", message)).into())
        }
    }

    /// The same problems, told of the check and the artifact and not of a temporary copy.
    fn in_check(&self, check: &Check, stage: &Stage, error: &Error) -> Diagnostics {
        let retold = |problem: &Diagnostic| {
            let text = stage.reworded(&format!("in the check `{}`: {problem}", check.id));
            let mut lines = text.split("\n  ");
            let retold = Diagnostic::error(problem.code, lines.next().unwrap_or_default());
            retold.with_notes(lines).in_file(self.path.display().to_string())
        };
        Diagnostics(error.diagnostics().iter().map(retold).collect())
    }
}

fn work_out(checker: &Checker) -> Result<Vec<Claim>> {
    let Checker { check, stage, .. } = checker;
    let mut claim = Claim::new(check.claim(), Outcome::Pass);
    claim.note("check", check.declaration());
    let (job, mut parts) = (checker.job(command::confining_options(checker)), Vec::new());
    match check.task().0 {
        Task::Run | Task::Explore => parts = model::judge(checker, &mut claim)?,
        Task::Shrink => model::shrink(checker, &mut claim)?,
        Task::Junit => suite::count(checker, &mut claim)?,
        task => match (checker.registry.worker(task), job.clone()) {
            (Some(worker), job) => {
                checker.in_time(&mut claim, move |claim| worker(&job, claim))?;
            }
            _ => claim.object(
                Outcome::Unknown,
                "unknown_result",
                "this release cannot run the check",
            ),
        },
    }
    demands::require_own_criteria(&job, &mut claim);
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
            // A check that does not hold may have stopped before it read this input.
            if claim.outcome != Outcome::Pass {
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
            let is_criterion = matches!(&**role, "invariants" | "contract");
            let code = if is_criterion { "invariant_weakened" } else { "input_mismatch" };
            claim.object(Outcome::Fail, code, format!("`{role}` is {found}, not what is pinned"));
        }
    }
    Ok(())
}
