//! Requests, their ids, and what a caller says to make one safe to repeat.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::SaveError;

const ID_BYTES_MAX: usize = 64;

/// The name of a request: 1 to 64 ASCII letters, digits, `-` or `_`, other than `init`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct RequestId(String);

impl RequestId {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The id given to a request whose caller chose none.
    pub(crate) fn numbered(number: usize) -> Self {
        Self(format!("request-{number}"))
    }
}

impl FromStr for RequestId {
    type Err = SaveError;

    fn from_str(text: &str) -> Result<Self, SaveError> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        let fits = (1..=ID_BYTES_MAX).contains(&text.len());
        if fits && text != "init" && text.bytes().all(is_allowed) {
            Ok(Self(text.to_owned()))
        } else {
            Err(SaveError::InvalidRequestId { id: text.chars().take(ID_BYTES_MAX + 1).collect() })
        }
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// One request of a history. The one at index `i` has its intent at revision `2i + 1` and its
/// completion at `2i + 2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub(crate) id: RequestId,
    pub(crate) command: Vec<u8>,
    pub(crate) outcome: Option<Vec<u8>>,
}

impl Request {
    /// Its name, which no other request of the history has.
    pub fn id(&self) -> &RequestId {
        &self.id
    }

    /// What was asked.
    pub fn command(&self) -> &[u8] {
        &self.command
    }

    /// What came of it; `None` while it is pending.
    pub fn outcome(&self) -> Option<&[u8]> {
        self.outcome.as_deref()
    }
}

/// What a caller says about a request besides its command. Scripts give both parts; a person at a
/// terminal may give neither.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guard {
    /// With an id, a repeated request is answered from the history and never runs twice.
    pub id: Option<RequestId>,
    /// With a revision, a request is refused if the save has changed since the caller looked.
    pub revision: Option<u64>,
}

impl Guard {
    /// A guard with these parts.
    pub fn new(id: Option<RequestId>, revision: Option<u64>) -> Self {
        Self { id, revision }
    }
}
