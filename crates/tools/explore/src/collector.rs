//! Adds up what a search learns, and turns it into an [`Exploration`].

use crewlab_model::{Model, Outcome};
use rayon::prelude::*;

use crate::causes::Causes;
use crate::explorer::Watched;
use crate::unsettled::Doubts;
use crate::{Count, Error, Exploration, Explorer, MaxFaults, Method, Progress, Stop, VerdictTally};

/// How many schedules are run between looks at the results. It is fixed, so that where a search
/// stops does not depend on the number of threads.
pub(crate) const BATCH: usize = 256;

pub(crate) struct Collector<'a, M: Model> {
    explorer: &'a Explorer<'a, M>,
    pub(crate) watched: &'a Watched,
    /// Whether there are several threads.
    pub(crate) parallel: bool,
    pub(crate) causes: Causes<'a, M>,
    pub(crate) doubts: Doubts<'a, M>,
    pub(crate) so_far: Exploration<M::Fault>,
}

impl<M: Model> Explorer<'_, M> {
    /// Runs `search` on the threads that were asked for, and concludes from what it collected.
    pub(crate) fn collect(
        &self,
        method: Method,
        search: impl FnOnce(&mut Collector<'_, M>) -> Result<(), Error> + Send,
    ) -> Result<Exploration<M::Fault>, Error> {
        let watched = &self.watched()?;
        self.limits.on_threads(|parallel| {
            let so_far = Exploration {
                space: self.space.clone(),
                self_contained: self.model.is_self_contained(),
                states: (method == Method::Merged).then_some(0),
                runs: (method != Method::Merged).then_some(0),
                ..Exploration::new(method, self.space.max_faults, [])
            };
            let causes = Causes::new(self, watched);
            let doubts = Doubts::new(self.model, watched.always(self.model));
            let mut collector =
                Collector { explorer: self, watched, parallel, causes, doubts, so_far };
            collector.clear_counts();
            search(&mut collector)?;
            let Collector { causes, doubts, mut so_far, .. } = collector;
            (so_far.counterexamples, so_far.unsettled) = (causes.found, doubts.found);
            Ok(so_far.conclude())
        })
    }
}

impl<M: Model> Collector<'_, M> {
    pub(crate) fn clear_counts(&mut self) {
        let tally = |(place, id): &(usize, String)| VerdictTally {
            sometimes: self.explorer.model.is_sometimes(*place),
            ..VerdictTally::new(id.clone())
        };
        self.so_far.verdicts = self.watched.0.iter().map(tally).collect();
        self.so_far.schedules = Count::default();
        self.so_far.failing = Count::default();
    }

    fn count(&mut self, outcomes: &[Outcome]) {
        let one = &Count::from(1);
        self.so_far.schedules += one;
        if self.watched.any_fails(outcomes) {
            self.so_far.failing += one;
        }
        for ((place, _), tally) in self.watched.0.iter().zip(&mut self.so_far.verdicts) {
            *match outcomes.get(*place) {
                Some(Outcome::Pass) => &mut tally.passing,
                Some(Outcome::Fail) => &mut tally.failing,
                Some(Outcome::Unknown) | None => &mut tally.unknown,
            } += one;
        }
    }

    fn runs(&self) -> u64 {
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
            self.count(&outcomes);
        }
        self.so_far.covered = Some(MaxFaults::UpTo(0));
        self.doubts.offer(&[], &outcomes);
        self.causes.offer(&[], &outcomes)
    }

    /// Runs the schedule that `make` gives for each of `items`, and takes in the results in order.
    /// Each item comes with how far it is towards the `total` of a pass over this many `faults`.
    /// Returns the schedules that the model accepted.
    pub(crate) fn run_batch<T: Sync>(
        &mut self,
        items: impl Iterator<Item = (u64, T)>,
        faults: MaxFaults,
        total: u64,
        make: impl Fn(&T) -> Vec<M::Fault> + Sync,
    ) -> Result<Vec<Vec<M::Fault>>, Error> {
        let Explorer { model, limits, .. } = self.explorer;
        let items = Vec::from_iter(items);
        limits.report(&Progress { faults, done: items[0].0, total, visited: self.runs() });
        let allowed = usize::try_from(limits.steps.saturating_sub(self.runs()));
        let (now, beyond) = items.split_at(allowed.unwrap_or(usize::MAX).min(items.len()));
        let run = |(_, item): &(u64, T)| match limits.interruption() {
            Some(stop) => Err(stop),
            None => {
                let schedule = make(item);
                Ok((model.judge(&schedule), schedule))
            }
        };
        // A decider outside the process holds one conversation at a time.
        let results: Vec<_> = if self.parallel && model.is_self_contained() {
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
                    self.count(&outcomes);
                    self.doubts.offer(&schedule, &outcomes);
                    self.causes.offer(&schedule, &outcomes)?;
                    accepted.push(schedule);
                }
            }
        }
        Ok(accepted)
    }
}
