//! YAML or JSON text as a tree of values, and the way back from a value's path to its place.

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use crate::yaml::holds_more_than;
use crate::yaml::tree;
use crate::{Diagnostic, Diagnostics, Source};

/// The most keys and values in YAML that a program may have written, such as a scenario of 100,000
/// events. This many are read within 1 GiB.
pub const GENERATED_VALUES_MAX: usize = 2_000_000;
/// The most in any other YAML file. People write those by hand.
pub const VALUES_MAX: usize = 1_000_000;

/// Reads a YAML or JSON file into `T`, with YAML 1.1 scalars, up to [`VALUES_MAX`]
/// of them, and a line, a column and a hint for what is wrong. `check` follows, and its
/// refusal is pointed at the path that it names; pass `Ok` for none.
///
/// # Errors
/// `invalid_yaml`, `invalid_json`, `input_limit`, `invalid_value` if the text is not a `T`, or those
/// of `check`.
pub fn read<T: DeserializeOwned, U>(
    source: &Source,
    check: impl FnOnce(T) -> Result<U, Diagnostic>,
) -> Result<U, Diagnostic> {
    let checked = typed(&parse(source, VALUES_MAX)?, "").and_then(check);
    checked.map_err(|problem| locate(source, vec![problem]).remove(0))
}

/// The tree of a YAML or JSON file. YAML may hold `values_max` keys and values.
///
/// # Errors
/// `invalid_yaml`, `invalid_json` or `input_limit`.
pub fn parse(source: &Source, values_max: usize) -> Result<Value, Diagnostic> {
    if is_json(source) {
        source.json()
    } else {
        Ok(tree(source, values_max)?.into_value(source.text()))
    }
}

/// Reads the part of a document that is at `path`.
///
/// # Errors
/// `invalid_value`, with the path of what is not as `T` needs it.
pub fn typed<T: DeserializeOwned>(value: &Value, path: &str) -> Result<T, Diagnostic> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let reworded =
            Source::new("", "").misread("invalid_value", &error.inner().to_string(), 0..0);
        let problem = Diagnostic::error(reworded.code, &reworded.message);
        let path = format!("{path}.{}", error.path()).replace(".[", "[");
        let problem = reworded.hint.iter().fold(problem, Diagnostic::with_hint);
        match path.trim_matches('.') {
            "" => problem,
            path => problem.at_path(path),
        }
    })
}

/// Points each problem at the value that its path names, or the nearest one above it.
pub fn locate(source: &Source, problems: Vec<Diagnostic>) -> Vec<Diagnostic> {
    // Places cost memory and are seldom wanted, so the text is read again to find them.
    if problems.is_empty() {
        return problems;
    }
    match tree(source, GENERATED_VALUES_MAX) {
        Ok(root) => {
            let place = |problem: Diagnostic| {
                let bytes = root.find(problem.path.as_deref().unwrap_or_default(), source.text());
                problem.at(source, bytes)
            };
            problems.into_iter().map(place).collect()
        }
        // It was read once, so it is JSON, which may hold more.
        Err(_) => source.locate_each_json(Diagnostics(problems)).0,
    }
}

fn is_json(source: &Source) -> bool {
    let name = source.name().to_lowercase();
    !name.ends_with(".yaml")
        && !name.ends_with(".yml")
        && source.text().trim_start().starts_with(['{', '['])
}
