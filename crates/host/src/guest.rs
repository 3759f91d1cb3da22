//! A stranger's program, such as a test suite or a service under test.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use crewlab_family::Program;
use tempfile::TempDir;

use crate::{Child, Confinement, StartError, program};

const POLL_INTERVAL: Duration = Duration::from_millis(10);
const LAST_WORDS_BYTES_MAX: u64 = 400;

/// All else in our environment may be a secret.
const INHERITED: [&str; 4] = ["PATH", "HOME", "LANG", "SYSTEMROOT"];

/// A [`Child`] with a bare environment, no input, and a temporary directory of its own.
#[derive(Debug)]
pub struct Guest {
    child: Child,
    output: File,
    _temporary: TempDir,
}

impl Guest {
    /// Starts `words` in `directory`, with no shell.
    ///
    /// # Errors
    /// As [`Child::spawn`].
    pub fn start(
        words: &[String],
        directory: &Path,
        mut confinement: Option<Confinement>,
    ) -> Result<Self, StartError> {
        let (mut command, temporary) = isolated(words, directory, &mut confinement)?;
        let output = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let child = Child::spawn(command, confinement.as_ref())?;
        Ok(Self { child, output, _temporary: temporary })
    }

    /// As [`start`](Self::start), for a program that a model's family talks to. It also gets our
    /// `PYTHONPATH`, which may be where crewlab's package is, and no more right to read there.
    ///
    /// # Errors
    /// As that.
    pub fn program(
        words: &[String],
        directory: &Path,
        mut confinement: Option<Confinement>,
    ) -> Result<Program, StartError> {
        let (mut command, temporary) = isolated(words, directory, &mut confinement)?;
        command.envs(std::env::var_os("PYTHONPATH").map(|path| ("PYTHONPATH", path)));
        program::piped(command, confinement.as_ref(), Some(temporary))
    }

    /// How it ended, or nothing if it is still running when `is_enough` says so.
    pub fn wait_until(&mut self, mut is_enough: impl FnMut() -> bool) -> Option<ExitStatus> {
        loop {
            let status = self.child.wait(POLL_INTERVAL);
            if status.is_some() || is_enough() {
                return status;
            }
        }
    }

    /// Kills it and all that it started, and gives the last line that it printed.
    pub fn stop(mut self) -> Option<String> {
        self.child.stop();
        let (end, mut tail) = (self.output.seek(SeekFrom::End(0)).ok()?, Vec::new());
        self.output.seek(SeekFrom::Start(end.saturating_sub(LAST_WORDS_BYTES_MAX))).ok()?;
        (&self.output).take(LAST_WORDS_BYTES_MAX).read_to_end(&mut tail).ok()?;
        Some(String::from_utf8_lossy(&tail).trim().lines().last()?.trim().to_owned())
    }
}

fn isolated(
    words: &[String],
    directory: &Path,
    confinement: &mut Option<Confinement>,
) -> io::Result<(Command, TempDir)> {
    let (mut command, temporary) = (program::command(words), tempfile::tempdir()?);
    let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.current_dir(directory).env_clear().envs(inherited);
    command.envs(["TMPDIR", "TEMP"].map(|name| (name, temporary.path())));
    confinement.iter_mut().for_each(|limits| limits.writes.push(temporary.path().to_owned()));
    Ok((command, temporary))
}

/// An address of this machine on which nothing listens yet.
///
/// # Errors
/// When no port is free.
pub fn free_address() -> io::Result<SocketAddr> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()
}

/// Whether something listens at `address`.
pub fn is_listening(address: SocketAddr) -> bool {
    TcpStream::connect_timeout(&address, Duration::from_secs(1)).is_ok()
}
