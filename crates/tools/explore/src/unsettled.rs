//! The schedules that leave a verdict unknown, which keep a search from being a proof.

use crewlab_model::{Chain, Model, Outcome, Verdict};
use serde::{Deserialize, Serialize};

/// How many schedules that leave one verdict unknown are run again, to learn why they do.
const LOOKS_MAX: usize = 16;

/// Something that a search left open. While there is any, nothing is proved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unsettled<F> {
    /// The verdict that it concerns, unless it concerns them all.
    pub verdict: Option<String>,
    /// What is open, and what would settle it.
    pub explanation: String,
    /// A schedule that shows it, where one can.
    pub schedule: Option<Vec<F>>,
    /// How many faults that has, if it also lists free choices.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub faults: Option<usize>,
    /// If that run ends with something owed, the instant at which it falls due.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<u64>,
    /// Sentences for a person, which a caller that knows the model adds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub story: Vec<String>,
}

impl<F> Unsettled<F> {
    /// One with no schedule yet.
    pub fn new(verdict: Option<String>, explanation: &str) -> Self {
        let explanation = explanation.to_owned();
        Self { verdict, explanation, schedule: None, faults: None, due: None, story: Vec::new() }
    }

    /// A `schedule` whose run left `verdict` unknown.
    pub fn shown_by(schedule: Vec<F>, verdict: &Verdict) -> Self {
        let open = Self::new(Some(verdict.id.clone()), &verdict.explanation);
        Self { schedule: Some(schedule), due: verdict.due, ..open }
    }

    pub(crate) fn faults(&self) -> Option<usize> {
        self.faults.or(self.schedule.as_ref().map(Vec::len))
    }

    /// Joins `kept`, which holds for each verdict the shortest schedule that leaves it owing, and
    /// the shortest that leaves it unknown for another reason.
    pub(crate) fn join(self, kept: &mut Vec<Self>) {
        let is_alike =
            |it: &&mut Self| it.verdict == self.verdict && it.due.is_some() == self.due.is_some();
        match kept.iter_mut().find(is_alike) {
            Some(known) if self.faults() < known.faults() => *known = self,
            Some(_) => {}
            None => kept.push(self),
        }
        kept.sort_by_key(Self::faults);
    }
}

/// Turns schedules that leave a verdict unknown into [`Unsettled`]s.
pub(crate) struct Doubts<'a, M: Model> {
    model: &'a M,
    /// The place of each verdict that every run must settle, and the schedules looked at for it.
    looked_at: Vec<(usize, Vec<Vec<M::Fault>>)>,
    pub(crate) found: Vec<Unsettled<M::Fault>>,
}

impl<'a, M: Model> Doubts<'a, M> {
    pub(crate) fn new(model: &'a M, places: impl Iterator<Item = usize>) -> Self {
        Self {
            model,
            looked_at: places.map(|place| (place, Vec::new())).collect(),
            found: Vec::new(),
        }
    }

    pub(crate) fn offer(&mut self, schedule: &[M::Fault], outcomes: &[Outcome]) {
        // Each look at a decider outside the process costs its owner more questions.
        let most = if self.model.is_self_contained() { LOOKS_MAX } else { 1 };
        let mut report = None;
        for (place, seen) in &mut self.looked_at {
            if outcomes.get(*place) != Some(&Outcome::Unknown)
                || seen.len() >= most
                || seen.iter().any(|known| known == schedule)
            {
                continue;
            }
            seen.push(schedule.to_vec());
            let report = report.get_or_insert_with(|| self.model.run(schedule, &mut Chain::off()));
            let verdict = report.as_ref().ok().and_then(|report| report.verdicts.get(*place));
            if let Some(verdict) = verdict.filter(|verdict| verdict.result == Outcome::Unknown) {
                let faults = schedule.iter().filter(|entry| !self.model.is_free(entry)).count();
                let faults = (faults < schedule.len()).then_some(faults);
                Unsettled { faults, ..Unsettled::shown_by(schedule.to_vec(), verdict) }
                    .join(&mut self.found);
            }
        }
    }
}
