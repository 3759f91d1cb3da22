//! Studies whose cases are files or built-in examples.

use std::path::Path;

use crewlab_habitat::Trial;
use crewlab_source::{Diagnostic, Diagnostics, suggest};
use crewlab_study::Brief;
pub use crewlab_study::{
    Admission, ArmResult, CaseResult, Phase, Practice, Slot, SlotState, Study, Submission, Summary,
};

use crate::form::Form;
use crate::input::{EXAMPLE_PREFIX, Input, example_name};
use crate::{Error, Options, Result, habitat};

pub(crate) const BUILT_IN: [&str; 3] = ["ports", "first-answer", "construction"];

/// Opens the study in `directory`, which may also be given as its `study.toml`.
///
/// # Errors
/// When its protocol or a case is invalid.
pub fn open(directory: impl AsRef<Path>) -> Result<Study> {
    within(directory.as_ref(), |directory| Study::open(directory, &case))
}

/// Reads what an author of one arm may look at.
pub(crate) fn brief(directory: impl AsRef<Path>, arm: Option<&str>) -> Result<Brief> {
    within(directory.as_ref(), |directory| Brief::open(directory, arm, &case))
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

/// The study's directory, if `path` is one or is its protocol.
pub(crate) fn directory_of(path: &Path) -> Option<&Path> {
    const PROTOCOL: &str = "study.toml";
    let directory = if path.ends_with(PROTOCOL) { path.parent()? } else { path };
    let directory = if directory.as_os_str().is_empty() { Path::new(".") } else { directory };
    directory.join(PROTOCOL).is_file().then_some(directory)
}

fn within<T>(path: &Path, open: impl Fn(&Path) -> Result<T, crewlab_study::Error>) -> Result<T> {
    open(directory_of(path).unwrap_or(path)).map_err(|error| {
        let (error, name) = (Error::from(error), example_name(path).or(path.to_str()));
        match name.filter(|name| BUILT_IN.contains(name) && !path.exists()) {
            Some(name) => {
                let hint = format!("copy it with `crewlab study fork {EXAMPLE_PREFIX}{name} DIR`");
                error.rehinted(hint)
            }
            None => error.mistaking(path, "a study", |form| form == Form::Study),
        }
    })
}

fn case(path: &Path, contract: Option<&str>) -> Result<Trial, Diagnostics> {
    let options = Options { contract: contract.map(str::to_owned), ..Options::default() };
    habitat::open(path, &options).map_err(|error| Diagnostics(error.diagnostics().to_vec()))
}
