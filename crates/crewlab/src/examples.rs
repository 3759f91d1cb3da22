//! The fixtures, built into the library.

use std::path::Path;

use crewlab_source::{Diagnostic, nearest};
use include_dir::{Dir, DirEntry, File, include_dir};
use itertools::Itertools;
use serde::Serialize;

use crate::input::{EXAMPLE_PREFIX, Input};
use crate::{Kind, Result, family, study};

static FIXTURES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/fixtures");

/// Starts the first line of a fixture that is offered as an example.
const MARK: &str = "# Example:";

/// A built-in input. Any function that takes a path takes it as `example:NAME`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// Its name.
    pub name: &'static str,
    /// Its model.
    #[serde(rename = "model")]
    pub kind: Kind,
    /// The extension to save it under.
    pub extension: String,
    /// What it shows.
    pub description: &'static str,
}

/// Every built-in example, by model and then by name.
pub fn examples() -> Vec<Example> {
    let describe = |(name, description, file): (_, _, &File<'_>)| {
        let input = Input::built_in(file.path()).ok()?;
        Some(Example {
            name,
            kind: family::of_input(&input).ok()?.kind(),
            extension: input.extension(),
            description,
        })
    };
    marked().filter_map(describe).sorted_by_key(|example| (example.kind, example.name)).collect()
}

/// The text of an example, complete in itself.
///
/// # Errors
/// `unknown_example`.
pub fn example(name: &str) -> Result<String> {
    let input = Input::built_in(path_of(name.trim_start_matches(EXAMPLE_PREFIX))?)?;
    family::of_input(&input)?.standalone(&input)
}

/// An annotated file to start from, for saving at `path`.
///
/// # Errors
/// When the extension of `path` would have the file read in another syntax.
pub fn starter(kind: Kind, path: &Path) -> Result<&'static str> {
    let (file, extensions): (_, &[&str]) = match kind {
        Kind::Habitat => ("starters/world.toml", &["toml"]),
        Kind::Scenario => ("starters/scenario.yaml", &["yaml", "yml"]),
        Kind::Colony => ("starters/colony.toml", &["toml"]),
    };
    if !extensions
        .iter()
        .any(|known| path.extension().is_some_and(|given| given.eq_ignore_ascii_case(known)))
    {
        return Err(Diagnostic::error(
            "usage",
            format!("the name of a {kind} file ends in .{}", extensions[0]),
        )
        .with_hint(format!("use {}", path.with_extension(extensions[0]).display()))
        .in_file(path.display().to_string())
        .into());
    }
    Ok(text_at(Path::new(file))?)
}

pub(crate) fn path_of(name: &str) -> Result<&'static Path, Diagnostic> {
    marked()
        .find(|&(known, ..)| known.eq_ignore_ascii_case(name))
        .map(|(.., file)| file.path())
        .ok_or_else(|| {
            let hint = match nearest(name, marked().map(|(known, ..)| known)) {
                _ if study::BUILT_IN.contains(&name) => {
                    format!("it is a study: `crewlab study fork {EXAMPLE_PREFIX}{name} DIR`")
                }
                Some(known) => format!("did you mean `{known}`?"),
                None => "`crewlab examples` lists them".to_owned(),
            };
            Diagnostic::error("unknown_example", format!("there is no example called `{name}`"))
                .with_hint(hint)
        })
}

pub(crate) fn text_at(path: &Path) -> Result<&'static str, Diagnostic> {
    FIXTURES.get_file(path).and_then(File::contents_utf8).ok_or_else(|| {
        Diagnostic::error("input_io", format!("there is no built-in file `{}`", path.display()))
    })
}

/// The name, description and file of each example.
fn marked() -> impl Iterator<Item = (&'static str, &'static str, &'static File<'static>)> {
    files_below(&FIXTURES).into_iter().filter_map(|file| {
        let description = file.contents_utf8()?.lines().next()?.strip_prefix(MARK)?.trim();
        Some((file.path().file_stem()?.to_str()?, description, file))
    })
}

fn files_below(directory: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    let files_of = |entry: &'static DirEntry<'static>| match entry {
        DirEntry::Dir(inner) => files_below(inner),
        DirEntry::File(file) => vec![file],
    };
    directory.entries().iter().flat_map(files_of).collect()
}
