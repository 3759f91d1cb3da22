//! One pass: every schedule of up to some number of faults, and how their runs end.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use crewlab_model::{Outcome, Stepwise};

use super::Passes;
use super::census::Census;
use super::trail::{Keep, Trail};
use super::ways::Ways;
use crate::explorer::Watched;
use crate::{Explorer, MaxFaults, Stop};

/// How many failing trails a pass hands on for shrinking: the shortest.
const FAILURES_MAX: usize = 4096;

/// How many trails to one list of unsettled outcomes it hands on.
const UNSETTLED_MAX: usize = 4;

pub(super) struct Pass<'a, M: Stepwise> {
    pub(super) explorer: &'a Explorer<'a, M>,
    /// The explorer's own, or one of its parts.
    pub(super) model: &'a M,
    watched: &'a Watched,
    /// Whether free choices are tried.
    pub(super) chooses: bool,
    pub(super) parallel: bool,
    pub(super) depth: MaxFaults,
    pub(super) keep: Keep,
    pub(super) work_in_key: bool,
    /// How many layers one step takes.
    pub(super) rounds: usize,
    /// Set when some run may have reached the end of its fuel.
    pub(super) fuel_matters: AtomicBool,
    steps_max: u64,
    pub(super) steps: AtomicU64,
    /// The weight of the last layer, and of as much of the next as has been built.
    pub(super) bytes: AtomicU64,
    pub(super) stop: OnceLock<Stop>,
    pub(super) ends: Mutex<Ends<M>>,
}

/// How the runs of a pass ended.
pub(super) struct Ends<M: Stepwise> {
    pub(super) states: u64,
    pub(super) steps: u64,
    /// The greatest work of any.
    pub(super) work: u64,
    /// One for each part that was searched.
    pub(super) censuses: Vec<Census>,
    /// The fewest faults of any that fail.
    pub(super) least_failing: Option<usize>,
    /// Shortest first, if the pass keeps trails.
    pub(super) failures: Vec<(Trail<M::Fault>, Vec<Outcome>)>,
    /// So many faults are enough to reach every end that leaves a verdict unsettled.
    pub(super) unsettling: Option<usize>,
    /// The shortest trails to the ends that do, by their outcomes, if the pass keeps trails.
    pub(super) unsettled: BTreeMap<Vec<Outcome>, Vec<Trail<M::Fault>>>,
}

impl<'a, M: Stepwise> Pass<'a, M> {
    pub(super) fn new(
        passes: &Passes<'a, M>,
        (model, watched): (&'a M, &'a Watched),
        depth: MaxFaults,
        keep: Keep,
    ) -> Self {
        Self {
            explorer: passes.explorer,
            model,
            watched,
            chooses: passes.chooses,
            parallel: passes.parallel && passes.explorer.model.is_self_contained(),
            depth,
            keep,
            work_in_key: passes.work_in_key,
            // With few faults, merging between rounds costs more than it saves.
            rounds: if depth == MaxFaults::Any && !passes.work_in_key { model.rounds() } else { 1 },
            fuel_matters: AtomicBool::new(false),
            // Finding the trail to a known failure retraces steps that were already paid for.
            steps_max: if passes.retracing { u64::MAX } else { passes.steps_left },
            steps: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            stop: OnceLock::new(),
            ends: Mutex::new(Ends { censuses: vec![Census::default()], ..Ends::none() }),
        }
    }

    /// Adds to what has been spent, and says whether the pass may go on. Totals only grow within a
    /// layer, so whether a budget runs out in it does not depend on who adds first.
    pub(super) fn spend(&self, steps: u64, bytes: u64) -> bool {
        let limits = &self.explorer.limits;
        let steps = self.steps.fetch_add(steps, Relaxed) + steps;
        let bytes = self.bytes.fetch_add(bytes, Relaxed) + bytes;
        let stop = (limits.interruption())
            .or((bytes > limits.memory_bytes).then_some(Stop::Memory))
            .or((steps > self.steps_max).then_some(Stop::Steps));
        if let Some(stop) = stop {
            self.stop.get_or_init(|| stop);
        }
        self.stop.get().is_none()
    }

    /// Takes in the runs that end in one state.
    pub(super) fn finish(&self, ways: Ways<M::Fault>, outcomes: Vec<Outcome>) {
        if ways.least == 0 && !self.explorer.part().owns(0) {
            return;
        }
        let mut ends = self.ends.lock().unwrap_or_else(PoisonError::into_inner);
        let is_unknown = |place| outcomes.get(place) == Some(&Outcome::Unknown);
        if self.watched.always(self.model).any(is_unknown) {
            ends.unsettling = ends.unsettling.max(Some(ways.least));
            let trails = ends.unsettled.entry(outcomes.clone()).or_default();
            trails.extend(ways.trails.iter().cloned());
            if self.keep != Keep::Every {
                trails.sort_by(Trail::shortest_first);
                trails.truncate(UNSETTLED_MAX);
            }
        }
        if self.watched.any_fails(&outcomes) {
            ends.least_failing = Some(ends.least_failing.unwrap_or(usize::MAX).min(ways.least));
            ends.failures.extend(ways.trails.into_iter().map(|trail| (trail, outcomes.clone())));
            if ends.failures.len() > 2 * FAILURES_MAX && self.keep != Keep::Every {
                ends.keep_shortest(self.keep);
            }
        }
        ends.work = ways.tallies.iter().fold(ends.work, |most, tally| most.max(tally.work));
        let least = if self.depth == MaxFaults::Any { 0 } else { ways.least };
        ends.censuses[0].add(outcomes, least, ways.tallies.iter().map(|tally| &tally.schedules));
    }
}

impl<M: Stepwise> Ends<M> {
    pub(super) fn none() -> Self {
        Self {
            states: 0,
            steps: 0,
            work: 0,
            censuses: Vec::new(),
            least_failing: None,
            failures: Vec::new(),
            unsettling: None,
            unsettled: BTreeMap::new(),
        }
    }

    /// Adds the ends of a part, whose outcomes `widen` turns into those of the whole.
    pub(super) fn absorb(&mut self, part: Self, widen: impl Fn(&[Outcome]) -> Vec<Outcome>) {
        self.states += part.states;
        self.steps += part.steps;
        self.censuses.extend(part.censuses.into_iter().map(|census| census.widened(&widen)));
        self.least_failing = self.least_failing.into_iter().chain(part.least_failing).min();
        self.failures.extend(part.failures.into_iter().map(|(trail, ends)| (trail, widen(&ends))));
        self.unsettling = self.unsettling.max(part.unsettling);
        for (outcomes, trails) in part.unsettled {
            self.unsettled.entry(widen(&outcomes)).or_default().extend(trails);
        }
    }

    pub(super) fn keep_shortest(&mut self, keep: Keep) {
        self.failures.sort_by(|(one, _), (other, _)| one.shortest_first(other));
        if keep != Keep::Every {
            self.failures.truncate(FAILURES_MAX);
        }
    }
}
