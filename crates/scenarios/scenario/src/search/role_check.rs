//! Splits the invariants into questions about what one role receives.
//!
//! A fault acts on each delivery apart from the others. So if a schedule breaks an invariant
//! through one check, the faults that touch that check break it by themselves, and a search
//! never needs to combine faults that share none.

use std::borrow::Cow;

use crate::event::{ACKNOWLEDGES, CORRECTION, CORRECTS, Event};
use crate::field::Field;
use crate::invariant::kinds::{
    Check, Duplicate, Latency, Ordering, Pattern, Quorum, Response, Scope,
};
use crate::model::ScenarioModel;
use crate::rule::{Filter, Rule};
use crate::scenario::Role;

/// One check of one role's deliveries, and all that it can tell about them.
pub(super) struct RoleCheck<'a> {
    pub(super) model: &'a ScenarioModel,
    pub(super) view: usize,
    pub(super) question: Question<'a>,
    /// The first receipt time at which a second copy of an event can count.
    pub(super) from_ns: i64,
    /// The first receipt time that is as good as never.
    pub(super) deadline_ns: i64,
    /// The receipt times from which any delivery counts differently, the deadline included.
    pub(super) cuts: Vec<i64>,
    /// The tests that it makes of fields.
    pub(super) tests: Vec<Filter>,
    /// The payload keys that it follows to other events.
    pub(super) links: Vec<&'a str>,
    /// The sets of labels that it can tell apart.
    pub(super) labels: Vec<Vec<String>>,
}

#[derive(Clone, Copy)]
pub(super) enum Question<'a> {
    /// Does the rule choose this option, which is the true one?
    Right(&'a Rule, &'a str),
    /// Does the rule choose the same without what the role may not see?
    Uninfluenced(&'a Rule, &'a Role),
    Supported(&'a Rule, &'a Quorum),
    /// Only a run can tell what a decider outside the process makes of its deliveries.
    Outside(&'a Rule),
    Absent(&'a Pattern),
    Isolated(&'a String),
    Permitted(&'a Role),
    Prompt(&'a Latency),
    Once(&'a Duplicate),
    Answered(&'a Response),
    Ordered(&'a Ordering),
    /// Does nothing come before it truly happens?
    Timely,
}

/// The checks of decisions come first, since they are what people look for.
pub(super) fn of(model: &ScenarioModel) -> Vec<RoleCheck<'_>> {
    let checks = model.invariants.iter().map(|invariant| &invariant.check);
    let mut checks: Vec<_> = checks.flat_map(|check| of_check(model, check)).collect();
    checks.sort_by_key(|one| !matches!(one.question, Question::Right(..) | Question::Outside(_)));
    checks
}

fn of_check<'a>(model: &'a ScenarioModel, declared: &'a Check) -> Vec<RoleCheck<'a>> {
    let scenario = &*model.scenario;
    let by_rule = |id: &Option<String>, ask: &dyn Fn(usize, &'a Rule) -> Option<Question<'a>>| {
        let rules = scenario.rules.iter().enumerate();
        let picked = rules.filter(|(_, rule)| id.as_ref().is_none_or(|id| *id == rule.id));
        let check = |(index, rule): (usize, &'a Rule)| {
            Some(RoleCheck::new(model, rule.view, rule.at_ns, ask(index, rule)?))
        };
        picked.filter_map(check).collect()
    };
    let by_view = |role: Option<&String>, question| {
        (0..scenario.roles.len())
            .filter(|&view| role.is_none_or(|role| *role == scenario.roles[view].id))
            .map(|view| RoleCheck::new(model, view, scenario.horizon_ns, question))
            .collect()
    };
    let guarded = |view: usize| Some(&scenario.roles[view]).filter(|role| !role.sees_all());
    match declared {
        Check::Decision(decision) => by_rule(&decision.rule_id, &|index, rule| {
            Some(Question::Right(rule, rule.option(*model.true_answer(index).as_ref().ok()?)))
        }),
        Check::NonInterference { rule_id, role } => by_rule(rule_id, &|_, rule| {
            let view = role.as_ref().map_or(Some(rule.view), |role| scenario.view_of(role))?;
            Some(Question::Uninfluenced(rule, guarded(view)?))
        }),
        Check::Quorum(quorum) => {
            by_rule(&quorum.rule_id, &|_, rule| Some(Question::Supported(rule, quorum)))
        }
        Check::PermittedOnly { rule_id } => {
            by_rule(rule_id, &|_, rule| guarded(rule.view).map(Question::Permitted))
        }
        Check::Duplicate(once) => by_rule(&once.rule_id, &|_, _| Some(Question::Once(once))),
        Check::Absence(absence) => match absence.scope {
            Scope::Views => by_view(absence.role.as_ref(), Question::Absent(&absence.pattern)),
            Scope::Decisions => {
                by_rule(&absence.rule_id, &|_, _| Some(Question::Absent(&absence.pattern)))
            }
        },
        Check::LabelIsolation { role, label } => by_view(Some(role), Question::Isolated(label)),
        Check::Latency(latency) => by_view(Some(&latency.role), Question::Prompt(latency)),
        Check::Response(response) => by_view(Some(&response.role), Question::Answered(response)),
        Check::Ordering(ordering) => by_view(ordering.role.as_ref(), Question::Ordered(ordering)),
        Check::NoFutureKnowledge => by_view(None, Question::Timely),
        // No fault changes the truth.
        Check::Always(_) | Check::Undeclared => Vec::new(),
    }
}

impl<'a> Question<'a> {
    /// The rule whose answer it depends on.
    pub(super) fn rule(self) -> Option<&'a Rule> {
        match self {
            Self::Right(rule, _)
            | Self::Uninfluenced(rule, _)
            | Self::Supported(rule, _)
            | Self::Outside(rule) => Some(rule),
            _ => None,
        }
    }
}

impl<'a> RoleCheck<'a> {
    fn new(model: &'a ScenarioModel, view: usize, until_ns: i64, question: Question<'a>) -> Self {
        let deadline_ns = until_ns.saturating_add(1);
        let (cuts, tests, links, labels) = Default::default();
        let from_ns = i64::MIN;
        let mut it =
            Self { model, view, question, from_ns, deadline_ns, cuts, tests, links, labels };
        if let Some(rule) = question.rule() {
            it.look_as(rule);
        }
        match question {
            Question::Right(..) | Question::Outside(_) | Question::Timely => {}
            Question::Uninfluenced(_, role) | Question::Permitted(role) => {
                // No label that the role holds is as long as this one.
                it.labels = vec![vec![format!("not {}", role.visibility.join(" "))], Vec::new()];
            }
            Question::Supported(rule, quorum) => {
                it.look_for(&quorum.pattern);
                let start_ns = quorum.start_ns(rule);
                it.from_ns = it.from_ns.min(start_ns);
                it.cuts.push(start_ns);
                if quorum.exclude_corrected {
                    it.follow(CORRECTION, CORRECTS);
                }
            }
            Question::Absent(pattern) => it.look_for(pattern),
            Question::Once(once) => it.look_for(&once.pattern),
            Question::Isolated(label) => it.labels = vec![vec![label.clone()]],
            Question::Prompt(latency) => it.tests.push(Filter::is(Field::Kind, &*latency.kind)),
            Question::Answered(response) => {
                it.tests.push(Filter::is(Field::Kind, &*response.trigger_kind));
                it.follow(&response.response_kind, &response.link_field);
            }
            Question::Ordered(ordering) => {
                it.links.extend(ordering.link_fields.iter().map(|f| &**f))
            }
        }
        it.cuts.retain(|&cut| cut < deadline_ns && cut > i64::MIN);
        it.cuts.push(deadline_ns);
        if let Some(rule) = question.rule().filter(|rule| model.outside_decider(rule).is_some()) {
            it.question = Question::Outside(rule);
        }
        it
    }

    fn look_as(&mut self, rule: &'a Rule) {
        (self.from_ns, self.cuts) = (rule.window_start_ns(), rule.cuts());
        for call in rule.calls() {
            self.tests.extend(call.tests().cloned());
            if !call.flags.is_empty() {
                self.follow(CORRECTION, CORRECTS);
            }
            if let Some(kind) = call.ack_kind() {
                self.follow(kind, ACKNOWLEDGES);
            }
        }
    }

    fn look_for(&mut self, pattern: &Pattern) {
        self.tests.extend(pattern.filters());
        self.labels.extend(pattern.label.iter().flat_map(|label| [vec![label.clone()], vec![]]));
    }

    fn follow(&mut self, kind: &str, link: &'a str) {
        self.tests.push(Filter::is(Field::Kind, kind));
        if !self.links.contains(&link) {
            self.links.push(link);
        }
    }

    /// Whether `event` can bear on the check, whenever it comes and whatever its payload and id.
    pub(super) fn reads(&self, event: &Event) -> bool {
        match self.question {
            Question::Right(rule, _) | Question::Uninfluenced(rule, _) => rule.reads(event),
            Question::Supported(rule, quorum) => {
                rule.reads(event) || quorum.pattern.may_match(event) || event.kind == CORRECTION
            }
            Question::Outside(rule) => self.model.reads(rule, event),
            Question::Absent(pattern) => pattern.may_match(event),
            Question::Once(once) => once.pattern.may_match(event),
            Question::Isolated(label) => event.policy_labels.contains(label),
            Question::Permitted(role) => !role.may_see(event),
            Question::Prompt(latency) => event.kind == latency.kind,
            Question::Answered(response) => {
                event.kind == response.trigger_kind || event.kind == response.response_kind
            }
            Question::Ordered(_) => true,
            // A run rejects any other early event.
            Question::Timely => event.is_corrupted(),
        }
    }

    /// The ids under which `event` meets other events. A rule weighs all that it reads together.
    /// Any other check fails through the deliveries under one id.
    pub(super) fn meets_under<'e>(&self, event: &'e Event) -> Vec<Cow<'e, str>> {
        if self.question.rule().is_some() {
            return self.reads(event).then_some("".into()).into_iter().collect();
        }
        let named = self.links.iter().filter_map(|key| event.link(key));
        let origins = event.provenance_ids.iter().map(|id| id.as_str().into());
        named.chain(origins).chain([event.original_id().into()]).collect()
    }
}
