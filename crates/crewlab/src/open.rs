//! From a path to its model.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use crewlab_habitat::{Habitat, family as habitat};
use crewlab_source::{Source, display_name};

use crate::files::Files;
use crate::identify::kind_at;
use crate::{EXAMPLE_PREFIX, Error, Family, FileKind, Kind, Options, Registry, Result, Subject};

/// These name the cause already, where other refusals of the wrong file only stumble on it.
const TELLING_CODES: [&str; 9] = [
    "not_a_receipt",
    "not_a_save",
    "not_a_bundle",
    "wrong_save_kind",
    "no_study",
    "invalid_bundle",
    "invalid_key",
    "invalid_policy",
    "invalid_report",
];

/// The families that a program knows, and the files of this machine. Wherever it takes a path, `-` is
/// standard input, as JSON, and `example:NAME` is a built-in example.
#[derive(Clone)]
pub struct Crewlab(pub(crate) Registry);

impl Crewlab {
    /// Adds a family, which is asked before the others whether a file is its own.
    #[must_use]
    pub fn with(self, family: impl Family + 'static) -> Self {
        Self(self.0.with(family))
    }

    /// Its families.
    pub fn registry(&self) -> &Registry {
        &self.0
    }

    /// No flags, and this machine as the host.
    pub fn options(&self) -> Options {
        Options::new(Files::new(&self.0))
    }

    /// Opens a file as its model.
    ///
    /// # Errors
    /// When the file cannot be read or is not valid.
    pub fn open(&self, path: impl AsRef<Path>, options: &Options) -> Result<Arc<dyn Subject>> {
        let input = options.host.read(path.as_ref()).map_err(Error::from);
        input.and_then(|input| self.0.open(&input, options)).map_err(|error| {
            let error = self.explain_flags(error, options);
            self.explain(error, path.as_ref(), "a file to run", FileKind::is_model)
        })
    }

    /// As [`open`](Self::open), for what takes only the model `S`, of this `kind`.
    ///
    /// # Errors
    /// Also `usage`, for another model.
    pub fn open_as<S: Subject>(
        &self,
        kind: Kind,
        path: &Path,
        options: &Options,
    ) -> Result<Arc<S>> {
        let subject = self.open(path, options)?;
        Self::expect(kind, subject).map_err(|error| error.in_file(&display_name(path)))
    }

    /// `subject` as the model `S`, of this `kind`.
    ///
    /// # Errors
    /// `usage`, for another model.
    pub fn expect<S: Subject>(kind: Kind, subject: Arc<dyn Subject>) -> Result<Arc<S>> {
        let refusal = FileKind::Model(subject.kind()).in_place_of(&format!("a {kind}"), "usage");
        (subject as Arc<dyn Any + Send + Sync>).downcast().map_err(|_| refusal.into())
    }

    /// Opens a world file or a Platonik experiment.
    ///
    /// # Errors
    /// As [`open_as`](Self::open_as).
    pub fn habitat(&self, path: &Path, options: &Options) -> Result<Habitat> {
        Ok(self.open_as::<habitat::HabitatSubject>(habitat::KIND, path, options)?.habitat.clone())
    }

    /// What `parse` makes of a text file that is meant to be of this `kind`.
    ///
    /// # Errors
    /// Those of reading and parsing it, [explained](Self::explain).
    pub fn read<T, E: Into<Error>>(
        &self,
        path: &Path,
        kind: FileKind,
        parse: impl FnOnce(&Source) -> Result<T, E>,
    ) -> Result<T> {
        (Source::read(path)
            .map_err(Error::from)
            .and_then(|source| parse(&source).map_err(Into::into)))
        .map_err(|error| self.explain(error, path, &kind.short_noun(), |found| found == kind))
    }

    /// If `path` is a kind of file that the refusing command never `takes`, says so in place of the
    /// `error` that came of reading it as what was `wanted`.
    pub fn explain(
        &self,
        error: Error,
        path: &Path,
        wanted: &str,
        takes: impl Fn(FileKind) -> bool,
    ) -> Error {
        // What is past a limit is not read again.
        if error.code() == "input_limit" {
            return error;
        }
        if let Some(found) = kind_at(path, &self.0).filter(|&found| !takes(found)) {
            let code = TELLING_CODES.into_iter().find(|code| *code == error.code());
            let problem = found.in_place_of(wanted, code.unwrap_or("invalid_input"));
            return error.retold(problem.in_file(display_name(path)));
        }
        let is_example = |name: &&str| !path.exists() && Files::new(&self.0).example(name).is_ok();
        match path.to_str().filter(is_example) {
            Some(name) if takes(FileKind::Model(habitat::KIND)) => {
                error.with_hint(format!("the built-in example is `{EXAMPLE_PREFIX}{name}`"))
            }
            _ => error,
        }
    }

    /// As [`explain`](Self::explain), if `error` is about the file that `--programs` names.
    pub(crate) fn explain_flags(&self, error: Error, options: &Options) -> Error {
        let is_blamed = |path: &&Path| error.diagnostics()[0].file == Some(display_name(path));
        match options.path("programs").filter(is_blamed) {
            Some(path) => self.explain(error, path, "programs", |kind| kind == FileKind::Programs),
            None => error,
        }
    }
}
