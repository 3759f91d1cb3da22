//! Studies whose cases are files or built-in examples.

use std::path::Path;

use crewlab_source::{Diagnostic, Diagnostics, suggest};
pub use crewlab_study::{
    Admission, ArmResult, Brief, CapacityResult, CaseResult, Phase, Practice, PracticeCase,
    Reference, Slot, SlotState, Study, Submission, Summary, VariantResult,
};
use crewlab_trial::Trial;

use crate::input::{Input, example_name};
use crate::{Options, Result};

const BUILT_IN: [&str; 3] = ["ports", "first-answer", "construction"];

/// Opens the study in `directory`.
///
/// # Errors
/// When its protocol or a case is invalid.
pub fn open(directory: impl AsRef<Path>) -> Result<Study> {
    Ok(Study::open(directory, &case)?)
}

/// Reads what an author of one arm may look at.
///
/// # Errors
/// As [`open`], or when there is no such arm.
pub fn brief(directory: impl AsRef<Path>, arm: Option<&str>) -> Result<Brief> {
    Ok(Brief::open(directory, arm, &case)?)
}

/// Writes a small annotated study to start from.
///
/// # Errors
/// When `destination` is not empty, or cannot be written.
pub fn create(destination: impl AsRef<Path>) -> Result<()> {
    Ok(Study::create(
        destination,
        Input::built_in(Path::new("starters/study.toml"))?.source,
        &case,
    )?)
}

/// Copies a study with empty slots. `example:ports`, `example:first-answer` and `example:construction`
/// are the published ones.
///
/// # Errors
/// As [`open`] and [`create`].
pub fn fork(study: impl AsRef<Path>, destination: impl AsRef<Path>) -> Result<()> {
    let Some(name) = example_name(study.as_ref()) else {
        return Ok(open(study)?.fork(destination)?);
    };
    if !BUILT_IN.contains(&name) {
        let unknown = Diagnostic::error(
            "unknown_example",
            format!("there is no built-in study called `{name}`"),
        );
        return Err(unknown.with_hint(suggest(name, BUILT_IN)).into());
    }
    Ok(Study::create(
        destination,
        Input::built_in(Path::new(&format!("studies/{name}.toml")))?.source,
        &case,
    )?)
}

fn case(path: &Path, contract: Option<&str>) -> Result<Trial, Diagnostics> {
    let options = Options { contract: contract.map(str::to_owned), ..Options::default() };
    let subject =
        crate::open(path, &options).map_err(|error| Diagnostics(error.diagnostics().to_vec()))?;
    let not_a_habitat = || {
        Diagnostic::error(
            "invalid_protocol",
            format!("a study compares the programs of cells, and this is a {}", subject.kind()),
        )
        .with_hint("use a world as the case")
        .in_file(path.display().to_string())
    };
    Ok(subject.trial().ok_or_else(not_a_habitat)?.clone())
}
