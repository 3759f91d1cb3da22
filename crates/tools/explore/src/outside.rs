//! Lets a model with a search of its own report it as any other is reported.

use crewlab_model::Verdict;
use indexmap::IndexMap;

use crate::{
    Conclusion, Count, Counterexample, Exploration, MaxFaults, Method, Shrunk, Space, Tolerance,
    VerdictTally,
};

/// The key, among a counterexample's details, of its number of faults.
pub(crate) const FAULTS: &str = "faults";

impl<F> Exploration<F> {
    /// A search of `verdicts` that has covered nothing yet. Fill it in, and then
    /// [`conclude`](Self::conclude).
    pub fn new(
        method: Method,
        max_faults: MaxFaults,
        verdicts: impl IntoIterator<Item = String>,
    ) -> Self {
        let none = Count::default;
        Self {
            result: Conclusion::Undecided,
            recorded: None,
            method,
            space: Space { max_faults, bounds: IndexMap::new(), shard: None },
            covered: None,
            stopped: None,
            advice: None,
            self_contained: true,
            states: None,
            runs: None,
            schedules: none(),
            failing: none(),
            verdicts: verdicts.into_iter().map(VerdictTally::new).collect(),
            counterexamples: Vec::new(),
            unsettled: Vec::new(),
            unused: Vec::new(),
            tolerance: Vec::new(),
        }
    }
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

impl<F> Shrunk<F> {
    /// A `schedule` that still fails `verdict`, and lists free steps among its faults, whose numbers
    /// before and after are `faults`.
    pub fn among_free_steps(
        verdict: &Verdict,
        schedule: Vec<F>,
        faults: (usize, usize),
        minimal: bool,
        runs: u64,
    ) -> Self {
        let (verdict, explanation) = (verdict.id.clone(), verdict.explanation.clone());
        Self {
            schedule,
            verdict,
            explanation,
            faults_before: faults.0,
            faults: Some(faults.1),
            minimal,
            runs,
            story: Vec::new(),
        }
    }
}

impl Tolerance {
    /// A tolerance with these fields.
    pub fn new(kind: impl Into<String>, survives: Option<MaxFaults>, exact: bool) -> Self {
        Self { kind: kind.into(), survives, exact }
    }
}
