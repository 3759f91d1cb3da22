//! The files of this machine and the built-in ones, as a family's host.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crewlab_habitat::family::cases;
use crewlab_source::{Diagnostic, Source, display_name, nearest};
use include_dir::{Dir, DirEntry, File, include_dir};

use crate::{
    EXAMPLE_PREFIX, Example, Host, Input, Origin, Program, Receipt, Registry, command_of,
    example_name,
};

static FIXTURES: Dir<'_> = include_dir!("$OUT_DIR/fixtures");

/// Starts the first line of a fixture that is offered as an example.
const MARK: &str = "# Example:";

/// It holds the examples that the families bring.
pub(crate) struct Files(pub(crate) Vec<Example>);

impl Files {
    pub(crate) fn new(registry: &Registry) -> Self {
        Self(registry.families().flat_map(|family| family.examples()).collect())
    }

    pub(crate) fn example(&self, name: &str) -> Result<Input, Diagnostic> {
        if let Some(own) = self.0.iter().find(|it| it.name.eq_ignore_ascii_case(name)) {
            let input = Input::new(format!("{EXAMPLE_PREFIX}{}", own.name), own.text);
            return Ok(Input { origin: Origin::BuiltIn, ..input });
        }
        if let Some((.., path)) = marked().find(|(known, ..)| known.eq_ignore_ascii_case(name)) {
            return built_in(path);
        }
        let known = marked().map(|(known, ..)| known).chain(self.0.iter().map(|it| it.name));
        let hint = cases::hint(name).unwrap_or_else(|| match nearest(name, known) {
            _ if studies().contains(&name) => {
                format!("it is a study: `crewlab study fork {EXAMPLE_PREFIX}{name} DIR`")
            }
            Some(known) => format!("did you mean `{known}`?"),
            None => "`crewlab examples` lists them".to_owned(),
        });
        Err(Diagnostic::error("unknown_example", format!("there is no example called `{name}`"))
            .with_hint(hint))
    }
}

impl Host for Files {
    fn read(&self, path: &Path) -> Result<Input, Diagnostic> {
        match (example_name(path), command_of(path)) {
            (Some(name), _) => self.example(name),
            (_, Some(_)) => Ok(Input::new(path, "")),
            _ => decode(path, &crewlab_source::read(path)?),
        }
    }

    fn read_beside(&self, input: &Input, name: &str) -> Result<Input, Diagnostic> {
        let path = input.path.parent().unwrap_or(Path::new("")).join(name);
        match (example_name(Path::new(name)), &input.origin) {
            (Some(name), _) => self.example(name),
            (_, Origin::BuiltIn) => built_in(&without_dots(&path)),
            (_, Origin::Within(root)) if leads_out_of(root, &path) => Err(Diagnostic::error(
                "outside_artifact",
                format!("`{name}` is not part of the artifact"),
            )
            .with_hint("write it into the file, or release a commit that holds both")
            .in_file(input.source.name())),
            (_, origin) => Ok(Input {
                origin: origin.clone(),
                ..decode(&path, &crewlab_source::read(&path)?)?
            }),
        }
    }

    fn list(&self, path: &Path) -> Option<Result<Vec<PathBuf>, Diagnostic>> {
        let listed = || -> io::Result<Vec<PathBuf>> {
            let paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
            let mut paths: Vec<PathBuf> = paths.collect::<io::Result<_>>()?;
            paths.sort();
            Ok(paths)
        };
        path.is_dir().then(|| listed().map_err(|error| crewlab_host::unreadable(path, &error)))
    }

    fn start(&self, words: &[String]) -> io::Result<Program> {
        crewlab_host::start_program(words).map_err(io::Error::other)
    }
}

pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<Input, Diagnostic> {
    if Receipt::is_receipt(bytes) {
        return Err(Diagnostic::error("invalid_input", "this is a receipt, not an input")
            .with_hint("`crewlab verify`, `inspect` and `view` read it")
            .in_file(display_name(path)));
    }
    let source = Source::decode(display_name(path), bytes)?;
    Ok(Input { source, path: path.to_owned(), origin: Origin::User })
}

/// The file at `path` below `fixtures/`.
pub(crate) fn built_in(path: &Path) -> Result<Input, Diagnostic> {
    let text = text_at(path)?;
    let name = match path.file_stem().filter(|_| text.starts_with(MARK)) {
        Some(stem) => format!("{EXAMPLE_PREFIX}{}", stem.display()),
        None => format!("fixtures/{}", path.display()),
    };
    let source = Source::new(name, text);
    Ok(Input { source, path: path.to_owned(), origin: Origin::BuiltIn })
}

pub(crate) fn text_at(path: &Path) -> Result<&'static str, Diagnostic> {
    FIXTURES.get_file(path).and_then(File::contents_utf8).ok_or_else(|| {
        Diagnostic::error("input_io", format!("there is no built-in file `{}`", path.display()))
    })
}

/// The built-in files at any depth in `directory`, each with its path below it.
pub(crate) fn files_in(directory: &str) -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    let files = files_below(&FIXTURES).into_iter();
    files.filter_map(move |it| Some((it.path().strip_prefix(directory).ok()?, it.contents())))
}

/// The names of the built-in studies.
pub(crate) fn studies() -> Vec<&'static str> {
    let protocols = FIXTURES.get_dir("studies").into_iter().flat_map(Dir::files);
    protocols.filter_map(|file| file.path().file_stem()?.to_str()).collect()
}

/// The name, description and path of each fixture that is an example.
pub(crate) fn marked() -> impl Iterator<Item = (&'static str, &'static str, &'static Path)> {
    files_below(&FIXTURES).into_iter().filter_map(|file| {
        let description = file.contents_utf8()?.lines().next()?.strip_prefix(MARK)?.trim();
        Some((file.path().file_stem()?.to_str()?, description, file.path()))
    })
}

fn files_below(directory: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    let files_of = |entry: &'static DirEntry<'static>| match entry {
        DirEntry::Dir(inner) => files_below(inner),
        DirEntry::File(file) => vec![file],
    };
    directory.entries().iter().flat_map(files_of).collect()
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
