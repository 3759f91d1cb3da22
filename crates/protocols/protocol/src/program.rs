//! The code of a protocol, wherever it runs.

use crate::{Description, Error, Json, Name, Reply, Request};

/// Answers for the nodes and monitors of one protocol. A [`System`](crate::System) is one, and so is
/// a stored table of [`StoredSteps`](crate::StoredSteps).
pub trait Program: Send + Sync {
    /// The parts of the protocol.
    fn description(&self) -> &Description;

    /// One reply for each request, in order.
    ///
    /// # Errors
    /// When the program cannot answer. An error in a node's own code is a reply.
    fn answer(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error>;

    /// As [`answer`](Self::answer), from a copy of the program that has not seen these requests.
    ///
    /// # Errors
    /// As `answer`.
    fn answer_again(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        self.answer(requests)
    }

    /// Groups of nodes that differ only in their names.
    fn interchangeable(&self) -> &[Vec<Name>] {
        &[]
    }

    /// `value` as `who` would write it, after names in it were swapped: with its sets sorted again.
    /// `None` if `who` cannot read it.
    fn rewrite(&self, _who: &str, _part: Part, value: Json) -> Option<Json> {
        Some(value)
    }
}

/// Which of its own types a node or monitor reads a value as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Its state.
    State,
    /// Its disk.
    Disk,
    /// A message to it.
    Message,
}
