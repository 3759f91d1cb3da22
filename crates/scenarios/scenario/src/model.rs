//! A scenario with the invariants that it is held to: the model.

use std::sync::{Arc, OnceLock};

use crewlab_model::{Chain, Model, Outcome, Rejected, Report};
use crewlab_source::Diagnostic;

use crate::decider::{Decider, Recorder};
use crate::delivery::Views;
use crate::event::{Event, Received};
use crate::fault::{Intervention, Op, Params};
use crate::invariant::{Invariant, Invariants};
use crate::rule::Rule;
use crate::run::ScenarioRun;
use crate::scenario::Scenario;
use crate::search::bounds::Bounds;
use crate::search::reduced::Reduced;

/// Whether a rule's condition held, or why its decider did not say.
pub(crate) type Answer = Result<bool, String>;

/// A scenario, the invariants that it is held to, and who decides. This is the [`Model`].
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

    /// The scenario.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The declarations that it was made with.
    pub fn declared(&self) -> &Invariants {
        &self.declared
    }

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

impl Model for ScenarioModel {
    type Fault = Intervention;

    fn verdict_ids(&self) -> Vec<String> {
        self.invariants.iter().map(|invariant| invariant.id.clone()).collect()
    }

    fn horizon(&self) -> u64 {
        self.scenario.horizon_ns as u64
    }

    fn run(&self, schedule: &[Intervention], chain: &mut Chain) -> Result<Report, Rejected> {
        let run = self.play(schedule)?;
        run.record(chain);
        let roles = 0..self.scenario.roles.len();
        let deliveries = roles.map(|role| run.views.view(role).len() as u64).sum();
        let verdicts = run.findings().into_iter().map(|finding| finding.verdict).collect();
        Ok(Report::new(verdicts).with_costs([("deliveries", deliveries)]))
    }

    fn judge(&self, schedule: &[Intervention]) -> Result<Vec<Outcome>, Rejected> {
        let run = self.play(schedule)?;
        Ok(self.invariants.iter().map(|invariant| invariant.judge(&run)).collect())
    }

    fn faults(&self, schedule: &[Intervention]) -> Vec<Intervention> {
        Reduced::new(self, &Bounds::default()).faults(schedule)
    }

    fn milder(&self, fault: &Intervention) -> Vec<Intervention> {
        let count = fault.params.count.filter(|_| fault.op == Op::Duplicate).unwrap_or(0);
        let fewer = |count| Params { count: Some(count), ..fault.params.clone() };
        // Shrinking repeats, so steps that halve the way to `count` reach any number below it.
        let counts = (1..4).chain((1..u32::BITS).map(|halvings| count - (count >> halvings)));
        let counts = itertools::Itertools::unique(counts.filter(|&fewer| fewer < count));
        counts.map(|count| Intervention { params: fewer(count), ..fault.clone() }).collect()
    }

    fn is_self_contained(&self) -> bool {
        self.decider.is_none()
    }
}
