//! The programs that a policy starts: a service, or a test suite.

#![expect(clippy::disallowed_methods, reason = "a program that hangs must be given up on")]

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crewlab_source::Diagnostic;

use super::stage::Stage;

const START_TIME_MAX: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const LAST_WORDS_BYTES_MAX: u64 = 400;

/// All else in the verifier's environment may be a secret, and the artifact is not trusted.
const INHERITED: [&str; 6] = ["PATH", "HOME", "LANG", "TMPDIR", "TEMP", "SYSTEMROOT"];

/// A running program, which ends when this is dropped.
pub(super) struct Program {
    child: Child,
    output: File,
}

impl Program {
    /// Starts `words` in the policy's directory, with no shell, and with one more placeholder.
    pub(super) fn start(
        stage: &Stage,
        words: &[String],
        (placeholder, value): (&str, &str),
    ) -> Result<Self, Diagnostic> {
        let mut words = words.iter().map(|word| stage.expand(&word.replace(placeholder, value)));
        let program = words.next().unwrap_or_default();
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let spawn = || -> io::Result<Self> {
            let output = tempfile::tempfile()?;
            let child = Command::new(&program)
                .args(words)
                .current_dir(stage.home.join("."))
                .env_clear()
                .envs(inherited)
                .stdin(Stdio::null())
                .stdout(output.try_clone()?)
                .stderr(output.try_clone()?)
                .spawn()?;
            Ok(Self { child, output })
        };
        spawn().map_err(|error| failed(format!("cannot start `{program}`: {error}")))
    }

    /// Starts a service on a free port of this machine, and gives its URL once it listens.
    pub(super) fn serve(stage: &Stage, words: &[String]) -> Result<(Self, String), Diagnostic> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .and_then(|free| free.local_addr())
            .map_err(|error| failed(format!("no port is free for the service: {error}")))?;
        let mut service = Self::start(stage, words, ("{port}", &address.port().to_string()))?;
        let listens = || TcpStream::connect_timeout(&address, Duration::from_secs(1)).is_ok();
        let how = match service.wait(START_TIME_MAX, listens) {
            Waited::Ready => return Ok((service, format!("http://{address}"))),
            Waited::Ended(status) => format!("ended with {status} before it listened"),
            Waited::TimedOut => format!("did not listen within {} s", START_TIME_MAX.as_secs()),
        };
        Err(failed(format!("the service {how}{}", service.last_words())))
    }

    pub(super) fn wait(&mut self, limit: Duration, is_ready: impl Fn() -> bool) -> Waited {
        let started = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(Some(status)) => return Waited::Ended(status),
                _ if is_ready() => return Waited::Ready,
                _ if started.elapsed() > limit => return Waited::TimedOut,
                _ => thread::sleep(POLL_INTERVAL),
            }
        }
    }

    pub(super) fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// The end of what it printed, after a colon; or nothing.
    pub(super) fn last_words(&mut self) -> String {
        let mut tail = Vec::new();
        let read = self.output.seek(SeekFrom::End(0)).and_then(|end| {
            self.output.seek(SeekFrom::Start(end.saturating_sub(LAST_WORDS_BYTES_MAX)))?;
            (&self.output).take(LAST_WORDS_BYTES_MAX).read_to_end(&mut tail)
        });
        let tail = String::from_utf8_lossy(&tail);
        let last = read.ok().and(tail.trim().lines().last());
        last.map_or(String::new(), |line| format!(": {}", line.trim()))
    }
}

pub(super) enum Waited {
    Ready,
    Ended(ExitStatus),
    TimedOut,
}

impl Drop for Program {
    fn drop(&mut self) {
        // It may have ended already, and then there is nothing to do.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn failed(message: String) -> Diagnostic {
    Diagnostic::error("command_failed", message).with_hint("try the policy's `command` by hand")
}
