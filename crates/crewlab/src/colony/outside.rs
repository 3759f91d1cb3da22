//! Which decider outside the process answers for the pawns.

use std::fmt;
use std::time::Duration;

use crewlab_colony::Decider;

use super::chat::Chat;
use super::program::Program;
use crate::Result;

const TIMEOUT_DEFAULT: Duration = Duration::from_secs(30);
/// Far longer than anyone waits, and short enough to add to any clock.
const TIMEOUT_MAX: Duration = Duration::from_secs(24 * 60 * 60);

/// A program or a chat endpoint that answers for every pawn.
///
/// Only the user names one: no file can make crewlab start a program or reach a server.
#[derive(Clone, PartialEq, Eq)]
pub struct Outside {
    way: Way,
    timeout: Duration,
    key: Option<String>,
    sends_schema: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Way {
    Program(Vec<String>),
    Chat { url: String, model: String },
}

impl Outside {
    /// A program and its arguments. It reads one question a line, and writes one answer a line.
    pub fn program(command: Vec<String>) -> Self {
        Self::new(Way::Program(command))
    }

    /// An OpenAI-compatible server, by its base URL (usually ending in `/v1`) and a model's name.
    pub fn chat(url: impl Into<String>, model: impl Into<String>) -> Self {
        Self::new(Way::Chat { url: url.into(), model: model.into() })
    }

    fn new(way: Way) -> Self {
        Self { way, timeout: TIMEOUT_DEFAULT, key: None, sends_schema: true }
    }

    /// How long one call may take: 30 seconds by default, and a day at most.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.min(TIMEOUT_MAX), ..self }
    }

    /// The bearer token for a chat server. It is never recorded.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()).filter(|key| !key.is_empty()), ..self }
    }

    /// Leaves the JSON schema of an answer out of chat requests, for a server that refuses one.
    #[must_use]
    pub fn without_schema(self) -> Self {
        Self { sends_schema: false, ..self }
    }

    pub(super) fn connect(&self) -> Result<Box<dyn Decider>> {
        Ok(match &self.way {
            Way::Program(command) => Box::new(Program::start(command, self.timeout)?),
            Way::Chat { url, model } => Box::new(Chat {
                endpoint: super::chat::endpoint(url)?,
                model: model.clone(),
                key: self.key.clone(),
                sends_schema: self.sends_schema,
                timeout: self.timeout,
                agent: crate::http::agent(self.timeout),
            }),
        })
    }
}

impl fmt::Debug for Outside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outside").field("way", &self.way).finish_non_exhaustive()
    }
}

/// The time at which a call's wait began or has got to.
#[expect(
    clippy::disallowed_methods,
    reason = "a timeout needs a clock, and its effect is recorded"
)]
pub(super) fn now() -> std::time::Instant {
    std::time::Instant::now()
}

pub(super) fn timed_out(timeout: Duration) -> String {
    format!("no reply within {} s", timeout.as_secs_f64())
}
