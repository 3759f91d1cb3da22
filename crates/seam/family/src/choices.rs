//! What can happen next in a run, for a person to choose from.

use serde_json::Value;

/// The ways on from one instant of a run. Each, added to `before`, makes a schedule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// The schedule that leads to that instant.
    pub before: Vec<Value>,
    /// What can come next.
    pub open: Vec<Choice>,
}

/// One of the [`Choices`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// As a schedule holds it.
    pub entry: Value,
    /// The same in words.
    pub sentence: String,
    /// Whether something goes wrong in it.
    pub is_fault: bool,
}
