//! A program that is talked to a line at a time.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use crate::stderr::Relay;
use crate::{Child, Deadline, StartError};

const LINE_BYTES_MAX: u64 = 64 * 1024;
/// How long a program has to end by itself once its input is closed.
const FAREWELL: Duration = Duration::from_millis(500);

/// A running program, with lines going in and coming out. Its standard error is held back
/// until [`release_errors`](Self::release_errors), and then goes to this process's.
///
/// Each pipe has a thread, so that a program that neither reads nor writes cannot outlast a deadline.
#[derive(Debug)]
pub struct LineProgram {
    child: Child,
    input: Option<Sender<String>>,
    output: Receiver<String>,
    errors: Relay,
}

/// Why no line came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoLine {
    /// The deadline has passed.
    TimedOut,
    /// The program has closed its output.
    Ended,
}

impl LineProgram {
    /// Starts `program`, with no shell.
    ///
    /// # Errors
    /// When it is missing, or may not be run.
    pub fn start(program: &str, arguments: &[String]) -> Result<Self, StartError> {
        let mut command = Command::new(program);
        let (errors, stderr) = Relay::start()?;
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        let mut child = Child::spawn(command, None)?;
        let (stdin, stdout) = child.pipes().expect("both are piped");
        let ((input, unsent), (heard, output)) = (mpsc::channel(), mpsc::sync_channel(1));
        thread::spawn(move || write_lines(stdin, &unsent));
        thread::spawn(move || read_lines(stdout, &heard));
        Ok(Self { child, input: Some(input), output, errors })
    }

    /// Queues a line. If the program has gone, [`receive`](Self::receive) says so.
    pub fn send(&self, line: String) {
        let _ = self.input.as_ref().map(|input| input.send(line));
    }

    /// The next line that is not blank, trimmed. One past 64 KiB is cut, and ends in `...`.
    ///
    /// # Errors
    /// When none comes in time, or ever can.
    pub fn receive(&self, deadline: Deadline) -> Result<String, NoLine> {
        let left = Some(deadline.left()).filter(|left| !left.is_zero()).ok_or(NoLine::TimedOut)?;
        self.output.recv_timeout(left).map_err(|why| match why {
            RecvTimeoutError::Timeout => NoLine::TimedOut,
            RecvTimeoutError::Disconnected => NoLine::Ended,
        })
    }

    /// Passes on what it has written to standard error, and all that it writes there from now on.
    pub fn release_errors(&self) {
        self.errors.release();
    }

    /// Stops it, and takes what is still held of its standard error.
    pub fn last_words(&mut self) -> String {
        self.child.stop();
        String::from_utf8_lossy(&self.errors.take()).trim().to_owned()
    }

    /// Closes its input, and gives its status if it ends within half a second.
    pub fn close(&mut self) -> Option<ExitStatus> {
        let patience = self.input.take().map_or(Duration::ZERO, |_| FAREWELL);
        self.child.wait(patience)
    }
}

impl Drop for LineProgram {
    fn drop(&mut self) {
        self.close();
    }
}

fn write_lines(mut input: ChildStdin, lines: &Receiver<String>) -> std::io::Result<()> {
    lines.iter().try_for_each(|line| input.write_all(format!("{line}\n").as_bytes()))
}

fn read_lines(output: ChildStdout, lines: &SyncSender<String>) -> Option<()> {
    let mut output = BufReader::new(output);
    loop {
        let mut bytes = Vec::new();
        let read = output.by_ref().take(LINE_BYTES_MAX).read_until(b'\n', &mut bytes);
        if read.ok().filter(|&length| length > 0)? as u64 == LINE_BYTES_MAX
            && !bytes.ends_with(b"\n")
        {
            output.skip_until(b'\n').ok()?;
            // Whatever it began with, the line must not read as a whole answer.
            bytes.extend(b"...");
        }
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() {
            lines.send(line.to_owned()).ok()?;
        }
    }
}
