//! The exhaustive search: every distinct way to break each invariant, or a proof that there is none.

pub(crate) mod bounds;
mod candidates;
pub(crate) mod cause;
mod copies;
mod corrupt;
mod menu;
pub(crate) mod reduced;
mod role_check;
mod tally;
mod threshold;
mod vacuity;
mod values;

use crewlab_explore::{Conclusion, Exploration, Explorer, Limits, Shrunk};
use crewlab_model::{Chain, Model, Outcome, Rejected, Report, Verdict};
use crewlab_source::Diagnostic;

pub use bounds::Bounds;

use reduced::Reduced;

use crate::fault::Intervention;
use crate::model::ScenarioModel;

/// A model within bounds, as a [`Model`] that offers only the faults that differ in effect. It adds
/// the verdict [`NOT_VACUOUS`](crate::NOT_VACUOUS). Make one with [`ScenarioModel::within`].
pub struct Search<'a> {
    model: &'a ScenarioModel,
    bounds: &'a Bounds,
    reduced: Reduced<'a>,
    vacuity: Option<Verdict>,
}

impl ScenarioModel {
    /// The search of `bounds`.
    ///
    /// # Errors
    /// `invalid_bounds`, if they name a role or a kind that the scenario lacks, or too many faults.
    pub fn within<'a>(&'a self, bounds: &'a Bounds) -> Result<Search<'a>, Diagnostic> {
        bounds.check(&self.scenario)?;
        let vacuity = (!self.scenario.rules.is_empty()).then(|| self.not_vacuous());
        Ok(Search { model: self, bounds, reduced: Reduced::new(self, bounds), vacuity })
    }

    /// Covers every schedule within `bounds`, and reports each distinct way to break each invariant.
    ///
    /// # Errors
    /// Those of [`within`](Self::within).
    pub fn explore(
        &self,
        bounds: &Bounds,
        limits: Limits,
    ) -> Result<Exploration<Intervention>, Diagnostic> {
        let search = self.within(bounds)?.limits(limits.clone());
        search.run_with(Explorer::new(&search).limits(limits))
    }

    /// Removes faults from `schedule` while it fails `verdict` (by default, the first that its faults
    /// break), and cuts each delay and skew that is left down to its exact threshold.
    ///
    /// # Errors
    /// If the schedule is rejected, or does not fail.
    pub fn shrink(
        &self,
        schedule: &[Intervention],
        verdict: Option<&str>,
        limits: Limits,
    ) -> Result<Shrunk<Intervention>, Diagnostic> {
        let mut shrunk = Explorer::new(self)
            .verdicts(verdict)
            .limits(limits)
            .shrink(schedule)
            .map_err(refusal)?;
        let bounds = Bounds::default();
        let goal = threshold::Goal { model: self, verdict: &shrunk.verdict, effect: None };
        goal.tighten(&Reduced::new(self, &bounds), &mut shrunk.schedule);
        shrunk.explanation = goal.explain(&shrunk.schedule).unwrap_or(shrunk.explanation);
        Ok(shrunk)
    }
}

impl Search<'_> {
    /// Runs, and so can report, up to this many failures that differ only in the event that is hit.
    /// With `None` that is 10,000 divided by the number of events, and at least 10.
    #[must_use]
    pub fn alike(mut self, most: Option<usize>) -> Self {
        self.reduced.space.alike_max = most.unwrap_or(self.reduced.space.alike_max).max(1);
        self
    }

    /// Holds its lists of faults to the memory and the time of `limits`. Give the explorer the same.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.reduced.space.limits = limits;
        self
    }

    /// As [`ScenarioModel::explore`], with the limits, shard and verdicts that `explorer` was given.
    ///
    /// # Errors
    /// If `explorer` watches a verdict that there is not.
    pub fn run_with<'e>(
        &'e self,
        explorer: Explorer<'e, Self>,
    ) -> Result<Exploration<Intervention>, Diagnostic> {
        // A decider that cannot answer with no faults would make every run wait in vain.
        let mut answers =
            (0..self.model.scenario.rules.len()).map(|rule| self.model.root_answer(rule));
        let silence = answers.find_map(|answer| answer.as_ref().err());
        let is_mute = silence.is_some();
        let mut stated = self.bounds.stated();
        stated.extend(self.reduced.left_out().map(|faults| ("left_out", faults)));
        if !self.is_self_contained() {
            let tried = "only some times, up to 3 copies, and the usual corruptions of payloads";
            stated.push(("tried_on_the_service", tried.into()));
        }
        let gap = self.reduced.gap();
        stated.extend(gap.map(|(_, missed)| ("not_covered", missed.to_owned())));
        stated.extend(silence.map(|why| ("no_answer", why.clone())));
        let explorer = (stated.into_iter())
            .fold(explorer, |explorer, (name, value)| explorer.bound(name, value))
            .max_faults(if is_mute { 0 } else { self.bounds.max_faults })
            .all(true)
            .cause(|fault| self.model.scenario.cause_of(fault))
            .effects(|schedule, verdict| self.model.wrong_rules(schedule, verdict));
        let mut found = explorer.enumerate_open().map_err(refusal)?;
        found
            .counterexamples
            .iter_mut()
            .for_each(|one| threshold::sharpen(self.model, &self.reduced, one));
        let short = self.reduced.short();
        found.stopped = found.stopped.or(short.map(|(_, stop)| stop));
        if let Some(covered) = gap.map(|it| it.0).into_iter().chain(short.map(|it| it.0)).min() {
            found.covered = found.covered.min(Some(covered.into()));
            if found.result == Conclusion::Proved {
                found.result = Conclusion::Undecided;
            }
            for tally in found.verdicts.iter_mut().filter(|tally| tally.result == Outcome::Pass) {
                tally.result = Outcome::Unknown;
            }
        }
        cause::present(&mut found);
        Ok(found)
    }

    /// Vacuity is not the doing of any fault, so it fails only the schedule with none.
    fn vacuity_under(&self, schedule: &[Intervention]) -> Option<Outcome> {
        self.vacuity.as_ref().map(|verdict| match verdict.result {
            Outcome::Fail if !schedule.is_empty() => Outcome::Pass,
            result => result,
        })
    }
}

pub(crate) fn refusal(error: crewlab_explore::Error) -> Diagnostic {
    Diagnostic::error(error.code(), error.to_string())
}

impl Model for Search<'_> {
    type Fault = Intervention;

    fn verdict_ids(&self) -> Vec<String> {
        let vacuity = self.vacuity.iter().map(|verdict| verdict.id.clone());
        self.model.verdict_ids().into_iter().chain(vacuity).collect()
    }

    fn horizon(&self) -> u64 {
        self.model.horizon()
    }

    fn run(&self, schedule: &[Intervention], chain: &mut Chain) -> Result<Report, Rejected> {
        let mut report = self.model.run(schedule, chain)?;
        if let Some((mut verdict, result)) = self.vacuity.clone().zip(self.vacuity_under(schedule))
        {
            verdict.result = result;
            report.verdicts.push(verdict);
        }
        Ok(report)
    }

    fn judge(&self, schedule: &[Intervention]) -> Result<Vec<Outcome>, Rejected> {
        let mut outcomes = self.model.judge(schedule)?;
        outcomes.extend(self.vacuity_under(schedule));
        Ok(outcomes)
    }

    fn faults(&self, schedule: &[Intervention]) -> Vec<Intervention> {
        self.reduced.faults(schedule)
    }

    fn is_self_contained(&self) -> bool {
        self.model.is_self_contained()
    }
}
