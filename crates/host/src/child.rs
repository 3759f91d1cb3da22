//! A program that cannot outlive its owner.

use std::io;
use std::process::{self, ChildStdin, ChildStdout, Command, ExitStatus};
use std::thread;
use std::time::Duration;

use crate::{Confinement, Deadline};

const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A running program in a process group of its own. The whole group is killed when this is dropped,
/// and when this process ends in any other way, such as by Ctrl-C or `kill -9`.
#[derive(Debug)]
pub struct Child {
    process: process::Child,
    group: Group,
}

/// Why a program did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// It is missing, or may not be run.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It was to be confined, and that cannot be done here.
    #[error("it cannot be confined: {0}")]
    Unconfined(String),
}

impl Child {
    /// Starts `command`, whose streams, directory and environment are the caller's to set.
    ///
    /// # Errors
    /// When it cannot be started, or cannot be confined. It never runs less confined than asked.
    pub fn spawn(
        mut command: Command,
        confinement: Option<&Confinement>,
    ) -> Result<Self, StartError> {
        let group = Group::around(&mut command)?;
        let process = match confinement {
            Some(confinement) => {
                confinement.spawn(&mut command).map_err(StartError::Unconfined)??
            }
            None => command.spawn()?,
        };
        Ok(Self { process, group })
    }

    /// Its standard input and output, once, if both were piped.
    pub fn pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.process.stdin.take().zip(self.process.stdout.take())
    }

    pub(crate) fn errors(&mut self) -> Option<process::ChildStderr> {
        self.process.stderr.take()
    }

    /// How it ended, or nothing if it is still running after `limit`.
    pub fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        let deadline = Deadline::after(limit);
        loop {
            match self.process.try_wait() {
                Ok(Some(status)) => return Some(status),
                _ if deadline.left().is_zero() => return None,
                _ => thread::sleep(POLL_INTERVAL),
            }
        }
    }

    /// Kills it and all that it started.
    pub fn stop(&mut self) {
        self.group.kill();
        // Both fail only if it has ended already.
        let _ = (self.process.kill(), self.process.wait());
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A process group, led by a shell that waits on a pipe from this process and kills the group when
/// the pipe closes. No handler of ours could do that after `kill -9`. While the leader is not
/// reaped, the group's id cannot pass to a stranger.
#[cfg(unix)]
#[derive(Debug)]
struct Group(process::Child);

#[cfg(unix)]
impl Group {
    fn around(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        command.process_group(leader.id().cast_signed());
        Ok(Self(leader))
    }

    fn kill(&self) {
        use nix::sys::signal::{Signal, killpg};
        // It fails only if all have ended already.
        let _ = killpg(nix::unistd::Pid::from_raw(self.0.id().cast_signed()), Signal::SIGKILL);
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        let _ = self.0.wait();
    }
}

/// Only Unix has process groups.
#[cfg(not(unix))]
#[derive(Debug)]
struct Group;

#[cfg(not(unix))]
impl Group {
    fn around(_: &mut Command) -> io::Result<Self> {
        Ok(Self)
    }

    fn kill(&self) {}
}
