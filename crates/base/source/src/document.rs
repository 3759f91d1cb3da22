//! YAML or JSON text as a tree of values, and the way back from a value's path to its place.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::yaml::tree;
use crate::{Diagnostic, Diagnostics, Source, grouped, json};

/// How large a document may be. As a tree it takes many times the memory of its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The most keys and values.
    pub values: usize,
    /// The longest text.
    pub bytes: usize,
}

impl Limit {
    /// For a file that people write by hand.
    pub const TYPED: Self = Self { values: 1_000_000, bytes: 64 << 20 };
    /// For one that a program may have written, such as a scenario of 100,000 events.
    pub const GENERATED: Self = Self { values: 2_000_000, bytes: 64 << 20 };
    /// Only the limits of any input.
    pub const NONE: Self = Self { values: usize::MAX, bytes: usize::MAX };

    fn refusal(self, source: &Source) -> Diagnostic {
        let (values, size) = (grouped(self.values as u64), self.bytes >> 20);
        let message = format!("this may hold at most {values} keys and values, in {size} MiB");
        Diagnostic::error("input_limit", message).with_hint("shorten it").in_file(source.name())
    }
}

/// Reads a YAML or JSON file into `T`, within [`Limit::TYPED`], with a line, a column and a hint for
/// what is wrong. Values are those of YAML 1.1, but a date and any key are text. `check` follows, and
/// its refusal is pointed at the path that it names; pass `Ok` for none.
///
/// # Errors
/// `invalid_yaml`, `invalid_json`, `input_limit`, `invalid_value` if the text is not a `T`, or those
/// of `check`.
pub fn read<T: DeserializeOwned, U>(
    source: &Source,
    check: impl FnOnce(T) -> Result<U, Diagnostic>,
) -> Result<U, Diagnostic> {
    let checked = typed(&parse(source, Limit::TYPED, None)?, "").and_then(check);
    checked.map_err(|problem| locate(source, vec![problem]).remove(0))
}

/// The tree of a YAML or JSON file, which PyYAML would read to the same values. What it reads
/// otherwise, such as a date or the key `on`, may stand only under a top key that is `ignored`.
///
/// # Errors
/// `invalid_yaml`, `invalid_json` or `input_limit`.
pub fn parse_as_pyyaml(
    source: &Source,
    limit: Limit,
    ignored: Ignored,
) -> Result<Value, Diagnostic> {
    parse(source, limit, Some(ignored))
}

/// Says whether nothing depends on what is under a top key.
pub type Ignored = fn(&str) -> bool;

fn parse(source: &Source, limit: Limit, ignored: Option<Ignored>) -> Result<Value, Diagnostic> {
    let text = source.text();
    if text.len() > limit.bytes || (is_json(source) && json::holds_more_than(text, limit.values)) {
        return Err(limit.refusal(source));
    }
    if is_json(source) {
        return source.json();
    }
    let root = tree(source, limit.values)?.ok_or_else(|| limit.refusal(source))?;
    if let Some((bytes, text, what)) = ignored.and_then(|ignored| root.first_unlike(ignored)) {
        let message = format!("in YAML 1.1, this `{text}` is {what}");
        return Err(Diagnostic::error("invalid_yaml", message)
            .with_hint("quote it")
            .at(source, bytes));
    }
    Ok(root.into_value())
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
    // JSON is mostly YAML too, whose places include the keys. A large file is located more cheaply.
    let is_large = is_json(source) && source.text().len() > Limit::TYPED.values;
    let root = (!is_large).then(|| tree(source, usize::MAX).ok()?).flatten();
    let Some(root) = root else { return source.locate_each_json(Diagnostics(problems)).0 };
    let place = |problem: Diagnostic| {
        let bytes = root.find(problem.path.as_deref().unwrap_or_default());
        problem.at(source, bytes)
    };
    problems.into_iter().map(place).collect()
}

fn is_json(source: &Source) -> bool {
    let name = source.name().to_lowercase();
    !name.ends_with(".yaml")
        && !name.ends_with(".yml")
        && source.text().trim_start().starts_with(['{', '['])
}
