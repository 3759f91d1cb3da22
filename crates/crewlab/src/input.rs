//! One text input: a file, standard input, or a built-in example.

use std::path::{Component, Path, PathBuf};

use crewlab_source::{Diagnostic, Source};

use crate::examples;
use crate::form::Form;

/// Put before a name, in place of a path, to mean a built-in example.
pub(crate) const EXAMPLE_PREFIX: &str = "example:";

/// A text, and where the files that it names are found.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub(crate) source: Source,
    path: PathBuf,
    is_built_in: bool,
    /// The directory that holds every file it may name, if it is not trusted to name others.
    confines: Option<PathBuf>,
}

impl Input {
    pub(crate) fn read(path: &Path) -> Result<Self, Diagnostic> {
        match example_name(path) {
            Some(name) => Self::built_in(examples::path_of(name)?),
            None => Self::decode(path, &crewlab_source::read(path)?),
        }
    }

    pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let name = crewlab_source::display_name(path);
        if crewlab_receipt::Receipt::is_receipt(bytes) {
            return Err(Form::Receipt.in_place_of("an input", "invalid_input").in_file(name));
        }
        let source = Source::decode(name, bytes)?;
        Ok(Self { source, path: path.to_owned(), is_built_in: false, confines: None })
    }

    /// A text that is JSON whatever its file is called, and that names no other file.
    pub(crate) fn json(source: Source) -> Self {
        Self { source, path: PathBuf::from("-"), is_built_in: false, confines: None }
    }

    /// The file at `path` below `fixtures/`.
    pub(crate) fn built_in(path: &Path) -> Result<Self, Diagnostic> {
        let source = Source::new(format!("fixtures/{}", path.display()), examples::text_at(path)?);
        Ok(Self { source, path: path.to_owned(), is_built_in: true, confines: None })
    }

    /// The file that this one calls `name`.
    pub(crate) fn beside(&self, name: &str) -> Result<Self, Diagnostic> {
        let path = self.path.parent().unwrap_or(Path::new("")).join(name);
        match example_name(Path::new(name)) {
            Some(_) => Self::read(Path::new(name)),
            None if self.is_built_in => Self::built_in(&without_dots(&path)),
            None if self.confines.as_ref().is_some_and(|root| leads_out_of(root, &path)) => {
                Err(Diagnostic::error(
                    "outside_artifact",
                    format!("`{name}` is not part of the artifact"),
                )
                .with_hint("write it into the file, or release a commit that holds both")
                .in_file(self.source.name()))
            }
            None => Ok(Self { confines: self.confines.clone(), ..Self::read(&path)? }),
        }
    }

    /// The same input, which may name no file outside the directory `root`.
    pub(crate) fn confined(self, root: PathBuf) -> Self {
        Self { confines: Some(root), ..self }
    }

    /// The extension in lower case, which gives the syntax. Standard input is JSON.
    pub(crate) fn extension(&self) -> String {
        if self.path == Path::new("-") {
            return "json".to_owned();
        }
        self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }
}

pub(crate) fn example_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(EXAMPLE_PREFIX)
}

fn leads_out_of(root: &Path, path: &Path) -> bool {
    // What is not there is refused when it is read.
    path.canonicalize()
        .is_ok_and(|path| !root.canonicalize().is_ok_and(|root| path.starts_with(root)))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            step => plain.push(step),
        }
    }
    plain
}
