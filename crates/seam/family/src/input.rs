//! One input: a file, standard input, a built-in example or a command.

use std::path::{Path, PathBuf};

use crewlab_source::Source;

/// Put before a name, in place of a path, to mean a built-in example.
pub const EXAMPLE_PREFIX: &str = "example:";
/// Put before a command, in place of a path, to mean the program that it starts.
pub const COMMAND_PREFIX: &str = "exec:";

/// A text, and where it came from.
#[derive(Clone, Debug)]
pub struct Input {
    /// The text. It is empty for a command, and for an example that is built from code.
    pub source: Source,
    /// Its path; `-` for standard input.
    pub path: PathBuf,
    /// Where the files that it names are found.
    pub origin: Origin,
}

/// Where an [`Input`] came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// From the user. It may name any file.
    User,
    /// From a stranger. It may name no file outside this directory.
    Within(PathBuf),
    /// From the files that are built into crewlab.
    BuiltIn,
}

impl Input {
    /// `text`, as if it had been read from `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let path = path.into();
        Self { source: Source::new(path.display().to_string(), text), path, origin: Origin::User }
    }

    /// A text that is JSON whatever its file is called.
    pub fn json(source: Source) -> Self {
        Self { source, path: "-".into(), origin: Origin::User }
    }

    /// The extension in lower case, which gives the syntax. Standard input is JSON, and a command
    /// has none.
    pub fn extension(&self) -> String {
        match self.path.extension() {
            _ if self.path == Path::new("-") => "json".to_owned(),
            Some(end) if command_of(&self.path).is_none() => end.to_string_lossy().to_lowercase(),
            _ => String::new(),
        }
    }
}

/// The `NAME` of a path that is written `example:NAME`.
pub fn example_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(EXAMPLE_PREFIX)
}

/// The `COMMAND` of a path that is written `exec:COMMAND`.
pub fn command_of(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(COMMAND_PREFIX)
}
