//! The exact sizes at which a delay or a skew starts and stops breaking a verdict.

use crewlab_explore::Counterexample;
use crewlab_model::Outcome;
use serde_json::json;

use super::reduced::Reduced;
use crate::duration::show_duration;
use crate::fault::Intervention;
use crate::invariant::Invariant;
use crate::invariant::kinds::Check;
use crate::model::ScenarioModel;

/// A verdict to fail and, for a wrong decision, the rule to fail it by.
pub(super) struct Goal<'a> {
    pub(super) model: &'a ScenarioModel,
    pub(super) verdict: &'a str,
    pub(super) effect: Option<&'a str>,
}

impl Goal<'_> {
    fn invariant(&self) -> Option<Invariant> {
        let mut invariant =
            self.model.invariants.iter().find(|one| one.id == self.verdict)?.clone();
        if let (Check::Decision(decision), Some(rule)) = (&mut invariant.check, self.effect) {
            decision.rule_id = Some(rule.to_owned());
        }
        Some(invariant)
    }

    fn is_met(&self, schedule: &[Intervention]) -> bool {
        let judged = self.invariant().zip(self.model.play(schedule).ok());
        judged.is_some_and(|(invariant, run)| invariant.judge(&run) == Outcome::Fail)
    }

    pub(super) fn explain(&self, schedule: &[Intervention]) -> Option<String> {
        Some(self.invariant()?.find(&self.model.play(schedule).ok()?).verdict.explanation)
    }

    /// Makes each delay and skew the least that meets the goal, given the others.
    pub(super) fn tighten(&self, reduced: &Reduced<'_>, schedule: &mut [Intervention]) {
        for index in 0..schedule.len() {
            let Some(size_ns) = reduced.free_size_ns(&schedule[index]) else {
                continue;
            };
            let rest = [&schedule[..index], &schedule[index + 1..]].concat();
            let sizes = reduced.sizes(&rest, &schedule[index]).into_iter();
            let mut lesser =
                sizes.take_while(|lesser| lesser.unsigned_abs() < size_ns.unsigned_abs());
            let least = lesser.find(|&lesser| {
                schedule[index].resize(lesser);
                self.is_met(schedule)
            });
            schedule[index].resize(least.unwrap_or(size_ns));
        }
    }

    /// The greatest size up to which `fault` goes on meeting the goal, if it stops within bounds.
    fn ceiling_ns(&self, reduced: &Reduced<'_>, fault: &Intervention, size_ns: i64) -> Option<i64> {
        let mut alone = [fault.clone()];
        let mut greater =
            reduced.sizes(&[], fault).into_iter().filter(|one| one.abs() > size_ns.abs());
        let spared = greater.find(|&greater| {
            alone[0].resize(greater);
            !self.is_met(&alone)
        });
        spared.map(|spared| spared - spared.signum())
    }
}

/// Brings a counterexample down to its thresholds, and states them.
pub(super) fn sharpen(
    model: &ScenarioModel,
    reduced: &Reduced<'_>,
    found: &mut Counterexample<Intervention>,
) {
    let goal = Goal { model, verdict: &found.verdict, effect: found.effect.as_deref() };
    goal.tighten(reduced, &mut found.schedule);
    if let Some(explanation) = goal.explain(&found.schedule) {
        found.explanation = explanation;
    }
    let [fault] = &found.schedule[..] else { return };
    let Some(size_ns) = reduced.free_size_ns(fault) else { return };
    let ceiling_ns = goal.ceiling_ns(reduced, fault, size_ns);
    found.details.insert("threshold_ns".into(), json!(size_ns));
    found.details.insert("until_ns".into(), json!(ceiling_ns));
    found.story.push(match ceiling_ns {
        Some(ceiling_ns) => format!("{fault} to {}", show_duration(ceiling_ns)),
        None => format!("{fault} or more"),
    });
}
