//! The trait for anything that runs a whole schedule.

use std::fmt::Debug;
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Chain, Outcome, Verdict};

/// A system whose run depends on nothing but itself and a schedule of faults.
pub trait Model: Sync {
    /// One thing that goes wrong. Its JSON form is what schedule files and receipts hold.
    type Fault: Clone + Debug + Eq + Hash + Send + Sync + Serialize + DeserializeOwned;

    /// The ids of the verdicts that every run reports, in the order it reports them.
    fn verdict_ids(&self) -> Vec<String>;

    /// The last instant of a run, in the model's own unit of time.
    fn horizon(&self) -> u64;

    /// Runs under `schedule`, recording every event in `chain`.
    ///
    /// # Errors
    /// When the schedule means nothing to this model. A run that goes badly is a [`Report`].
    fn run(&self, schedule: &[Self::Fault], chain: &mut Chain) -> Result<Report, Rejected>;

    /// The results of [`run`](Self::run) alone. Searches call this millions of times, so a model
    /// that can skip its prose should.
    ///
    /// # Errors
    /// As `run`.
    fn judge(&self, schedule: &[Self::Fault]) -> Result<Vec<Outcome>, Rejected> {
        let report = self.run(schedule, &mut Chain::off())?;
        Ok(report.verdicts.iter().map(|verdict| verdict.result).collect())
    }

    /// The faults worth adding to `schedule`, in a fixed order. Sampling draws from these.
    fn faults(&self, _schedule: &[Self::Fault]) -> Vec<Self::Fault> {
        Vec::new()
    }

    /// Strictly milder forms of `fault` (a shorter delay, say), mildest first, for shrinking.
    fn milder(&self, _fault: &Self::Fault) -> Vec<Self::Fault> {
        Vec::new()
    }

    /// Whether this entry of a schedule is no fault, but a choice that any run may make, such as an
    /// order of turns. See [`Stepwise::free_choices`](crate::Stepwise::free_choices).
    fn is_free(&self, _entry: &Self::Fault) -> bool {
        false
    }

    /// Whether the verdict at this position asks only that some run pass it. Any other verdict
    /// that a run leaves unknown keeps a search from being a proof.
    fn is_sometimes(&self, _verdict: usize) -> bool {
        false
    }

    /// Whether every decision is made inside this process. A model that asks a service or a
    /// language model can be broken, but never proved.
    fn is_self_contained(&self) -> bool {
        true
    }
}

/// What one run came to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// One verdict for each of [`Model::verdict_ids`].
    pub verdicts: Vec<Verdict>,
    /// Named counts of what the run spent, in the model's order.
    pub costs: Vec<(String, u64)>,
}

impl Report {
    /// A report with no costs.
    pub fn new(verdicts: Vec<Verdict>) -> Self {
        Self { verdicts, costs: Vec::new() }
    }

    /// Adds named costs.
    #[must_use]
    pub fn with_costs<N: Into<String>>(
        mut self,
        costs: impl IntoIterator<Item = (N, u64)>,
    ) -> Self {
        self.costs.extend(costs.into_iter().map(|(name, amount)| (name.into(), amount)));
        self
    }

    /// The worst result among the verdicts.
    pub fn outcome(&self) -> Outcome {
        Outcome::worst(self.verdicts.iter().map(|verdict| verdict.result))
    }

    /// The verdict with this id.
    pub fn verdict(&self, id: &str) -> Option<&Verdict> {
        self.verdicts.iter().find(|verdict| verdict.id == id)
    }
}

/// A schedule that a model cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct Rejected {
    /// Which fault is at fault, why, and what to change.
    pub reason: String,
}

impl Rejected {
    /// Refuses a schedule for `reason`.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into() }
    }
}
