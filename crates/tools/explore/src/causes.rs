//! Turns failing schedules into confirmed counterexamples that differ in cause.

use crewlab_model::{Chain, Model, Outcome};
use indexmap::IndexMap;

use crate::counterexample::FAULTS;
use crate::explorer::Watched;
use crate::shrink::{fails_at, no_fault_is_spare, reduce};
use crate::{Counterexample, Error, Explorer};

/// One way to fail: the place of a verdict, and an effect.
type Way = (usize, Option<String>);

pub(crate) struct Causes<'a, M: Model> {
    explorer: &'a Explorer<'a, M>,
    watched: &'a Watched,
    pub(crate) found: Vec<Counterexample<M::Fault>>,
    /// The sorted causes known to fail each way, filed under the first of them.
    known: IndexMap<Way, IndexMap<Option<String>, Vec<Vec<String>>>>,
}

impl<'a, M: Model> Causes<'a, M> {
    pub(crate) fn new(explorer: &'a Explorer<'a, M>, watched: &'a Watched) -> Self {
        Self { explorer, watched, found: Vec::new(), known: IndexMap::new() }
    }

    pub(crate) fn any(&self) -> bool {
        !self.found.is_empty()
    }

    fn is_full(&self) -> bool {
        self.found.len() >= self.explorer.counterexamples_max()
    }

    /// Keeps `schedule`, shrunk, for each failure in `outcomes` that nothing kept explains.
    pub(crate) fn offer(
        &mut self,
        schedule: &[M::Fault],
        outcomes: &[Outcome],
    ) -> Result<(), Error> {
        if self.is_full() || !self.watched.any_fails(outcomes) {
            return Ok(());
        }
        let cause = self.cause_of(schedule);
        for (place, id) in self.watched.failing(outcomes) {
            for effect in self.effects_of(schedule, id) {
                // An interrupted search still owes its first counterexample, but no more.
                let late = self.any() && self.explorer.limits.interruption().is_some();
                let way = (*place, effect);
                if !late && !self.is_full() && !self.explains(&way, &cause) {
                    self.shrink_and_confirm(schedule, id, way)?;
                }
            }
        }
        Ok(())
    }

    fn shrink_and_confirm(
        &mut self,
        schedule: &[M::Fault],
        id: &str,
        way: Way,
    ) -> Result<(), Error> {
        let Explorer { model, limits, .. } = self.explorer;
        let fails = |schedule: &[M::Fault]| {
            fails_at(*model, schedule, way.0) && self.effects_of(schedule, id).contains(&way.1)
        };
        let (schedule, _) = reduce(*model, schedule, limits, &fails);
        let cause = self.cause_of(&schedule);
        if self.explains(&way, &cause) {
            return Ok(());
        }
        let report = model.run(&schedule, &mut Chain::off());
        let verdicts = report.map(|report| report.verdicts).unwrap_or_default();
        let Some(verdict) = verdicts.get(way.0).filter(|verdict| verdict.result == Outcome::Fail)
        else {
            // A decider outside the process may simply have answered differently.
            if !model.is_self_contained() {
                return Ok(());
            }
            return Err(Error::Unconfirmed {
                verdict: id.into(),
                schedule: format!("{schedule:?}"),
            });
        };
        let minimal = limits.interruption().is_none() && no_fault_is_spare(&schedule, fails);
        let outcomes: Vec<Outcome> = verdicts.iter().map(|verdict| verdict.result).collect();
        let failing: Vec<_> = self.watched.failing(&outcomes).collect();
        if self.explorer.effects.is_some() {
            self.remember(way.clone(), &cause);
        } else {
            failing.iter().for_each(|(place, _)| self.remember((*place, None), &cause));
        }
        let faults =
            (cause.len() < schedule.len()).then(|| (FAULTS.to_owned(), cause.len().into()));
        self.found.push(Counterexample {
            verdict: id.into(),
            schedule,
            explanation: verdict.explanation.clone(),
            fails: failing.iter().map(|(_, id)| id.clone()).collect(),
            cause,
            effect: way.1,
            minimal,
            story: Vec::new(),
            details: faults.into_iter().collect(),
        });
        Ok(())
    }

    fn cause_of(&self, schedule: &[M::Fault]) -> Vec<String> {
        let faults = schedule.iter().filter(|entry| !self.explorer.model.is_free(entry));
        let mut cause: Vec<String> = faults.map(&self.explorer.cause).collect();
        cause.sort_unstable();
        cause
    }

    fn effects_of(&self, schedule: &[M::Fault], id: &str) -> Vec<Option<String>> {
        match self.explorer.effects.as_ref().map(|effects| effects(schedule, id)) {
            Some(effects) if !effects.is_empty() => effects.into_iter().map(Some).collect(),
            _ => vec![None],
        }
    }

    fn remember(&mut self, way: Way, cause: &[String]) {
        let filed = self.known.entry(way).or_default();
        filed.entry(cause.first().cloned()).or_default().push(cause.to_vec());
    }

    /// Whether a part of `cause` is already known to fail this way.
    fn explains(&self, way: &Way, cause: &[String]) -> bool {
        let Some(filed) = self.known.get(way) else { return false };
        let firsts = std::iter::once(None).chain(cause.iter().cloned().map(Some));
        firsts.filter_map(|first| filed.get(&first)).flatten().any(|part| is_within(part, cause))
    }
}

/// Whether sorted `whole` holds all of sorted `part`, counting repeats.
pub(crate) fn is_within(part: &[String], whole: &[String]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|wanted| rest.any(|cause| cause == wanted))
}
