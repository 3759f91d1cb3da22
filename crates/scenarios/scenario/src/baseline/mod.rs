//! WORLDLINE's own ways to search, draw for draw.
//!
//! They are kept to reproduce its figures and to measure against. [`ScenarioModel::explore`] finds more in
//! fewer runs.

mod pool;

use std::collections::BTreeSet;

use crewlab_explore::{Exploration, Explorer, Method};
use crewlab_source::Diagnostic;

pub use self::pool::single_faults;
use crate::fault::{Intervention, Op, schedule_hash};
use crate::model::ScenarioModel;
use crate::random::Stream;
use crate::scenario::Scenario;

/// How proposals are drawn from the pool of candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Mostly from the candidates that touch what a rule reads.
    Guided,
    /// Uniformly.
    Random,
}

/// One seeded run of proposals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// How to draw.
    pub strategy: Strategy,
    /// What the draws follow from.
    pub seed: u64,
    /// The number of proposals; 150 unless it is set.
    pub budget: usize,
    /// The number of faults in each; 3 unless it is set.
    pub schedule_size: usize,
}

impl Plan {
    /// The most faults that a plan may draw in all.
    const DRAWS_MAX: usize = 1_000_000;

    /// A plan with WORLDLINE's usual budget and schedule size.
    pub fn new(strategy: Strategy, seed: u64) -> Self {
        Self { strategy, seed, budget: 150, schedule_size: 3 }
    }

    /// The schedules that it proposes, repeats included.
    pub fn proposals(&self, scenario: &Scenario) -> Vec<Vec<Intervention>> {
        let path = match self.strategy {
            Strategy::Guided => "explore/guided",
            Strategy::Random => "explore/random",
        };
        let mut pool = pool::draw(scenario, self.budget, |op| {
            Stream::new(self.seed, format_args!("{path}/pool/mut/{}", op.name()))
        });
        if pool.is_empty() {
            return Vec::new();
        }
        if self.strategy == Strategy::Guided {
            let kinds: BTreeSet<&str> =
                scenario.rules.iter().flat_map(|rule| rule.dependency_kinds()).collect();
            pool.sort_by_cached_key(|fault| !is_relevant(scenario, &kinds, fault));
        }
        let mut stream = Stream::new(self.seed, format_args!("{path}/pick"));
        let spread = (pool.len() as f64 / 4.0).max(1.0);
        let mut pick = || match self.strategy {
            Strategy::Guided => {
                pool[((stream.normal() * spread).abs() as usize).min(pool.len() - 1)].clone()
            }
            Strategy::Random => stream.pick(&pool).clone(),
        };
        (0..self.budget).map(|_| (0..self.schedule_size).map(|_| pick()).collect()).collect()
    }

    fn distinct_proposals(&self, scenario: &Scenario) -> Vec<Vec<Intervention>> {
        let (mut proposals, mut seen) = (self.proposals(scenario), BTreeSet::new());
        proposals.retain(|schedule| seen.insert(schedule_hash(schedule)));
        proposals
    }

    /// Runs the proposals with `explorer`, which shrinks what fails. It never proves.
    ///
    /// # Errors
    /// `invalid_bounds` past a million faults in all, or if `explorer` refuses.
    pub fn explore<'a>(
        &self,
        model: &'a ScenarioModel,
        explorer: Explorer<'a, ScenarioModel>,
    ) -> Result<Exploration<Intervention>, Diagnostic> {
        if !(1..=Self::DRAWS_MAX).contains(&self.budget.saturating_mul(self.schedule_size)) {
            let message =
                format!("the budget times the schedule size must be from 1 to {}", Self::DRAWS_MAX);
            return Err(Diagnostic::error("invalid_bounds", message));
        }
        let method =
            if self.strategy == Strategy::Guided { Method::Guided } else { Method::Random };
        let mut found = explorer
            .max_faults(self.schedule_size as u32)
            .all(true)
            .bound("seed", self.seed)
            .bound("budget", self.budget)
            .cause(|fault| model.scenario.cause_of(fault))
            .effects(|schedule, verdict| model.wrong_rules(schedule, verdict))
            .try_each(method, &self.distinct_proposals(&model.scenario))
            .map_err(crate::search::refusal)?;
        crate::search::cause::present(&mut found);
        Ok(found)
    }
}

fn is_relevant(scenario: &Scenario, kinds: &BTreeSet<&str>, fault: &Intervention) -> bool {
    let origin = fault.target.event_id.as_ref().and_then(|id| scenario.position(id));
    fault.role().is_none_or(|role| scenario.rules.iter().any(|rule| rule.role == role))
        && (matches!(fault.op, Op::Revoke | Op::ClockSkew)
            || origin.is_some_and(|origin| kinds.contains(&*scenario.truth[origin].kind)))
}
