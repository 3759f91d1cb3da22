//! The exhaustive search that follows every schedule at once.
//!
//! A **pass** covers all schedules of up to some number of faults. It goes step by step over the
//! **layer** of distinct states, and only ever holds two layers. Each state carries its
//! **ways**: how many schedules reach it, and their greatest work. Only once a failure or an
//! unsettled verdict is known do passes also keep **trails**, the faults of the shortest ways.

mod census;
mod drive;
mod layer;
mod outbox;
mod parts;
mod pass;
mod trail;
mod ways;
mod worker;

use std::collections::BTreeMap;

use crewlab_model::{Outcome, Stepwise};
use itertools::Itertools;

use self::drive::Halt;
use self::pass::{Ends, Pass};
use self::trail::Keep;
use crate::collector::Collector;
use crate::explorer::Watched;
use crate::{Error, Exploration, Explorer, MaxFaults, Method, SingleFault, Stop, Unsettled};

/// Passes deepen one fault at a time at least this far, and then while one more fault multiplies
/// the work by [`GROWTH_WORTH_A_PASS`]. A shallow failure is thus found early, a search that is
/// stopped has something to show, and all the earlier passes cost a fraction of the last.
const SHALLOW_FAULTS: u32 = 3;
const GROWTH_WORTH_A_PASS: u64 = 6;

impl<M: Stepwise> Explorer<'_, M> {
    /// Covers every schedule, merging the runs that reach equal states.
    ///
    /// # Errors
    /// If a verdict is unknown, or an ordinary run does not confirm what the steps showed.
    pub fn merge_states(&self) -> Result<Exploration<M::Fault>, Error> {
        self.merge_parts(&[], || true)
    }

    /// As [`merge_states`](Self::merge_states), for a model that is `parts` side by side. Each is
    /// searched alone, so their states add up where they would have multiplied.
    ///
    /// Each fault must belong to one part. Each verdict must be the worst of the parts' verdicts with
    /// its id, and after the start the whole may spend no more work than they do. The parts share the
    /// number of faults and the fuel, and `fit` must say whether the runs so far leave enough of
    /// anything else that they share. If something may run short, or in a shard, the whole is searched.
    ///
    /// # Errors
    /// As `merge_states`.
    pub fn merge_parts(
        &self,
        parts: &[M],
        fit: impl Fn() -> bool + Sync,
    ) -> Result<Exploration<M::Fault>, Error> {
        let parts = if self.space.shard.is_some() { &[] } else { parts };
        self.collect(Method::Merged, |collector| {
            let passes = Passes::new(self, collector.watched, collector.parallel);
            Passes { parts, parts_fit: &fit, ..passes }.deepen(collector)
        })
    }

    /// Each fault that is open along the run with none, and the verdicts that it fails on its own.
    /// The list is empty if that run already fails or is unsettled, or if a budget runs out.
    ///
    /// # Errors
    /// If a verdict is unknown.
    pub fn single_faults(&self) -> Result<Vec<SingleFault<M::Fault>>, Error> {
        let watched = self.watched()?;
        self.limits.on_threads(|parallel| {
            let mut passes = Passes { chooses: false, ..Passes::new(self, &watched, parallel) };
            let ends = passes.run(MaxFaults::UpTo(1), Keep::Every);
            let breaking: Option<BTreeMap<M::Fault, Vec<Outcome>>> = ends.ok().and_then(|ends| {
                let unsettled = ends.unsettled.into_iter().flat_map(|(outcomes, trails)| {
                    trails.into_iter().map(move |trail| (trail, outcomes.clone()))
                });
                let troubles = ends.failures.into_iter().chain(unsettled);
                troubles.map(|(trail, outcomes)| Some((trail.faults().pop()?, outcomes))).collect()
            });
            let Some(breaking) = breaking else { return Ok(Vec::new()) };
            let judge = |fault| {
                let outcomes = breaking.get(&fault).map(Vec::as_slice).unwrap_or_default();
                let fails = watched.failing(outcomes).map(|(_, id)| id.clone()).collect();
                let is_open = |(place, _): &&(usize, String)| {
                    outcomes.get(*place) == Some(&Outcome::Unknown)
                        && !self.model.is_sometimes(*place)
                };
                let unsettled =
                    watched.0.iter().filter(is_open).map(|(_, id)| id.clone()).collect();
                SingleFault { fault, fails, unsettled }
            };
            Ok(self.model.open_along(&[]).into_iter().map(judge).collect())
        })
    }
}

/// What lasts from one pass to the next.
struct Passes<'a, M: Stepwise> {
    explorer: &'a Explorer<'a, M>,
    watched: &'a Watched,
    /// Empty once the model must be searched whole.
    parts: &'a [M],
    parts_fit: &'a dyn Fn() -> bool,
    chooses: bool,
    parallel: bool,
    steps_left: u64,
    work_in_key: bool,
    retracing: bool,
}

impl<'a, M: Stepwise> Passes<'a, M> {
    fn new(explorer: &'a Explorer<'a, M>, watched: &'a Watched, parallel: bool) -> Self {
        Self {
            explorer,
            watched,
            parts: &[],
            parts_fit: &|| true,
            chooses: true,
            parallel,
            steps_left: explorer.limits.steps,
            work_in_key: false,
            retracing: false,
        }
    }

    fn deepen(&mut self, collector: &mut Collector<'_, M>) -> Result<(), Error> {
        let bound = self.explorer.space.max_faults;
        let (mut faults, mut steps_before) = (0, 0);
        // Whether to go straight to the bound; `None` once that has proved too much.
        let mut leap = Some(false);
        while collector.so_far.covered < Some(bound)
            && !collector.is_settled()
            && !collector.is_stopped()
        {
            let depth = if leap == Some(true) { bound } else { faults.into() };
            let has_trails = collector.causes.any() || !collector.doubts.found.is_empty();
            let keep = if has_trails { Keep::One } else { Keep::Nothing };
            // A leap holds back half the steps, to go on with if it falls short.
            let leaps = depth > faults.into();
            let reserve = if leaps { self.steps_left / 2 } else { 0 };
            self.steps_left -= reserve;
            let ends = self.run(depth, keep);
            self.steps_left = reserve + if ends.is_ok() { self.steps_left } else { 0 };
            match ends {
                Err(Stop::Memory | Stop::Steps) if leaps => leap = None,
                Err(stop) => collector.so_far.stopped = Some(stop),
                Ok(ends) => {
                    let covered = collector.so_far.covered;
                    self.take_in(&ends, depth, collector)?;
                    self.take_in_unsettled(&ends, keep, collector);
                    if let Some(caveat) =
                        self.parts.iter().chain([self.explorer.model]).find_map(M::caveat)
                    {
                        collector.doubts.found.push(Unsettled::new(None, &caveat));
                        collector.so_far.covered = covered;
                        break;
                    }
                    // The pass just short of the bound is the dearest, and tells the least.
                    let worth_it = ends.steps / GROWTH_WORTH_A_PASS >= steps_before
                        && bound > (faults + 2).into();
                    leap = leap.map(|_| faults >= SHALLOW_FAULTS && !worth_it);
                    (faults, steps_before) = (faults + 1, ends.steps);
                }
            }
        }
        Ok(())
    }

    /// Replaces the collector's counts by those of a deeper pass, and adds its failures.
    fn take_in(
        &mut self,
        ends: &Ends<M>,
        depth: MaxFaults,
        collector: &mut Collector<'_, M>,
    ) -> Result<(), Error> {
        collector.clear_counts();
        collector.so_far.states = Some(ends.states);
        census::count(&ends.censuses, depth, self.watched, &mut collector.so_far);
        let exhausted = census::is_exhausted(&ends.censuses, depth);
        collector.so_far.covered =
            Some(if exhausted { self.explorer.space.max_faults } else { depth });

        let retraced = match ends.least_failing {
            Some(least) if !collector.causes.any() => Some(self.retrace_failures(least)),
            _ => None,
        };
        collector.so_far.stopped = retraced.as_ref().and_then(|ends| ends.as_ref().err().copied());
        let failures = retraced.iter().flatten().chain([ends]).flat_map(|ends| &ends.failures);
        for (trail, outcomes) in failures {
            collector.causes.offer(&trail.faults(), outcomes)?;
        }
        Ok(())
    }

    /// Adds the shortest schedules that leave a verdict unsettled in a pass that kept `kept`.
    fn take_in_unsettled(&mut self, ends: &Ends<M>, kept: Keep, collector: &mut Collector<'_, M>) {
        let Some(faults) = ends.unsettling else { return };
        let retraced = (kept == Keep::Nothing).then(|| self.retrace(faults, Keep::One));
        let ends = match &retraced {
            None => ends,
            Some(Ok(retraced)) => retraced,
            Some(Err(stop)) => return collector.so_far.stopped = Some(*stop),
        };
        let trails = (ends.unsettled.iter())
            .flat_map(|(outcomes, trails)| trails.iter().map(move |trail| (trail, outcomes)));
        for (trail, outcomes) in trails.sorted_by(|(one, _), (other, _)| one.shortest_first(other))
        {
            collector.doubts.offer(&trail.faults(), outcomes);
        }
    }

    /// Finds the trails to failures of this many faults. Different causes often lead to one state,
    /// so it keeps one trail for each if that is wanted and fits.
    fn retrace_failures(&mut self, faults: usize) -> Result<Ends<M>, Stop> {
        let is_wanted = self.explorer.counterexamples_max() > 1;
        let wide = is_wanted.then(|| self.retrace(faults, Keep::Causes).ok());
        wide.flatten().map_or_else(|| self.retrace(faults, Keep::One), Ok)
    }

    /// Repeats a pass to find its trails, and charges no steps for that.
    fn retrace(&mut self, faults: usize, keep: Keep) -> Result<Ends<M>, Stop> {
        self.retracing = true;
        let ends = self.run((faults as u32).into(), keep);
        self.retracing = false;
        ends
    }

    fn pay_for(&mut self, ends: &Ends<M>) {
        self.steps_left -= if self.retracing { 0 } else { ends.steps };
    }

    /// One pass; or two, if some run could reach the end of its fuel. Until then work can stay out of
    /// the key, since it changes nothing.
    fn run(&mut self, depth: MaxFaults, keep: Keep) -> Result<Ends<M>, Stop> {
        if !self.parts.is_empty() {
            match self.run_apart(depth, keep)? {
                Some(ends) => return Ok(ends),
                None => self.parts = &[],
            }
        }
        loop {
            let pass = Pass::new(self, (self.explorer.model, self.watched), depth, keep);
            match pass.run() {
                Ok(ends) => {
                    self.pay_for(&ends);
                    return Ok(ends);
                }
                Err(Halt::Stopped(stop)) => return Err(stop),
                Err(Halt::FuelMatters) => self.work_in_key = true,
            }
        }
    }
}
