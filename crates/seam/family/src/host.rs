//! All that a family may ask of the machine.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use crewlab_source::{Diagnostic, display_name};

use crate::Input;

/// Reads files and starts programs for a family. The gate's host confines what it starts.
///
/// By default a host has no files and starts nothing, which suits tests.
pub trait Host: Send + Sync {
    /// The input at a path that the user gave: a file, `-`, `example:NAME` or `exec:COMMAND`.
    ///
    /// # Errors
    /// When it cannot be read, or is not text.
    fn read(&self, path: &Path) -> Result<Input, Diagnostic> {
        Err(Diagnostic::error("input_io", "no file can be read here").in_file(display_name(path)))
    }

    /// The file that `input` calls `name`. It is never a command.
    ///
    /// # Errors
    /// As `read`, or when `input` may not name it.
    fn read_beside(&self, input: &Input, name: &str) -> Result<Input, Diagnostic> {
        self.read(&input.path.with_file_name(name))
    }

    /// The paths in a directory, in order; `None` if `path` is not one.
    fn list(&self, _path: &Path) -> Option<Result<Vec<PathBuf>, Diagnostic>> {
        None
    }

    /// Starts a program and its arguments, with no shell. Only start what the user named.
    ///
    /// # Errors
    /// When it is missing, may not be run, or cannot be confined.
    fn start(&self, _words: &[String]) -> io::Result<Program> {
        Err(io::Error::other("no program can be started here"))
    }
}

/// A running program.
pub struct Program {
    /// Its standard input.
    pub input: Box<dyn Write + Send>,
    /// Its standard output.
    pub output: Box<dyn Read + Send>,
    /// Its standard error, which must be read or the program may block.
    pub errors: Box<dyn Read + Send>,
    /// Dropping this ends the program and all that it started.
    pub process: Box<dyn Process>,
}

/// The life of a [`Program`].
pub trait Process: Send {
    /// How it ended, or nothing if it is still running after `limit`.
    fn wait(&mut self, limit: Duration) -> Option<ExitStatus>;
}
