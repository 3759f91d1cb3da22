//! Tries a genome on a scenario: by the names of its kinds first, as WORLDLINE does, then by structure.

use std::cell::Cell;
use std::collections::BTreeMap;

use crewlab_model::{Model, Outcome, Verdict};
use crewlab_source::Diagnostic;
use crewlab_source::document::typed;
use serde::Serialize;
use serde_json::Value;

use super::{
    ANY_KIND, Genome, HAS_KIND, HAS_RULE, KNOWS_SOMETHING, Position, READS_CORRECTED, READS_KIND,
    Relation, Step, WITH_FIELD,
};
use crate::delivery::Views;
use crate::event::Received;
use crate::fault::{Intervention, Params};
use crate::model::ScenarioModel;
use crate::rule::Rule;

/// What came of trying a [`Genome`] on one scenario.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Challenge {
    /// The genome.
    pub genome_id: String,
    /// The scenario.
    pub scenario_id: String,
    /// Whether the invariant fails under the schedule, and not without it.
    pub reproduced: bool,
    /// `Fail` if the invariant fails, by the genome or with no faults. `Unknown` if some run left it
    /// unsettled, or the genome fits in more ways than were tried. Otherwise `Pass`.
    pub outcome: Outcome,
    /// How it was reproduced, if it was.
    pub transfer: Option<Transfer>,
    /// Whether the scenario has the kinds that the genome names. Structure does not need them.
    pub preconditions_met: bool,
    /// Each of those conditions.
    pub preconditions_report: BTreeMap<String, bool>,
    /// The rule that the schedule is aimed at.
    pub target_rule: Option<String>,
    /// The schedule that reproduced it or, failing that, the one that its names give.
    pub instantiated_schedule: Vec<Intervention>,
    /// The verdicts under that schedule.
    pub verdicts: Vec<Verdict>,
    /// The trace digest of the run that reproduced it.
    pub counterexample_digest: Option<String>,
    /// How many schedules were tried.
    pub runs: usize,
    /// The result, for a person.
    pub explanation: String,
}

/// How a genome found its events in another scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Transfer {
    /// By their kinds' names, in the first rule that has them.
    Names,
    /// By the part that they play in any rule, whatever they are called.
    Structure,
}

/// Steps multiply, so a genome of several is tried in at most this many ways for each rule.
const SCHEDULES_MAX: usize = 10_000;

impl Genome {
    /// Tries to break `model` in the same way. The genome's invariant is checked whether or not the
    /// scenario lists it; if nothing declares it, the model's own invariants are.
    ///
    /// # Errors
    /// `invalid_value`, if a step's parameters are not those of an intervention.
    pub fn challenge(&self, model: &ScenarioModel) -> Result<Challenge, Diagnostic> {
        let params = self.mechanism.iter().enumerate().map(|(at, step)| step.fixed_params(at));
        let params: Vec<Params> = params.collect::<Result<_, _>>()?;
        let model = &model.checking([&*self.violated_invariant]).unwrap_or_else(|_| model.clone());
        let root = Views::root(model.scenario());
        let report: BTreeMap<String, bool> =
            self.preconditions.iter().map(|one| (one.clone(), is_met(&root, one))).collect();
        let preconditions_met = report.values().all(|&is_met| is_met);
        let mut rules: Vec<&Rule> = model.scenario.rules.iter().collect();
        rules.sort_by_key(|rule| &rule.id);
        let named = (rules.iter().filter(|_| preconditions_met))
            .find_map(|&rule| Some((Transfer::Names, rule, self.by_names(&root, rule, &params)?)));
        let is_cut_short = Cell::new(false);
        let is_within_limit = |(index, _): &(usize, Vec<Intervention>)| {
            is_cut_short.set(is_cut_short.get() || *index == SCHEDULES_MAX);
            *index < SCHEDULES_MAX
        };
        let structural = rules.iter().flat_map(|&rule| {
            let schedules = self.by_structure(&root, rule, &params).enumerate();
            let tried = schedules.take_while(is_within_limit);
            tried.map(move |(_, schedule)| (Transfer::Structure, rule, schedule))
        });
        let (before, mut runs) = (model.judge(&[]).unwrap_or_default(), 0);
        let mut outcome = Outcome::worst(before.iter().copied());
        let found = named.clone().into_iter().chain(structural).find(|(_, _, schedule)| {
            runs += 1;
            let after = model.judge(schedule).unwrap_or_default();
            outcome = outcome.max(Outcome::worst(after.iter().copied()));
            after.iter().zip(&before).any(|(&now, &was)| now == Outcome::Fail && was != now)
        });
        let transfer = found.as_ref().map(|found| found.0);
        let (rule, schedule) = found.or(named).map(|(_, rule, schedule)| (rule, schedule)).unzip();
        let run = schedule.as_ref().and_then(|schedule| model.play(schedule).ok());
        let verdicts: Vec<Verdict> =
            run.iter().flat_map(|run| run.findings()).map(|one| one.verdict).collect();
        let mut explanation = explain(&verdicts, transfer, outcome, runs);
        if outcome == Outcome::Pass && is_cut_short.get() {
            outcome = Outcome::Unknown;
            explanation = format!("it held in {runs} schedules, but the genome fits in more ways");
        }
        Ok(Challenge {
            genome_id: self.id.clone(),
            scenario_id: model.scenario.id.clone(),
            reproduced: transfer.is_some(),
            outcome,
            transfer,
            preconditions_met,
            preconditions_report: report,
            target_rule: rule.map(|rule| rule.id.clone()),
            counterexample_digest: run.filter(|_| transfer.is_some()).map(|run| run.trace_digest()),
            explanation,
            instantiated_schedule: schedule.unwrap_or_default(),
            verdicts,
            runs,
        })
    }

    fn by_names(
        &self,
        root: &Views<'_>,
        rule: &Rule,
        params: &[Params],
    ) -> Option<Vec<Intervention>> {
        let instantiate = |(step, params): (&Step, &Params)| {
            let mut fitting = root.known(rule.view, rule.at_ns).filter(|got| {
                [ANY_KIND, &got.event.kind].contains(&&*step.selector.kind)
                    && step.selector.relation.holds(root.scenario, rule, got.event)
            });
            let got = match step.selector.position {
                Position::First => fitting.next(),
                Position::Last => fitting.next_back(),
            };
            let mut fault = step.aimed(params, rule, got?);
            fault.params.role = Some(Some(rule.role.clone()));
            Some(fault)
        };
        self.mechanism.iter().zip(params).map(instantiate).collect()
    }
}

impl Step {
    /// Its parameters, less those that depend on the scenario.
    fn fixed_params(&self, index: usize) -> Result<Params, Diagnostic> {
        let mut params = self.params.clone();
        params.shift_remove("until");
        typed(&Value::Object(params), &format!("mechanism[{index}].params"))
    }

    pub(super) fn aimed(&self, params: &Params, rule: &Rule, got: Received<'_>) -> Intervention {
        let fault = match self.params.contains_key("until") {
            true => {
                Intervention::delay(self.op, &got.event.id, past_decision_ns(params, rule, got))
            }
            false => Intervention::new(self.op, Some(&got.event.id), params.clone()),
        };
        fault.in_role(&rule.role)
    }
}

pub(super) fn past_decision_ns(params: &Params, rule: &Rule, got: Received<'_>) -> i64 {
    let margin_ns = params.margin_ns.unwrap_or(crate::duration::SECOND);
    rule.at_ns.saturating_sub(got.at_ns).saturating_add(margin_ns).max(1)
}

fn is_met(root: &Views<'_>, precondition: &str) -> bool {
    let scenario = root.scenario;
    let (mut rules, mut truth) = (scenario.rules.iter(), scenario.truth.iter());
    if let Some(kind) = precondition.strip_prefix(READS_KIND) {
        return rules.any(|rule| rule.dependency_kinds().contains(kind));
    }
    if let Some(rest) = precondition.strip_prefix(HAS_KIND) {
        let (kind, field) = rest.split_once(WITH_FIELD).map_or((rest, None), |(k, f)| (k, Some(f)));
        return truth.any(|event| {
            event.kind == kind && field.is_none_or(|key| event.payload.contains_key(key))
        });
    }
    match precondition {
        HAS_RULE => rules.len() > 0,
        KNOWS_SOMETHING => rules.any(|rule| root.known(rule.view, rule.at_ns).len() > 0),
        READS_CORRECTED => rules.any(|rule| {
            truth.clone().any(|event| Relation::CorrectsDependency.holds(scenario, rule, event))
        }),
        _ => false,
    }
}

fn explain(
    verdicts: &[Verdict],
    transfer: Option<Transfer>,
    outcome: Outcome,
    runs: usize,
) -> String {
    let failure = verdicts.iter().find(|verdict| verdict.result == Outcome::Fail);
    match transfer.and(failure) {
        Some(verdict) => verdict.explanation.clone(),
        None if outcome == Outcome::Unknown => "some runs left the invariant unknown".into(),
        None if outcome == Outcome::Fail => {
            "it fails even with no faults, so the genome adds nothing".into()
        }
        None if runs == 0 => "no event here plays the part that the genome needs".into(),
        None => "it holds wherever the genome fits".into(),
    }
}
