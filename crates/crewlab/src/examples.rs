//! The built-in examples, and the files to start from.

use std::path::Path;

use itertools::Itertools;

use crate::files::{self, Files};
use crate::{Crewlab, EXAMPLE_PREFIX, Error, Example, Family, Result};

impl Crewlab {
    /// Every built-in example, by model and then by name.
    pub fn examples(&self) -> Vec<Example> {
        let fixtures = files::marked().filter_map(|(name, description, path)| {
            let (input, text) = (files::built_in(path).ok()?, files::text_at(path).ok()?);
            let kind = self.0.family_of(&input).ok()?.kind();
            Some(Example { name, kind, extension: input.extension(), description, text })
        });
        let order = |it: &Example| (self.0.kinds().position(|kind| kind == it.kind), it.name);
        fixtures.chain(Files::new(&self.0).0).sorted_by_key(order).collect()
    }

    /// The text of an example, complete in itself.
    ///
    /// # Errors
    /// `unknown_example`.
    pub fn example(&self, name: &str) -> Result<String> {
        let input = Files::new(&self.0).example(name.trim_start_matches(EXAMPLE_PREFIX))?;
        self.0.family_of(&input)?.standalone(&input, &self.options())
    }

    /// The name of each model that has an annotated file to start from, with its extension and text.
    pub fn starters(&self) -> impl Iterator<Item = (&'static str, (&'static str, &'static str))> {
        let starter = |family: &dyn Family| {
            let name = family.kind().name;
            let fixture = || {
                let (path, text) = files::files_in("starters")
                    .find(|it| it.0.file_stem() == Some(name.as_ref()))?;
                Some((path.extension()?.to_str()?, str::from_utf8(text).ok()?))
            };
            Some((name, family.starter().or_else(fixture)?))
        };
        self.0.families().filter_map(starter)
    }

    /// The file to start a model of this `kind` from, for saving at `path`.
    ///
    /// # Errors
    /// `usage` if it has none, or if the extension of `path` would have it read in another syntax.
    pub fn starter(&self, kind: &str, path: &Path) -> Result<&'static str> {
        let none = || Error::usage(format!("no {kind} can be started"), "see `crewlab new --help`");
        let (_, (extension, text)) =
            self.starters().find(|(name, _)| *name == kind).ok_or_else(none)?;
        let given = path.extension().unwrap_or_default().to_ascii_lowercase();
        if given == extension || (extension, given.to_str()) == ("yaml", Some("yml")) {
            return Ok(text);
        }
        let message = format!("the name of a {kind} file ends in .{extension}");
        let hint = format!("use {}", path.with_extension(extension).display());
        Err(Error::usage(message, hint).in_file(&path.display().to_string()))
    }
}
