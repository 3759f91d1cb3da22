//! Adds up what a search learns, and turns it into an [`Exploration`].

use crewlab_model::{Model, Outcome};
use rayon::prelude::*;

use crate::causes::Causes;
use crate::explorer::Watched;
use crate::unsettled::Doubts;
use crate::{Count, Error, Exploration, Explorer, MaxFaults, Method, Stop, VerdictTally};

/// How many schedules are run between looks at the results. It is fixed, so that where a search
/// stops does not depend on the number of threads.
pub(crate) const BATCH: usize = 256;

pub(crate) struct Ledger<'a, M: Model> {
    explorer: &'a Explorer<'a, M>,
    watched: &'a Watched,
    pub(crate) causes: Causes<'a, M>,
    pub(crate) doubts: Doubts<'a, M>,
    pub(crate) so_far: Exploration<M::Fault>,
}

impl<'a, M: Model> Ledger<'a, M> {
    pub(crate) fn new(explorer: &'a Explorer<'a, M>, watched: &'a Watched, method: Method) -> Self {
        let so_far = Exploration {
            space: explorer.space.clone(),
            self_contained: explorer.model.is_self_contained(),
            states: (method == Method::Merged).then_some(0),
            runs: (method != Method::Merged).then_some(0),
            ..Exploration::new(method, explorer.space.max_faults, [])
        };
        let causes = Causes::new(explorer, watched);
        let doubts = Doubts::new(explorer.model, watched.always(explorer.model));
        let mut ledger = Self { explorer, watched, causes, doubts, so_far };
        ledger.clear_counts();
        ledger
    }

    pub(crate) fn clear_counts(&mut self) {
        let tally = |(place, id): &(usize, String)| VerdictTally {
            sometimes: self.explorer.model.is_sometimes(*place),
            ..VerdictTally::new(id.clone())
        };
        self.so_far.verdicts = self.watched.0.iter().map(tally).collect();
        self.so_far.schedules = Count::default();
        self.so_far.failing = Count::default();
    }

    /// Counts `schedules` that all end in `outcomes`.
    pub(crate) fn count(&mut self, outcomes: &[Outcome], schedules: &Count) {
        self.so_far.schedules += schedules;
        if self.watched.any_fails(outcomes) {
            self.so_far.failing += schedules;
        }
        for ((place, _), tally) in self.watched.0.iter().zip(&mut self.so_far.verdicts) {
            *match outcomes.get(*place) {
                Some(Outcome::Pass) => &mut tally.passing,
                Some(Outcome::Fail) => &mut tally.failing,
                Some(Outcome::Unknown) | None => &mut tally.unknown,
            } += schedules;
        }
    }

    pub(crate) fn runs(&self) -> u64 {
        self.so_far.runs.unwrap_or(0)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.so_far.stopped.is_some()
    }

    /// Whether the search has what it came for.
    pub(crate) fn is_settled(&self) -> bool {
        !self.explorer.all && self.causes.any()
    }

    /// Runs the schedule with no faults, whose refusal is an error, and counts it in the first shard.
    pub(crate) fn run_fault_free(&mut self) -> Result<(), Error> {
        let outcomes = self.explorer.model.judge(&[])?;
        if self.explorer.part().owns(0) {
            self.so_far.runs = Some(1);
            self.count(&outcomes, &1.into());
        }
        self.so_far.covered = Some(MaxFaults::UpTo(0));
        self.doubts.offer(&[], &outcomes);
        self.causes.offer(&[], &outcomes)
    }

    /// Runs the schedule that `make` gives for each of `items`, and takes in the results in order.
    /// Returns the schedules that the model accepted.
    pub(crate) fn run_batch<T: Sync>(
        &mut self,
        items: &[T],
        parallel: bool,
        make: impl Fn(&T) -> Vec<M::Fault> + Sync,
    ) -> Result<Vec<Vec<M::Fault>>, Error> {
        let Explorer { model, limits, .. } = self.explorer;
        let allowed = usize::try_from(limits.steps.saturating_sub(self.runs()));
        let (now, beyond) = items.split_at(allowed.unwrap_or(usize::MAX).min(items.len()));
        let run = |item: &T| match limits.interruption() {
            Some(stop) => Err(stop),
            None => {
                let schedule = make(item);
                Ok((model.judge(&schedule), schedule))
            }
        };
        // A decider outside the process holds one conversation at a time.
        let results: Vec<_> = if parallel && model.is_self_contained() {
            now.par_iter().map(run).collect()
        } else {
            now.iter().map(run).collect()
        };
        self.so_far.stopped = (!beyond.is_empty()).then_some(Stop::Steps);
        let mut accepted = Vec::new();
        for result in results {
            match result {
                Err(stop) => self.so_far.stopped = Some(stop),
                Ok((judged, schedule)) => {
                    self.so_far.runs = Some(self.runs() + 1);
                    let Ok(outcomes) = judged else { continue };
                    self.count(&outcomes, &1.into());
                    self.doubts.offer(&schedule, &outcomes);
                    self.causes.offer(&schedule, &outcomes)?;
                    accepted.push(schedule);
                }
            }
        }
        Ok(accepted)
    }

    pub(crate) fn close(mut self) -> Exploration<M::Fault> {
        self.so_far.counterexamples = self.causes.into_counterexamples();
        self.so_far.unsettled = self.doubts.found;
        self.so_far.conclude()
    }
}
