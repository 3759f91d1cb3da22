//! Makes a failing schedule as short and as mild as it can be.

use crewlab_model::{Chain, Model, Outcome, Verdict};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Error, Explorer, Limits};

/// A schedule after shrinking.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shrunk<F> {
    /// The faults that are left.
    pub schedule: Vec<F>,
    /// The verdict that they still fail.
    pub verdict: String,
    /// What the confirming run said of it.
    pub explanation: String,
    /// How many faults there were.
    pub faults_before: usize,
    /// How many there are now, where the schedule lists free steps too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub faults: Option<usize>,
    /// Whether a separate check found that no one fault can be removed. It is false only if the
    /// shrinking was interrupted, or the model's answers vary.
    pub minimal: bool,
    /// How many distinct schedules were tried.
    pub runs: u64,
    /// Sentences for a person, which a caller that knows the model adds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub story: Vec<String>,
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

    /// The same result with each fault as JSON.
    pub fn into_json(self) -> Shrunk<Value>
    where
        F: Serialize,
    {
        serde_json::from_value(json!(self)).expect("a result reads back from its JSON form")
    }
}

impl<M: Model> Explorer<'_, M> {
    /// Removes faults from `schedule`, and makes the rest [`milder`](Model::milder), while it still
    /// fails one verdict: the first of the [`verdicts`](Self::verdicts) that the faults are to blame
    /// for, or else the first that fails.
    ///
    /// # Errors
    /// If the model rejects `schedule`, or it fails none of those verdicts.
    pub fn shrink(&self, schedule: &[M::Fault]) -> Result<Shrunk<M::Fault>, Error> {
        let watched = self.watched()?;
        let (outcomes, fault_free) = (self.model.judge(schedule)?, self.model.judge(&[])?);
        let (place, id) = watched
            .failing(&outcomes)
            .min_by_key(|(place, _)| fault_free.get(*place) == Some(&Outcome::Fail))
            .ok_or_else(|| Error::NotFailing {
                verdicts: watched.0.iter().map(|(_, id)| format!("`{id}`")).collect(),
            })?;
        let fails = |schedule: &[M::Fault]| fails_at(self.model, schedule, *place);
        let (shrunk, runs) = reduce(self.model, schedule, &self.limits, &fails);
        let report = self.model.run(&shrunk, &mut Chain::off())?;
        let Some(Verdict { result: Outcome::Fail, explanation, .. }) = report.verdict(id) else {
            return Err(Error::Unconfirmed {
                verdict: id.clone(),
                schedule: format!("{shrunk:?}"),
            });
        };
        let count = |all: &[M::Fault]| all.iter().filter(|it| !self.model.is_free(it)).count();
        Ok(Shrunk {
            minimal: self.limits.interruption().is_none() && no_fault_is_spare(&shrunk, fails),
            faults: Some(count(&shrunk)).filter(|&faults| faults < shrunk.len()),
            schedule: shrunk,
            verdict: id.clone(),
            explanation: explanation.clone(),
            faults_before: count(schedule),
            runs,
            story: Vec::new(),
        })
    }
}

/// Whether `schedule` fails `verdict`, and no longer does with any one fault removed. It runs each
/// of those schedules afresh, and shares nothing with the shrinker.
pub fn is_minimal<M: Model>(model: &M, schedule: &[M::Fault], verdict: &str) -> bool {
    model.verdict_ids().iter().position(|id| id == verdict).is_some_and(|place| {
        let fails = |schedule: &[M::Fault]| fails_at(model, schedule, place);
        fails(schedule) && no_fault_is_spare(schedule, fails)
    })
}

pub(crate) fn fails_at<M: Model>(model: &M, schedule: &[M::Fault], place: usize) -> bool {
    model.judge(schedule).is_ok_and(|outcomes| outcomes.get(place) == Some(&Outcome::Fail))
}

pub(crate) fn no_fault_is_spare<F: Clone>(schedule: &[F], fails: impl Fn(&[F]) -> bool) -> bool {
    (0..schedule.len()).all(|at| !fails(&[&schedule[..at], &schedule[at + 1..]].concat()))
}

/// Shrinks `schedule` for as long as it `fails`, and says how many schedules that took.
pub(crate) fn reduce<M: Model>(
    model: &M,
    schedule: &[M::Fault],
    limits: &Limits,
    fails: &dyn Fn(&[M::Fault]) -> bool,
) -> (Vec<M::Fault>, u64) {
    let mut reducer =
        Reducer { model, limits, fails, best: schedule.to_vec(), tried: IndexMap::new(), runs: 0 };
    // A milder fault can make another one spare, and the other way round.
    loop {
        let shorter = reducer.shorten();
        if !reducer.soften() && !shorter {
            return (reducer.best, reducer.runs);
        }
    }
}

/// Longer schedules are rarely tried twice, and remembering them all would be quadratic.
const REMEMBERED_FAULTS_MAX: usize = 64;

struct Reducer<'a, M: Model> {
    model: &'a M,
    limits: &'a Limits,
    fails: &'a dyn Fn(&[M::Fault]) -> bool,
    best: Vec<M::Fault>,
    tried: IndexMap<Vec<M::Fault>, bool>,
    runs: u64,
}

impl<M: Model> Reducer<'_, M> {
    /// Removes stretches of the list, halving their length down to single faults.
    fn shorten(&mut self) -> bool {
        let before = self.best.len();
        let mut stretch = before;
        while stretch > 0 {
            let mut start = 0;
            while start < self.best.len() {
                let end = (start + stretch).min(self.best.len());
                if !self.adopt([&self.best[..start], &self.best[end..]].concat()) {
                    start = end;
                }
            }
            stretch = (stretch / 2).min(self.best.len());
        }
        self.best.len() < before
    }

    /// Replaces each fault by the mildest form that will do.
    fn soften(&mut self) -> bool {
        let mut changed = false;
        for at in 0..self.best.len() {
            changed |= self.model.milder(&self.best[at]).into_iter().any(|milder| {
                let mut candidate = self.best.clone();
                candidate[at] = milder;
                candidate != self.best && self.adopt(candidate)
            });
        }
        changed
    }

    fn adopt(&mut self, candidate: Vec<M::Fault>) -> bool {
        if self.limits.interruption().is_some() {
            return false;
        }
        let fails = self.tried.get(&candidate).copied().unwrap_or_else(|| {
            self.runs += 1;
            (self.fails)(&candidate)
        });
        if candidate.len() <= REMEMBERED_FAULTS_MAX {
            self.tried.insert(candidate.clone(), fails);
        }
        if fails {
            self.best = candidate;
        }
        fails
    }
}
