//! A failure that a search found.

use crewlab_model::Verdict;
use serde::{Deserialize, Serialize};

/// The key, among a counterexample's details, of its number of faults.
pub(crate) const FAULTS: &str = "faults";

/// A schedule that fails a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counterexample<F> {
    /// The verdict that it was shrunk for.
    pub verdict: String,
    /// The faults.
    pub schedule: Vec<F>,
    /// What the confirming run said of that verdict.
    pub explanation: String,
    /// Every verdict that it fails.
    pub fails: Vec<String>,
    /// The cause of each fault, sorted. See [`Explorer::cause`](crate::Explorer::cause).
    pub cause: Vec<String>,
    /// Which way the verdict fails. See [`Explorer::effects`](crate::Explorer::effects).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<String>,
    /// Whether a separate check found that no one fault can be removed.
    pub minimal: bool,
    /// Sentences for a person, which a caller that knows the model adds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub story: Vec<String>,
    /// Further JSON keys from that caller, such as an exact threshold.
    #[serde(flatten)]
    pub details: serde_json::Map<String, serde_json::Value>,
}

impl<F> Counterexample<F> {
    /// A `schedule` that fails `verdict`, and lists free steps among its `faults` faults.
    pub fn among_free_steps(verdict: &Verdict, schedule: Vec<F>, faults: u32) -> Self {
        Self {
            verdict: verdict.id.clone(),
            schedule,
            explanation: verdict.explanation.clone(),
            fails: vec![verdict.id.clone()],
            cause: Vec::new(),
            effect: None,
            minimal: false,
            story: Vec::new(),
            details: [(FAULTS.to_owned(), faults.into())].into_iter().collect(),
        }
    }

    /// How many faults it takes.
    pub fn faults(&self) -> usize {
        let stated = self.details.get(FAULTS).and_then(serde_json::Value::as_u64);
        stated.map_or(self.schedule.len(), |faults| faults as usize)
    }
}
