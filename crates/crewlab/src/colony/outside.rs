//! Which decider outside the process answers for the pawns.

use std::fmt;
use std::time::Duration;

use crewlab_host::Chat;

use super::chat::ChatModel;
use super::connection::Connection;
use super::program::Program;
use crate::{Error, Result};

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
    tokens_max: Option<u32>,
}

#[derive(Clone, PartialEq, Eq)]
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
        Self { way, timeout: TIMEOUT_DEFAULT, key: None, sends_schema: true, tokens_max: None }
    }

    /// How long one call may take: 30 seconds by default, and a day at most.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.min(TIMEOUT_MAX), ..self }
    }

    /// The bearer token for a chat server. It is never recorded, whoever repeats it.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()).filter(|key| !key.is_empty()), ..self }
    }

    /// Leaves the JSON schema of an answer out of chat requests, for a server that refuses one.
    #[must_use]
    pub fn without_schema(self) -> Self {
        Self { sends_schema: false, ..self }
    }

    /// The most tokens that a chat model may spend on one reply. By default the server decides.
    #[must_use]
    pub fn with_max_tokens(self, tokens: u32) -> Self {
        Self { tokens_max: Some(tokens), ..self }
    }

    pub(super) fn connect(&self) -> Result<Connection> {
        let Self { timeout, sends_schema, tokens_max, .. } = *self;
        Ok(match &self.way {
            Way::Program(command) => {
                Connection::new(Program::start(command, timeout, self.key.iter().collect())?)
            }
            Way::Chat { url, model } => {
                let chat = Chat::new(url, model, self.key.as_deref()).ok_or_else(|| {
                    Error::usage(
                        "the decider's URL is not an http or https URL",
                        "give the server's base, such as http://127.0.0.1:8080/v1",
                    )
                })?;
                Connection::new(ChatModel { chat, sends_schema, tokens_max, timeout })
            }
        })
    }
}

impl fmt::Debug for Outside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outside").finish_non_exhaustive()
    }
}
