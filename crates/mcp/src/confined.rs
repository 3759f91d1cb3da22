//! A host that reads only below one directory, and starts only the programs that it was given.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crewlab::{Diagnostic, Host, Input, Origin, Program, command_of, example_name};
use crewlab_source::display_name;

#[derive(Clone)]
pub(crate) struct Confined {
    pub(crate) machine: Arc<dyn Host>,
    /// The current directory, with no link in it.
    pub(crate) root: PathBuf,
    /// The words of each.
    pub(crate) programs: Vec<Vec<String>>,
}

impl Confined {
    /// Refuses whatever a caller may not name.
    pub(crate) fn admit(&self, path: &Path) -> Result<(), Diagnostic> {
        match (example_name(path), command_of(path)) {
            // What looks like a name must not also be a path, which could lead anywhere.
            (Some(name), _) if name.contains(['/', '\\']) => self.admit_file(path),
            _ if path.symlink_metadata().is_ok() => self.admit_file(path),
            (Some(_), _) => Ok(()),
            (_, Some(command))
                if shlex::split(command).is_some_and(|it| self.programs.contains(&it)) =>
            {
                Ok(())
            }
            (_, Some(command)) => {
                Err(Diagnostic::error("program_not_allowed", not_allowed(command)))
            }
            _ => self.admit_file(path),
        }
    }

    /// The answer is the same whether or not there is anything at a path outside.
    fn admit_file(&self, path: &Path) -> Result<(), Diagnostic> {
        // `-` would be standard input, which carries the protocol.
        let is_inside = |real: PathBuf| real.starts_with(&self.root) && real.is_file();
        if path != Path::new("-")
            && self.stays_inside(path)
            && path.canonicalize().is_ok_and(is_inside)
        {
            return Ok(());
        }
        Err(Diagnostic::error(
            "outside_directory",
            "there is no such file in the server's directory",
        )
        .with_hint("give the path of a file below it, or `example:NAME`")
        .in_file(display_name(path)))
    }

    /// A path that leaves and comes back would show which directories exist outside.
    fn stays_inside(&self, path: &Path) -> bool {
        let deeper = |depth: usize, step| match step {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            Component::RootDir | Component::Prefix(_) => None,
        };
        path.strip_prefix(&self.root).unwrap_or(path).components().try_fold(0, deeper).is_some()
    }
}

impl Host for Confined {
    fn read(&self, path: &Path) -> Result<Input, Diagnostic> {
        self.admit(path).and_then(|()| self.machine.read(path))
    }

    fn read_beside(&self, input: &Input, name: &str) -> Result<Input, Diagnostic> {
        if input.origin != Origin::BuiltIn && example_name(Path::new(name)).is_none() {
            self.admit_file(&input.path.parent().unwrap_or(Path::new("")).join(name))?;
        }
        self.machine.read_beside(input, name)
    }

    fn start(&self, words: &[String]) -> io::Result<Program> {
        match self.programs.iter().any(|program| program == words) {
            true => self.machine.start(words),
            false => Err(io::Error::other(not_allowed(&words.join(" ")))),
        }
    }
}

fn not_allowed(command: &str) -> String {
    format!("this server was not started with `--program` for `{command}`, so it will not run it")
}
