//! What a pawn may say. The JSON of these types is stored.

use crewlab_haul::CallId;
use crewlab_source::Source;
use serde::{Deserialize, Serialize};

/// What is kept of a reason, or of text that could not be read.
const TEXT_CHARS_MAX: usize = 400;

/// All that one call brought back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Response {
    /// The reply to this call.
    pub reply: Reply,
    /// What arrived meanwhile for calls that had run out of time. It is logged, and nothing more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub late: Vec<String>,
}

impl Response {
    /// Adds lines that came too late for earlier calls.
    #[must_use]
    pub fn with_late(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.late.extend(lines.into_iter().map(|line| clip(&line)));
        self
    }
}

impl From<Reply> for Response {
    fn from(reply: Reply) -> Self {
        Self { reply, late: Vec::new() }
    }
}

/// What an outside decider said to one call. Its JSON is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recorded {
    pub(crate) agreement: u64,
    pub(crate) call: u32,
    pub(crate) response: Response,
}

impl Recorded {
    /// What was said.
    pub fn response(&self) -> &Response {
        &self.response
    }

    pub(crate) fn new(call: CallId, response: Response) -> Self {
        Self { agreement: call.agreement.0, call: call.number, response }
    }
}

/// What a decider made of a question. Only an `Answer` can be consent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Reply {
    /// A well-formed answer. It may still be out of bounds.
    Answer(Answer),
    /// Text that is no answer.
    #[non_exhaustive]
    Malformed {
        /// Its beginning.
        text: String,
        /// What is wrong with it.
        problem: String,
    },
    /// Nothing came, for this reason: a timeout, an HTTP status, a program that ended.
    Missing(String),
}

impl Reply {
    /// Reads one JSON [`Answer`], bare or in a Markdown fence. Nothing is guessed from prose.
    pub fn parse(text: &str) -> Self {
        let bare = text.trim();
        let fenced = bare.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let json = fenced.map_or(bare, |inside| inside.strip_prefix("json").unwrap_or(inside));
        // Serde would also take a list of the values in order.
        if !json.trim_start().starts_with('{') {
            return Self::malformed(text, "it is not a JSON object");
        }
        match Source::new("reply", json).json::<Answer>() {
            Ok(answer) => Self::Answer(Answer { reason: clip(&answer.reason), ..answer }),
            Err(problem) => Self::malformed(text, &problem.message),
        }
    }

    /// Keeps the beginning of the reason why nothing came.
    pub fn missing(problem: &str) -> Self {
        Self::Missing(clip(problem))
    }

    /// Keeps the beginning of `text`, which is no answer because of `problem`.
    pub fn malformed(text: &str, problem: &str) -> Self {
        Self::Malformed { text: clip(text), problem: clip(problem) }
    }
}

/// One answer, as a script or an outside decider writes it.
///
/// A counter names the terms that it changes. Any other answer may repeat terms, but an `accept`
/// that names different ones is not consent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Answer {
    /// The call that this answers. If it names another, the answer is unusable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// The decision.
    pub answer: Word,
    /// Why, in the pawn's words.
    #[serde(default)]
    pub reason: String,
    /// Another stack, from the question's options.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stack: Option<String>,
    /// Another cell, from the question's options.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<String>,
    /// Units on each trip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quantity: Option<u32>,
    /// How many trips.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trips: Option<u32>,
    /// Ticks from consent to expiry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_limit: Option<u64>,
}

impl Answer {
    /// An answer that names no terms.
    pub fn new(answer: Word, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self {
            call: None,
            answer,
            reason,
            stack: None,
            cell: None,
            quantity: None,
            trips: None,
            time_limit: None,
        }
    }
}

/// The decision in an [`Answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Word {
    /// Consent to an offer.
    Accept,
    /// Turn an offer down.
    Refuse,
    /// Name other terms.
    Counter,
    /// Carry on, at a review.
    Continue,
    /// Stop, at a review.
    Withdraw,
}

fn clip(text: &str) -> String {
    match text.char_indices().nth(TEXT_CHARS_MAX) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
