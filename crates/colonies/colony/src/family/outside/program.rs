//! A decider that is another program, speaking JSON Lines.

use std::process::ExitStatus;
use std::time::Duration;

use crewlab_host::{Deadline, LineProgram, NoLine, Secrets};
use crewlab_source::Diagnostic;
use itertools::Itertools;

use super::connection::{Endpoint, timed_out};
use crate::{Question, Reply, Response};

/// How many late lines are recorded with one call.
const LATE_MAX: usize = 8;
/// The end of a traceback names the cause.
const QUOTED_LINES_MAX: usize = 5;

pub(super) struct Program {
    name: String,
    process: LineProgram,
    timeout: Duration,
    secrets: Secrets,
}

impl Program {
    pub(super) fn start(
        command: &[String],
        timeout: Duration,
        secrets: Secrets,
    ) -> Result<Self, Diagnostic> {
        let (name, arguments) =
            command.split_first().map_or(("", command), |(it, rest)| (it, rest));
        let process = LineProgram::start(name, arguments).map_err(|error| {
            Diagnostic::error("decider_io", format!("cannot start `{name}`: {error}"))
                .with_hint("give a program and its arguments, such as \"python3 pawn.py\"")
        })?;
        Ok(Self { name: name.to_owned(), process, timeout, secrets })
    }

    fn ended(&mut self, failure: Option<ExitStatus>) -> String {
        let how = failure.map_or("without an answer".to_owned(), |status| format!("with {status}"));
        let words = self.secrets.hide(&self.process.last_words());
        let lines = words.lines().map(str::trim).filter(|line| !line.is_empty());
        let ended = format!("`{}` ended {how}", self.name);
        [&*ended].into_iter().chain(lines.tail(QUOTED_LINES_MAX)).join("; ")
    }
}

impl Endpoint for Program {
    fn ask(&mut self, question: &Question) -> Result<Response, String> {
        let deadline = Deadline::after(self.timeout);
        self.process.send(serde_json::json!(question).to_string());
        let mut late = Vec::new();
        let reply = loop {
            let line = match self.process.receive(deadline) {
                Ok(line) => self.secrets.hide(&line),
                Err(NoLine::TimedOut) => break Reply::missing(&timed_out(self.timeout)),
                Err(NoLine::Ended) => {
                    let status = self.process.close().filter(|status| !status.success());
                    return Err(self.ended(status));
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
        if !matches!(reply, Reply::Malformed { .. }) {
            self.process.release_errors();
        }
        Ok(Response::from(reply).with_late(late))
    }

    fn hang_up(&mut self) -> Option<String> {
        let status = self.process.close().filter(|status| !status.success())?;
        Some(self.ended(Some(status)))
    }

    fn hint(&self) -> &'static str {
        "it must answer each line of its input, flush, and run until the input closes"
    }
}

fn call_named(line: &str) -> Option<String> {
    let value: serde_json::Value = serde_json::from_str(line).ok()?;
    Some(value.get("call")?.as_str()?.to_owned())
}
