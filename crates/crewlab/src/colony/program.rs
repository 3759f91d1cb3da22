//! A decider that is another program, speaking JSON Lines.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use crewlab_colony::{Decider, Question, Reply, Response};
use crewlab_source::Diagnostic;

use super::outside::{now, timed_out};

const LINE_BYTES_MAX: u64 = 64 * 1024;
/// How many late lines are recorded with one call.
const LATE_MAX: usize = 8;
/// How long a program has to end by itself once its input is closed.
const FAREWELL: Duration = Duration::from_millis(500);

/// Each pipe has a thread, so that a program that neither reads nor writes cannot outlast a timeout.
pub(super) struct Program {
    child: Child,
    questions: Option<Sender<String>>,
    lines: Receiver<String>,
    timeout: Duration,
}

impl Program {
    pub(super) fn start(command: &[String], timeout: Duration) -> Result<Self, Diagnostic> {
        let (program, arguments) =
            command.split_first().map_or(("", command), |(it, rest)| (it, rest));
        let spawned = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut child = spawned.map_err(|error| {
            Diagnostic::error("decider_io", format!("cannot start `{program}`: {}", error.kind()))
                .with_hint("give a program and its arguments, such as \"python3 pawn.py\"")
        })?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((questions, unsent), (heard, lines)) = (mpsc::channel(), mpsc::sync_channel(1));
        thread::spawn(move || write_lines(input, &unsent));
        thread::spawn(move || read_lines(output, &heard));
        Ok(Self { child, questions: Some(questions), lines, timeout })
    }
}

impl Decider for Program {
    fn decide(&mut self, question: &Question) -> Response {
        let deadline = now() + self.timeout;
        if let Some(questions) = &self.questions {
            // If the program has gone, the wait below says so.
            let _ = questions.send(serde_json::json!(question).to_string());
        }
        let mut late = Vec::new();
        let reply = loop {
            let left = deadline.checked_duration_since(now()).ok_or(RecvTimeoutError::Timeout);
            let line = match left.and_then(|left| self.lines.recv_timeout(left)) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => break Reply::missing(&timed_out(self.timeout)),
                Err(RecvTimeoutError::Disconnected) => {
                    break Reply::missing("the program has ended");
                }
            };
            match (call_named(&line), Reply::parse(&line)) {
                (Some(call), reply) if call == question.call => break reply,
                (Some(_), _) => late.extend((late.len() < LATE_MAX).then_some(line)),
                // It could be meant for an earlier call, and so be consent to other terms.
                (None, Reply::Answer(_)) => break Reply::malformed(&line, "it has no `call`"),
                (None, malformed) => break malformed,
            }
        };
        Response::from(reply).with_late(late)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.questions = None;
        let deadline = now() + FAREWELL;
        while matches!(self.child.try_wait(), Ok(None)) && now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        // Both fail only if it has ended already.
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn call_named(line: &str) -> Option<String> {
    let value: serde_json::Value = serde_json::from_str(line).ok()?;
    Some(value.get("call")?.as_str()?.to_owned())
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
