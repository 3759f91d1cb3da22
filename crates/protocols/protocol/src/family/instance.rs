//! One running copy of a protocol's program. Each pipe has a thread, so that no program can block us.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crewlab_family::Process;
use itertools::Itertools;
use serde::de::DeserializeOwned;

use crate::error::excerpt;
use crate::{Description, Error, Reply, Request};

const LINE_BYTES_MAX: usize = 4 << 20;
/// How many handfuls of lines may wait to be read, which bounds what a flood can cost.
const HANDFULS_MAX: usize = 8;
/// How much of the end of its standard error is kept.
const ERROR_BYTES_MAX: usize = 3000;
/// How long a program that failed has to finish saying why.
const LAST_WORDS: Duration = Duration::from_millis(200);

pub(super) struct Instance {
    input: Sender<String>,
    output: Receiver<Vec<Vec<u8>>>,
    unread: VecDeque<Vec<u8>>,
    errors: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when its standard error closes.
    errors_open: Receiver<()>,
    process: Box<dyn Process>,
    patience: Duration,
    description: Option<Description>,
}

impl Instance {
    /// Takes over a program, and asks it to describe itself.
    pub(super) fn new(program: crewlab_family::Program, patience: Duration) -> Self {
        let crewlab_family::Program { input: mut to, output: from, errors: stream, process } =
            program;
        let ((input, unsent), (heard, output)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(HANDFULS_MAX));
        let (errors, (is_open, errors_open)) = (Arc::default(), mpsc::channel());
        let kept = Arc::clone(&errors);
        thread::spawn(move || {
            unsent
                .iter()
                .try_for_each(|lines| to.write_all(lines.as_bytes()).and_then(|()| to.flush()))
        });
        thread::spawn(move || read_lines(from, &heard));
        thread::spawn(move || (keep_end(stream, &kept), drop(is_open)));
        let _ = input.send(format!("{}\n", Request::DESCRIBE));
        Self {
            input,
            output,
            unread: VecDeque::new(),
            errors,
            errors_open,
            process,
            patience,
            description: None,
        }
    }

    pub(super) fn description(&mut self) -> Result<&Description, Error> {
        let description = match self.description.take() {
            Some(known) => known,
            None => self.receive(&Request::DESCRIBE, "a description")?,
        };
        Ok(self.description.insert(description))
    }

    pub(super) fn answer(&mut self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        // If it has gone, reading says so.
        let _ = self.input.send(format!("{}\n", requests.iter().format("\n")));
        let replies =
            requests.iter().map(|request| self.receive(request, "a reply")).try_collect()?;
        self.unread.extend(self.output.try_recv().unwrap_or_default());
        match (self.unread.pop_front(), requests.last()) {
            (Some(line), Some(last)) => Err(self.refusal(
                &format!("wrote more lines than it was asked for: {}{STRAY}", show(&line)),
                last,
            )),
            _ => Ok(replies),
        }
    }

    fn receive<T: DeserializeOwned>(
        &mut self,
        request: &dyn Display,
        what: &str,
    ) -> Result<T, Error> {
        let problem = loop {
            match self.unread.pop_front() {
                Some(line) if line.len() > LINE_BYTES_MAX => {
                    break format!("wrote a line of more than {} MiB", LINE_BYTES_MAX >> 20);
                }
                Some(line) => {
                    let json = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line);
                    let why = match serde_json::from_slice(json) {
                        // Serde would read a list as the fields in order.
                        Ok(value) if json.trim_ascii_end().ends_with(b"}") => return Ok(value),
                        Ok(_) => String::new(),
                        Err(error) => format!(" ({error})"),
                    };
                    break format!("wrote a line that is not {what}{why}: {}{STRAY}", show(&line));
                }
                None => match self.listen() {
                    Ok(lines) => self.unread.extend(lines),
                    Err(RecvTimeoutError::Timeout) => {
                        let seconds = self.patience.as_secs();
                        break format!(
                            "was silent for {seconds} s. It must flush each reply; if it is only slow, raise --reply-seconds"
                        );
                    }
                    Err(RecvTimeoutError::Disconnected) => match self.process.wait(LAST_WORDS) {
                        Some(status) => break format!("ended before it answered ({status})"),
                        None => break "closed its output before it answered".to_owned(),
                    },
                },
            }
        };
        Err(self.refusal(&problem, request))
    }

    /// A program can end while something that it started holds its output open.
    fn listen(&mut self) -> Result<Vec<Vec<u8>>, RecvTimeoutError> {
        for _ in 0..self.patience.as_millis().div_ceil(LAST_WORDS.as_millis()) {
            match self.output.recv_timeout(LAST_WORDS) {
                Err(RecvTimeoutError::Timeout) if self.process.wait(Duration::ZERO).is_some() => {
                    let last = self.output.recv_timeout(LAST_WORDS);
                    return last.map_err(|_| RecvTimeoutError::Disconnected);
                }
                Err(RecvTimeoutError::Timeout) => {}
                heard => return heard,
            }
        }
        Err(RecvTimeoutError::Timeout)
    }

    fn refusal(&self, problem: &str, request: &dyn Display) -> Error {
        let _ = self.errors_open.recv_timeout(LAST_WORDS);
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        let standard_error = String::from_utf8_lossy(errors.make_contiguous()).into_owned();
        Error::Program {
            problem: format!("the program {problem}"),
            request: excerpt(request),
            standard_error,
        }
    }
}

const STRAY: &str =
    "\n  Its standard output is for replies alone; write anything else to standard error";

fn show(line: &[u8]) -> String {
    excerpt(format!("`{}`", String::from_utf8_lossy(line).trim_end()))
}

/// Passes on all the lines that have come at once, which saves waking the reader for each.
fn read_lines(output: impl Read, heard: &SyncSender<Vec<Vec<u8>>>) -> Option<()> {
    let (mut output, mut lines) = (BufReader::with_capacity(1 << 16, output), Vec::new());
    loop {
        let mut line = Vec::new();
        let length =
            output.by_ref().take(LINE_BYTES_MAX as u64 + 1).read_until(b'\n', &mut line).ok()?;
        lines.push(Some(line).filter(|_| length > 0)?);
        if !output.buffer().contains(&b'\n') {
            heard.send(std::mem::take(&mut lines)).ok()?;
        }
    }
}

fn keep_end(mut stream: impl Read, kept: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = stream.read(&mut buffer) {
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(&buffer[..length]);
        let excess = kept.len().saturating_sub(ERROR_BYTES_MAX);
        kept.drain(..excess);
    }
}
