//! The exhaustive search that follows every schedule at once.
//!
//! A **pass** covers all schedules of up to some number of faults. It goes step by step over the
//! **layer** of distinct states, and only ever holds two layers. Each state carries how many
//! schedules reach it, and the **trail** of faults of a shortest one.

mod layer;
mod pass;
mod trail;
mod worker;

use std::collections::BTreeMap;

use crewlab_model::{Outcome, Stepwise};

use self::pass::{Ends, Pass};
use self::trail::Keep;
use crate::explorer::Watched;
use crate::ledger::Ledger;
use crate::{Error, Exploration, Explorer, MaxFaults, Method, SingleFault, Stop};

/// While one more fault multiplies the work by at least this, passes deepen one fault at a time: a
/// shallow failure is then found early, and all the earlier passes cost a fraction of the last.
const GROWTH_WORTH_A_PASS: u64 = 4;

/// The most causes that one state remembers having been reached by.
const CAUSES_PER_STATE_MAX: usize = 64;

impl<M: Stepwise> Explorer<'_, M> {
    /// Covers every schedule, merging the runs that reach equal states.
    ///
    /// # Errors
    /// If a verdict is unknown, or an ordinary run does not confirm what the steps showed.
    pub fn merge_states(&self) -> Result<Exploration<M::Fault>, Error> {
        let watched = self.watched()?;
        self.limits.on_threads(|parallel| {
            let mut passes = Passes::new(self, &watched, parallel);
            let mut ledger = Ledger::new(self, &watched, Method::Merged);
            passes.deepen(&mut ledger)?;
            Ok(ledger.close())
        })
    }

    /// Each fault that is open along the run with none, and the verdicts that it fails on its own.
    /// The list is empty if that run already fails, or if a budget runs out.
    ///
    /// # Errors
    /// If a verdict is unknown.
    pub fn single_faults(&self) -> Result<Vec<SingleFault<M::Fault>>, Error> {
        let watched = self.watched()?;
        self.limits.on_threads(|parallel| {
            let ends = Passes::new(self, &watched, parallel).run(MaxFaults::UpTo(1), Keep::Every);
            let breaking: Option<BTreeMap<M::Fault, Vec<Outcome>>> = ends.ok().and_then(|ends| {
                let failures = ends.failures.into_iter();
                failures.map(|(trail, outcomes)| Some((trail.faults().pop()?, outcomes))).collect()
            });
            let Some(breaking) = breaking else { return Ok(Vec::new()) };
            let judge = |fault| {
                let outcomes = breaking.get(&fault).map(Vec::as_slice).unwrap_or_default();
                let fails = watched.failing(outcomes).map(|(_, id)| id.clone()).collect();
                SingleFault { fault, fails }
            };
            Ok(self.model.open_along(&[]).into_iter().map(judge).collect())
        })
    }
}

/// What lasts from one pass to the next.
struct Passes<'a, M: Stepwise> {
    explorer: &'a Explorer<'a, M>,
    watched: &'a Watched,
    parallel: bool,
    steps_left: u64,
    work_in_key: bool,
}

impl<'a, M: Stepwise> Passes<'a, M> {
    fn new(explorer: &'a Explorer<'a, M>, watched: &'a Watched, parallel: bool) -> Self {
        Self { explorer, watched, parallel, steps_left: explorer.limits.steps, work_in_key: false }
    }

    fn deepen(&mut self, ledger: &mut Ledger<'_, M>) -> Result<(), Error> {
        let bound = self.explorer.space.max_faults;
        let (mut depth, mut steps_before) = (MaxFaults::UpTo(0), 0);
        loop {
            let ends = match self.run(depth, Keep::One) {
                Ok(ends) => ends,
                Err(stop) => {
                    ledger.so_far.stopped = Some(stop);
                    return Ok(());
                }
            };
            let schedules_before = ledger.so_far.schedules.clone();
            self.take_in(&ends, ledger)?;
            // If no schedule has exactly this many faults, none has more.
            let exhausted = depth > 0.into() && ledger.so_far.schedules == schedules_before;
            ledger.so_far.covered = Some(if exhausted { bound } else { depth });
            depth = match depth {
                _ if ledger.so_far.covered == Some(bound) || ledger.is_settled() => return Ok(()),
                MaxFaults::UpTo(faults)
                    if faults < 3 || ends.steps / GROWTH_WORTH_A_PASS >= steps_before =>
                {
                    MaxFaults::UpTo(faults + 1)
                }
                _ => bound,
            };
            steps_before = ends.steps;
        }
    }

    /// Replaces the ledger's counts by those of a deeper pass, and adds its failures.
    fn take_in(&mut self, ends: &Ends<M>, ledger: &mut Ledger<'_, M>) -> Result<(), Error> {
        ledger.clear_counts();
        ledger.so_far.states = Some(ends.states);
        ends.schedules.iter().for_each(|(outcomes, count)| ledger.count(outcomes, count));
        let Some((shortest, _)) = ends.failures.first() else { return Ok(()) };
        let first_failure = !ledger.causes.any();
        let offer = |ledger: &mut Ledger<'_, M>, ends: &Ends<M>, faults: MaxFaults| {
            ends.failures
                .iter()
                .take_while(|(trail, _)| faults.allows(trail.len()))
                .try_for_each(|(trail, outcomes)| ledger.causes.offer(&trail.faults(), outcomes))
        };
        let least = MaxFaults::UpTo(shortest.len() as u32);
        offer(ledger, ends, least)?;
        if first_failure && least > 0.into() && !ledger.causes.is_full() {
            // Different causes often lead to one state, and only one trail to it was kept.
            if let Ok(wide) = self.run(least, Keep::Causes(CAUSES_PER_STATE_MAX)) {
                offer(ledger, &wide, least)?;
            }
        }
        offer(ledger, ends, MaxFaults::Any)
    }

    /// One pass; or two, if some run could reach the end of its fuel. Until then work can stay out of
    /// the key, since it changes nothing.
    fn run(&mut self, depth: MaxFaults, keep: Keep) -> Result<Ends<M>, Stop> {
        loop {
            let pass = Pass::new(self, depth, keep);
            match pass.run() {
                Ok(ends) => {
                    self.steps_left = self.steps_left.saturating_sub(ends.steps);
                    return Ok(ends);
                }
                Err(pass::Halt::Stopped(stop)) => return Err(stop),
                Err(pass::Halt::FuelMatters) => self.work_in_key = true,
            }
        }
    }
}
