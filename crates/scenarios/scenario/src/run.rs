//! One run: each role's view, each decision, and the verdicts.

use std::collections::BTreeSet;

use crewlab_model::Rejected;
use crewlab_source::Diagnostic;

use crate::delivery::Views;
use crate::event::{Event, Received};
use crate::fault::Intervention;
use crate::model::{Answer, ScenarioModel};
use crate::rule::Rule;
use crate::scenario::Scenario;

/// What happened under one schedule. Nothing is hashed or put into words until it is asked for.
#[derive(Clone, Debug)]
pub struct ScenarioRun<'a> {
    pub(crate) model: &'a ScenarioModel,
    pub(crate) schedule: &'a [Intervention],
    pub(crate) views: Views<'a>,
    /// One for each of the scenario's rules.
    pub(crate) answers: Vec<Answer>,
}

/// One rule's decision in one [`ScenarioRun`].
#[derive(Clone, Copy, Debug)]
pub struct Decision<'a> {
    pub(crate) run: &'a ScenarioRun<'a>,
    pub(crate) index: usize,
}

impl<'a> ScenarioRun<'a> {
    /// The scenario that was run.
    pub fn scenario(&self) -> &'a Scenario {
        &self.model.scenario
    }

    /// What `role` received, in order; nothing if there is no such role.
    pub fn view(&self, role: &str) -> impl Iterator<Item = Received<'_>> + Clone {
        self.scenario().view_of(role).into_iter().flat_map(|role| self.views.view(role))
    }

    /// The decisions, in the order in which they were made.
    pub fn decisions(&self) -> impl ExactSizeIterator<Item = Decision<'_>> + Clone {
        (0..self.answers.len()).map(|index| Decision { run: self, index })
    }
}

impl<'a> Decision<'a> {
    /// The rule, which holds the actor, the time and the window.
    pub fn rule(&self) -> &'a Rule {
        &self.run.scenario().rules[self.index]
    }

    /// What was chosen; `None` if an outside decider gave no answer.
    pub fn option(&self) -> Option<&'a str> {
        self.answer().as_ref().ok().map(|&holds| self.rule().option(holds))
    }

    /// What would have been chosen had every event been known the instant it happened.
    pub fn true_option(&self) -> Option<&'a str> {
        self.true_answer().as_ref().ok().map(|&holds| self.rule().option(holds))
    }

    /// Whether both options are known and they differ.
    pub fn is_wrong(&self) -> bool {
        self.option().zip(self.true_option()).is_some_and(|(chosen, right)| chosen != right)
    }

    /// What the role had received by then, in order, inside the window or not.
    pub fn known(&self) -> impl Iterator<Item = Received<'a>> + Clone + use<'a> {
        self.run.views.known(self.rule().view, self.rule().at_ns)
    }

    pub(crate) fn answer(&self) -> &'a Answer {
        &self.run.answers[self.index]
    }

    pub(crate) fn true_answer(&self) -> &'a Answer {
        self.run.model.true_answer(self.index)
    }
}

/// What had happened when `rule` decided, and had not reached its role.
pub(crate) fn missed<'a>(views: &Views<'a>, rule: &Rule) -> Vec<&'a Event> {
    let known: BTreeSet<&str> =
        views.known(rule.view, rule.at_ns).map(|got| &*got.event.id).collect();
    let happened = views.scenario.truth_as_of(rule.at_ns).map(|got| got.event);
    happened.filter(|event| !known.contains(&*event.id)).collect()
}

pub(crate) fn rejected(rejection: Rejected) -> Diagnostic {
    Diagnostic::error("invalid_schedule", rejection.reason)
}

impl ScenarioModel {
    /// Delivers the events under `schedule`, and makes each decision.
    ///
    /// # Errors
    /// If an event would arrive before it happens, or a corruption does not fit its field.
    pub fn play<'a>(&'a self, schedule: &'a [Intervention]) -> Result<ScenarioRun<'a>, Rejected> {
        let views = Views::new(&self.scenario, schedule)?;
        let answer = |(index, rule): (usize, &Rule)| match views.is_touched(rule.view) {
            true => self.ask(rule, views.known(rule.view, rule.at_ns)),
            false => self.root_answer(index).clone(),
        };
        let answers = self.scenario.rules.iter().enumerate().map(answer).collect();
        Ok(ScenarioRun { model: self, schedule, views, answers })
    }
}
