//! Studies whose cases are files or built-in examples.

use std::path::Path;

use crewlab_habitat::Habitat;
use crewlab_source::{Diagnostic, Diagnostics, Source, suggest};
use crewlab_study::Error::{NotAdmitted, Unfinished};
use crewlab_study::{Brief, Study};
use serde_json::json;

use crate::files::{built_in, files_in, studies};
use crate::gate::{Claim, Job};
use crate::identify::study_directory;
use crate::{Crewlab, EXAMPLE_PREFIX, Error, FileKind, Outcome, Result, example_name};

/// Opens the study in `directory`, which may also be given as its `study.toml`.
///
/// # Errors
/// When its protocol or a case is invalid.
pub fn open(directory: impl AsRef<Path>) -> Result<Study> {
    within(directory.as_ref(), |directory| Study::open(directory, &case))
}

/// Reads what an author of one arm may look at.
///
/// # Errors
/// As [`open`], or when there is no such arm.
pub fn brief(directory: impl AsRef<Path>, arm: Option<&str>) -> Result<Brief> {
    within(directory.as_ref(), |directory| Brief::open(directory, arm, &case))
}

/// Writes a small annotated study to start from.
///
/// # Errors
/// When `destination` is not empty, or cannot be written.
pub fn create(destination: impl AsRef<Path>) -> Result<()> {
    Ok(Study::create(destination, built_in(Path::new("starters/study.toml"))?.source, &case)?)
}

/// Copies a study with empty slots. `example:NAME` is a published one, such as `example:ports`.
///
/// # Errors
/// As [`open`] and [`create`].
pub fn fork(study: impl AsRef<Path>, destination: impl AsRef<Path>) -> Result<()> {
    match example_name(study.as_ref()) {
        Some(name) => Study::create(destination, published(name)?, &case)?,
        None => open(study)?.fork(destination)?,
    }
    Ok(())
}

/// As [`fork`], but the copy keeps every entry, so that the whole study can be run again.
///
/// # Errors
/// As [`fork`].
pub fn replicate(study: impl AsRef<Path>, destination: impl AsRef<Path>) -> Result<()> {
    match example_name(study.as_ref()) {
        Some(name) => {
            Study::unpack(destination, &published(name)?, files_in(&format!("studies/{name}")))?
        }
        None => open(study)?.replicate(destination)?,
    }
    Ok(())
}

/// The protocol of a published study.
fn published(name: &str) -> Result<Source, Diagnostic> {
    if !studies().contains(&name) {
        let message = format!("there is no built-in study called `{name}`");
        return Err(
            Diagnostic::error("unknown_example", message).with_hint(suggest(name, studies()))
        );
    }
    Ok(built_in(Path::new(&format!("studies/{name}.toml")))?.source)
}

/// The claim that a study follows from its record, and passed. One that failed can be admitted too.
pub(crate) fn admit(Job { check, stage, .. }: &Job, claim: &mut Claim) -> Result<()> {
    let admission = match open(stage.path(check.task().1)?)?.admit() {
        Ok(admission) => admission,
        Err(refusal @ (NotAdmitted { .. } | Unfinished)) => {
            claim.object(Outcome::Fail, "study_not_admitted", refusal.to_string());
            return Ok(());
        }
        Err(other) => return Err(other.into()),
    };
    let (summary, receipts) = (admission.summary, admission.receipts);
    claim.inputs.insert("plan".into(), summary.plan.to_string());
    claim.inputs.insert("record".into(), admission.record.to_string());
    let winners = summary.arms.iter().map(|arm| (arm.name.clone(), json!(arm.selected)));
    claim.note("selected", winners.collect::<serde_json::Map<_, _>>());
    claim.explanation = format!("{} is admitted, from {receipts} receipts", summary.name);
    claim.assumptions.push("cases: those of the study, and no others".to_owned());
    if !summary.passed {
        claim.object(Outcome::Fail, "study_failed", "it is admitted, and did not pass");
    }
    Ok(())
}

fn within<T>(path: &Path, open: impl Fn(&Path) -> Result<T, crewlab_study::Error>) -> Result<T> {
    open(study_directory(path).unwrap_or(path)).map_err(|error| {
        let (error, name) = (Error::from(error), example_name(path).or(path.to_str()));
        match name.filter(|name| studies().contains(name) && !path.exists()) {
            Some(name) => {
                let hint = format!("copy it with `crewlab study fork {EXAMPLE_PREFIX}{name} DIR`");
                error.with_hint(hint)
            }
            None => {
                Crewlab::default().explain(error, path, "a study", |kind| kind == FileKind::Study)
            }
        }
    })
}

fn case(path: &Path, contract: Option<&str>) -> Result<Habitat, Diagnostics> {
    let lab = Crewlab::default();
    lab.habitat(path, &lab.options().with("contract", contract))
        .map_err(|error| Diagnostics(error.diagnostics().to_vec()))
}
