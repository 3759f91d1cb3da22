//! Splits each invariant into the small sets of deliveries through which it can fail.
//!
//! A fault acts on each delivery apart from the others. So if a schedule breaks an invariant
//! through one concern, the faults that touch that concern break it by themselves, and a search
//! never needs to combine faults that share none.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::bounds::corruptions;
use crate::drill::Drill;
use crate::event::{ACKNOWLEDGES, CORRECTION, CORRECTS, Event};
use crate::fault::Op;
use crate::field::Field;
use crate::invariant::kinds::{Check, Ordering, Pattern, Quorum, Response, Scope};
use crate::rule::{Filter, Rule};

/// Some events as one role receives them, and all that one check can tell about them.
#[derive(Clone, Debug, Default)]
pub(super) struct Concern {
    pub(super) view: usize,
    /// Positions in the truth, ascending.
    pub(super) events: Vec<usize>,
    /// The operations that can help to break the check.
    pub(super) ops: &'static [Op],
    /// The first receipt time that is as good as never.
    pub(super) deadline_ns: i64,
    /// The earlier receipt times from which a delivery counts differently.
    pub(super) cuts: Vec<i64>,
    /// The check compares receipt times with each other, give or take this much.
    pub(super) slack_ns: Option<i64>,
    /// The tests that it makes of payloads.
    pub(super) filters: Vec<Filter>,
    /// The payload keys that it follows to other events.
    pub(super) links: Vec<String>,
    /// Whether it can tell that a copy was corrupted, whatever the field.
    pub(super) sees_quality: bool,
    /// Whether it might tell any two values apart.
    pub(super) is_opaque: bool,
}

/// The concerns of decisions come first, since they are what people look for.
pub(super) fn of(drill: &Drill) -> Vec<Concern> {
    let finder = Finder { drill };
    let checks = || drill.invariants.iter().map(|invariant| &invariant.check);
    let is_judged = |rule: &&Rule| {
        checks().any(|check| match check {
            Check::Decision(decision) => picks(&decision.rule_id, rule),
            Check::NonInterference { rule_id, .. } => picks(rule_id, rule),
            _ => false,
        })
    };
    let decisions = drill.scenario.rules.iter().filter(is_judged).map(|rule| finder.rule(rule));
    decisions.chain(checks().flat_map(|check| finder.check(check))).collect()
}

fn picks(rule_id: &Option<String>, rule: &Rule) -> bool {
    rule_id.as_ref().is_none_or(|id| *id == rule.id)
}

struct Finder<'a> {
    drill: &'a Drill,
}

impl Finder<'_> {
    fn check(&self, check: &Check) -> Vec<Concern> {
        const MARKS: &[Op] = &[Op::Corrupt, Op::ClockSkew];
        const REPEATS: &[Op] = &[Op::Duplicate, Op::Corrupt, Op::ClockSkew];
        let scenario = &self.drill.scenario;
        match check {
            Check::Absence(absence) if absence.scope == Scope::Views => (self
                .views(absence.role.as_ref()))
            .flat_map(|base| self.each_match(base, &absence.pattern, MARKS))
            .collect(),
            Check::Absence(absence) => (self.rules(&absence.rule_id))
                .flat_map(|rule| self.each_match(known_to(rule), &absence.pattern, MARKS))
                .collect(),
            Check::Duplicate(duplicate) => (self.rules(&duplicate.rule_id))
                .flat_map(|rule| self.each_match(known_to(rule), &duplicate.pattern, REPEATS))
                .collect(),
            Check::LabelIsolation { role, label } => (self.views(Some(role)))
                .map(|base| Concern { ops: &[Op::ClockSkew], ..base })
                .flat_map(|base| self.each(base, |event| event.policy_labels.contains(label)))
                .collect(),
            Check::Latency(latency) => (self.views(Some(&latency.role)))
                .map(|base| Concern { ops: &[Op::Delay, Op::Reorder, Op::ClockSkew], ..base })
                .flat_map(|base| self.each(base, |event| event.kind == latency.kind))
                .map(|one| {
                    let due_ns = scenario.truth[one.events[0]]
                        .event_time_ns
                        .saturating_add(latency.bound_ns);
                    Concern { cuts: vec![due_ns.saturating_add(1)], ..one }
                })
                .collect(),
            Check::Response(response) => self.response(response),
            Check::Ordering(ordering) => self.ordering(ordering),
            Check::Quorum(quorum) => {
                self.rules(&quorum.rule_id).map(|rule| self.quorum(rule, quorum)).collect()
            }
            // The first two are taken care of by rule. No explored fault changes the truth, a label
            // or an event's time, and a run that knows the future is rejected.
            Check::Decision(_)
            | Check::NonInterference { .. }
            | Check::Always(_)
            | Check::PermittedOnly { .. }
            | Check::NoFutureKnowledge
            | Check::Undeclared => Vec::new(),
        }
    }

    fn rules(&self, rule_id: &Option<String>) -> impl Iterator<Item = &Rule> {
        self.drill.scenario.rules.iter().filter(move |rule| picks(rule_id, rule))
    }

    /// A concern with no events yet for the whole view of `role`, or of each role.
    fn views(&self, role: Option<&String>) -> impl Iterator<Item = Concern> {
        let scenario = &self.drill.scenario;
        let deadline_ns = scenario.horizon_ns.saturating_add(1);
        (0..scenario.roles.len())
            .filter(move |&view| role.is_none_or(|role| *role == scenario.roles[view].id))
            .map(move |view| Concern { view, deadline_ns, ops: Op::ALL, ..Concern::default() })
    }

    fn events(&self, wanted: impl Fn(&Event) -> bool) -> Vec<usize> {
        let truth = &self.drill.scenario.truth;
        (0..truth.len()).filter(|&origin| wanted(&truth[origin])).collect()
    }

    /// One concern for each event, for a check that looks at them one by one.
    fn each(&self, base: Concern, wanted: impl Fn(&Event) -> bool) -> Vec<Concern> {
        let alone = |origin| Concern { events: vec![origin], ..base.clone() };
        self.events(wanted).into_iter().map(alone).collect()
    }

    fn each_match(&self, base: Concern, pattern: &Pattern, ops: &'static [Op]) -> Vec<Concern> {
        let (filters, sees_quality) = (pattern.filters(), pattern.sees_quality());
        self.each(Concern { ops, filters, sees_quality, ..base }, |event| pattern.may_match(event))
    }

    fn rule(&self, rule: &Rule) -> Concern {
        let filters: Vec<Filter> =
            rule.calls().iter().flat_map(|call| call.filters.clone()).collect();
        let is_opaque = self.drill.outside_decider(rule).is_some();
        Concern {
            events: self
                .events(|event| event.event_time_ns <= rule.at_ns && self.drill.reads(rule, event)),
            cuts: rule.cuts(),
            slack_ns: is_opaque.then_some(0),
            links: vec![CORRECTS.into(), ACKNOWLEDGES.into()],
            sees_quality: filters.iter().any(|filter| filter.field == Field::Quality),
            filters,
            is_opaque,
            ..known_to(rule)
        }
    }

    fn quorum(&self, rule: &Rule, quorum: &Quorum) -> Concern {
        let mut concern = self.rule(rule);
        concern.events = self.events(|event| {
            self.drill.reads(rule, event)
                || quorum.pattern.may_match(event)
                || event.kind == CORRECTION
        });
        concern.cuts.extend(quorum.window_ns.map(|window_ns| rule.at_ns.saturating_sub(window_ns)));
        concern.filters.extend(quorum.pattern.filters());
        concern.sees_quality |= quorum.pattern.sees_quality();
        concern
    }

    /// Each trigger, with the responses that could name it.
    fn response(&self, response: &Response) -> Vec<Concern> {
        let truth = &self.drill.scenario.truth;
        let triggers = self.events(|event| event.kind == response.trigger_kind);
        let mut groups: BTreeMap<usize, BTreeSet<usize>> =
            triggers.into_iter().map(|trigger| (trigger, [trigger].into())).collect();
        for reply in self.events(|event| event.kind == response.response_kind) {
            for named in self.could_name(&truth[reply], &response.link_field) {
                groups.entry(named).and_modify(|group| _ = group.insert(reply));
            }
        }
        let (links, slack_ns) = (vec![response.link_field.clone()], Some(response.within_ns));
        let bases = self.views(Some(&response.role)).map(|base| Concern {
            links: links.clone(),
            slack_ns,
            ..base
        });
        bases.flat_map(|base| grouped(base, groups.values())).collect()
    }

    /// Each event, with each event that it could name.
    fn ordering(&self, ordering: &Ordering) -> Vec<Concern> {
        let mut pairs: Vec<BTreeSet<usize>> = Vec::new();
        for (origin, event) in self.drill.scenario.truth.iter().enumerate() {
            let named = ordering.link_fields.iter().flat_map(|field| self.could_name(event, field));
            pairs.extend(named.map(|named| [named, origin].into()));
        }
        let links = &ordering.link_fields;
        let bases = self.views(ordering.role.as_ref());
        bases
            .flat_map(|base| {
                grouped(Concern { links: links.clone(), slack_ns: Some(0), ..base }, &pairs)
            })
            .collect()
    }

    /// The true events that the payload's `key` names, as it is or corrupted.
    fn could_name(&self, event: &Event, key: &str) -> BTreeSet<usize> {
        let values = event.payload.get(key).into_iter();
        let values = values.flat_map(|value| corruptions(value).into_iter().chain([value.clone()]));
        values.filter_map(|value: Value| self.drill.scenario.named_by(&value)).collect()
    }
}

fn known_to(rule: &Rule) -> Concern {
    let deadline_ns = rule.at_ns.saturating_add(1);
    Concern { view: rule.view, deadline_ns, ops: Op::ALL, ..Concern::default() }
}

fn grouped<'a>(
    base: Concern,
    groups: impl IntoIterator<Item = &'a BTreeSet<usize>>,
) -> Vec<Concern> {
    let concern = |group: &BTreeSet<usize>| Concern {
        events: group.iter().copied().collect(),
        ..base.clone()
    };
    groups.into_iter().map(concern).collect()
}
