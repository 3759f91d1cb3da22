//! Whoever answers for a pawn.

use crate::{Question, Reply, Response};

/// Answers for every pawn from outside the colony: a program, a language model, a person.
///
/// The colony's clock stands still meanwhile. Whatever comes back is recorded.
pub trait Decider {
    /// Answers `question`, or says why it cannot.
    fn decide(&mut self, question: &Question) -> Response;
}

impl<F: FnMut(&Question) -> Reply> Decider for F {
    fn decide(&mut self, question: &Question) -> Response {
        self(question).into()
    }
}
