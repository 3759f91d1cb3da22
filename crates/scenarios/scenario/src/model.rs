//! A scenario with the invariants that it is held to: the model.

use std::sync::{Arc, OnceLock};

use crewlab_source::Diagnostic;

use crate::decider::{Decider, Recorder};
use crate::delivery::Views;
use crate::event::{Event, Received};
use crate::invariant::{Invariant, Invariants};
use crate::rule::Rule;
use crate::scenario::Scenario;

/// Whether a rule's condition held, or why its decider did not say.
pub(crate) type Answer = Result<bool, String>;

/// A scenario, the invariants that it is held to, and who decides. This is the [`Model`](crewlab_model::Model).
#[derive(Clone, Debug)]
pub struct ScenarioModel {
    pub(crate) scenario: Arc<Scenario>,
    declared: Invariants,
    /// By id.
    pub(crate) invariants: Vec<Invariant>,
    pub(crate) decider: Option<Arc<Recorder>>,
    /// For each rule, its answer in the run with no faults, and its answer on the truth.
    answers: Vec<[OnceLock<Answer>; 2]>,
}

impl ScenarioModel {
    /// Holds `scenario` to the invariants that it lists. If it lists none, they are all of
    /// `declared` or, failing that, the built-in checks of decisions.
    ///
    /// With nothing `declared`, a listed id that is not built in is never skipped: its verdict is
    /// `unknown`.
    ///
    /// # Errors
    /// `unknown_invariant`, if there are declarations and a listed id is not among them.
    pub fn new(scenario: Scenario, declared: Invariants) -> Result<Self, Diagnostic> {
        let find = |id: &String| match declared.get(id, &scenario.declared) {
            Some(found) => Ok(found.clone()),
            None if declared.is_empty() => Ok(Invariant::undeclared(id)),
            None => Err(declared.unknown(id, &scenario.declared)),
        };
        let invariants = match &scenario.listed[..] {
            [] => declared.unlisted(),
            listed => listed.iter().map(find).collect::<Result<_, _>>()?,
        };
        let answers = vec![Default::default(); scenario.rules.len()];
        let scenario = Arc::new(scenario);
        Ok(Self { scenario, declared, invariants: by_id(invariants), decider: None, answers })
    }

    /// The same model held to just the invariants `ids`, whatever the scenario lists.
    ///
    /// # Errors
    /// `unknown_invariant`.
    pub fn checking<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<Self, Diagnostic> {
        let (declared, inline) = (&self.declared, &self.scenario.declared);
        let find =
            |id| declared.get(id, inline).cloned().ok_or_else(|| declared.unknown(id, inline));
        let found = ids.into_iter().map(find);
        Ok(Self { invariants: by_id(found.collect::<Result<_, _>>()?), ..self.clone() })
    }

    /// Leaves to `decider` the rules that it [`decides`](Decider::decides). No question is put twice.
    #[must_use]
    pub fn decided_by(self, decider: Arc<dyn Decider>) -> Self {
        let answers = vec![Default::default(); self.answers.len()];
        Self { decider: Some(Arc::new(Recorder::new(decider))), answers, ..self }
    }

    /// Puts the questions that the outside decider has answered to it again, all in turn, as many
    /// times as `rounds` says for that number of questions.
    ///
    /// # Errors
    /// The first answer that changes, in words.
    pub fn ask_again(&self, rounds: impl FnOnce(usize) -> usize) -> Result<(), String> {
        self.decider.as_ref().map_or(Ok(()), |recorder| recorder.ask_again(rounds))
    }

    /// The scenario.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The declarations that it was made with.
    pub fn declared(&self) -> &Invariants {
        &self.declared
    }

    /// Whether a [`Decider`] stands in for `rule`.
    pub fn is_decided_outside(&self, rule: &Rule) -> bool {
        self.outside_decider(rule).is_some()
    }

    pub(crate) fn outside_decider(&self, rule: &Rule) -> Option<&dyn Decider> {
        Some(self.decider.as_deref().filter(|decider| decider.decides(rule))?)
    }

    pub(crate) fn ask<'a>(
        &self,
        rule: &Rule,
        known: impl Iterator<Item = Received<'a>> + Clone,
    ) -> Answer {
        match self.outside_decider(rule) {
            Some(decider) => {
                let told: Vec<_> = known.filter(|got| decider.reads(&got.event.kind)).collect();
                decider.decide(rule, &told)
            }
            None => Ok(rule.holds(known)),
        }
    }

    /// Whether `event` can bear on the decision of `rule`.
    pub(crate) fn reads(&self, rule: &Rule, event: &Event) -> bool {
        self.outside_decider(rule).map_or_else(|| rule.reads(event), |one| one.reads(&event.kind))
    }

    pub(crate) fn root_answer(&self, index: usize) -> &Answer {
        let rule = &self.scenario.rules[index];
        self.answers[index][0].get_or_init(|| {
            self.ask(rule, Views::root(&self.scenario).known(rule.view, rule.at_ns))
        })
    }

    pub(crate) fn true_answer(&self, index: usize) -> &Answer {
        let rule = &self.scenario.rules[index];
        self.answers[index][1].get_or_init(|| self.ask(rule, self.scenario.truth_as_of(rule.at_ns)))
    }
}

fn by_id(mut invariants: Vec<Invariant>) -> Vec<Invariant> {
    invariants.sort_by(|one, other| one.id.cmp(&other.id));
    invariants.dedup_by(|one, other| one.id == other.id);
    invariants
}
