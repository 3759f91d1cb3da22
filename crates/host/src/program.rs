//! Starting a program for a model's family.

use std::env;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use crewlab_family::{Process, Program};
use tempfile::TempDir;

use crate::{Child, Confinement, StartError};

/// Starts `words` as the user would, with no shell and with all three streams piped.
///
/// # Errors
/// When it is missing, or may not be run.
pub fn start_program(words: &[String]) -> Result<Program, StartError> {
    piped(command(words), None, None)
}

/// The Python that is likeliest to have crewlab's package: that of `CREWLAB_PYTHON`, or else the one
/// beside this program, as in a virtual environment, or else the one on the path.
pub fn python() -> String {
    let name = if cfg!(windows) { "python.exe" } else { "python3" };
    let beside = || {
        let path = env::current_exe().ok()?.with_file_name(name);
        path.to_str().filter(|_| path.is_file()).map(str::to_owned)
    };
    let chosen = env::var("CREWLAB_PYTHON").ok().filter(|chosen| !chosen.is_empty());
    chosen.or_else(beside).unwrap_or_else(|| name.to_owned())
}

pub(crate) fn command(words: &[String]) -> Command {
    let mut command = Command::new(words.first().map_or("", String::as_str));
    command.args(words.iter().skip(1));
    command
}

/// The `temporary` directory lasts as long as the program.
pub(crate) fn piped(
    mut command: Command,
    confinement: Option<&Confinement>,
    temporary: Option<TempDir>,
) -> Result<Program, StartError> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = Child::spawn(command, confinement)?;
    let ((input, output), errors) = child.pipes().zip(child.errors()).expect("all are piped");
    let process = Box::new(Running { child, _temporary: temporary });
    Ok(Program {
        input: Box::new(input),
        output: Box::new(output),
        errors: Box::new(errors),
        process,
    })
}

struct Running {
    child: Child,
    _temporary: Option<TempDir>,
}

impl Process for Running {
    fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        self.child.wait(limit)
    }
}
