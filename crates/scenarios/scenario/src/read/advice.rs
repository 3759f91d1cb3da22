//! What is legal in a scenario and probably not meant.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_source::{nearest, suggest};
use serde_json::Value;

use super::draft::Draft;
use super::record::Record;
use super::record::Weight::{Odd, Wrong};
use crate::event::{ACKNOWLEDGES, CORRECTION, CORRECTS, Event};
use crate::field::Field;
use crate::invariant::Invariants;
use crate::rule::{Call, Function, Rule};

fn warn(
    record: &Record<'_>,
    key: &str,
    code: &'static str,
    message: impl Into<String>,
    hint: &str,
) {
    record.note(Odd, key, code, message, || hint.to_owned());
}

impl Draft<'_> {
    pub(super) fn advise(&self, invariants: &Invariants) {
        if self.injects.is_empty() {
            warn(&self.top, "injects", "no_events", "nothing happens", "add `injects`");
        }
        if self.rules().next().is_none() {
            let hint = "add an actor with `decision_rules`";
            warn(&self.top, "actors", "no_rules", "nobody decides anything", hint);
        }
        for (record, rule) in self.rules() {
            self.advise_on_rule(record, rule);
        }
        self.advise_on_roles();
        self.advise_on_injects();
        self.advise_on_outages();
        self.advise_on_invariants(invariants);
    }

    fn events(&self) -> impl Iterator<Item = &Event> + Clone {
        self.injects.iter().map(|(_, event)| event)
    }

    fn advise_on_rule(&self, record: &Record<'_>, rule: &Rule) {
        if rule.then == rule.otherwise {
            warn(record, "otherwise", "same_options", "both options are the same", "rename one");
        }
        if rule.window_ns == 0 {
            let message = "only what arrives at the very instant of the decision counts";
            warn(record, "window_ns", "empty_window", message, "widen the window");
        }
        if rule.at_ns < self.epoch_ns {
            warn(record, "at_ns", "before_epoch", "the rule falls before the epoch", "move it");
        }
        if rule.at_ns == self.horizon_ns {
            let message = "the rule falls at the horizon, so a late event looks like a lost one";
            warn(record, "at_ns", "at_horizon", message, "raise clock.horizon_ns");
        }
        for (call, comparison) in rule.condition.tests() {
            if call.function != Function::Count && comparison.is_some() {
                let message = "this call is true or false, and so never equal to a number";
                warn(record, "when", "boolean_compared", message, "drop the comparison, or count");
            }
            self.advise_on_kinds(record, call);
            self.advise_on_fields(record, call);
        }
        self.advise_on_reach(record, rule);
    }

    fn advise_on_reach(&self, record: &Record<'_>, rule: &Rule) {
        let kinds: BTreeSet<&str> = rule.calls().into_iter().flat_map(Call::kinds).collect();
        let read = self.events().filter(|event| kinds.contains(&*event.kind));
        let window = rule.window_start_ns()..=rule.at_ns;
        if read.clone().next().is_none() {
            return;
        }
        if !read.clone().any(|event| self.roles[rule.view].1.may_see(event)) {
            let message = format!("`{}` may see none of the events that this reads", rule.role);
            warn(record, "when", "nothing_visible", message, "add their labels to its visibility");
        } else if !read.clone().any(|event| window.contains(&event.event_time_ns)) {
            let message = "none of the events that the rule reads happens inside its window";
            warn(record, "window_ns", "nothing_in_window", message, "widen or move the window");
        }
    }

    fn advise_on_kinds(&self, record: &Record<'_>, call: &Call) {
        let kinds: BTreeSet<&str> = self.events().map(|event| &*event.kind).collect();
        for kind in call.kinds().chain(call.ack_kind()).filter(|kind| !kinds.contains(kind)) {
            let message = format!("no event is of kind `{kind}`");
            record.note(Odd, "when", "unknown_kind", message, || suggest(kind, kinds.clone()));
        }
        if !call.flags.is_empty() && !kinds.contains(CORRECTION) {
            let hint = "only an event of kind `correction` corrects another";
            warn(record, "when", "no_corrections", "nothing is ever corrected", hint);
        }
    }

    fn advise_on_fields(&self, record: &Record<'_>, call: &Call) {
        let events = self.events().filter(|event| call.kinds().all(|kind| kind == event.kind));
        for filter in call.tests() {
            let Field::Payload(path) = &filter.field else { continue };
            let holds_text = |event: &&Event| event.value_at(path).is_some_and(Value::is_string);
            if let Some(event) =
                events.clone().find(holds_text).filter(|_| filter.literal.is_number())
            {
                let message = format!(
                    "`payload.{path}` of `{}` is text, and is compared with a number",
                    event.id
                );
                warn(
                    record,
                    "when",
                    "text_compared",
                    message,
                    "write it as a number, without quotes",
                );
            }
            let is_carried = events.clone().any(|event| event.value_at(path).is_some());
            if is_carried || events.clone().next().is_none() {
                continue;
            }
            let leaves = events.clone().flat_map(Event::leaves);
            let paths: BTreeSet<String> = leaves.map(|(path, _)| path).collect();
            let paths = || paths.iter().map(String::as_str);
            let weight = if nearest(path, paths()).is_some() { Wrong } else { Odd };
            let message = format!("none of the events that this reads has `payload.{path}`");
            record.note(weight, "when", "unknown_field", message, || suggest(path, paths()));
        }
    }

    fn advise_on_roles(&self) {
        let used: BTreeSet<&str> =
            self.events().flat_map(|event| &event.policy_labels).map(String::as_str).collect();
        for (record, role) in &self.roles {
            let sees_nothing = !self.events().any(|event| role.may_see(event));
            if role.drop_probability == 1.0 || (sees_nothing && !self.injects.is_empty()) {
                let message = format!("`{}` can receive nothing", role.id);
                warn(record, "id", "deaf_role", message, "check its visibility and its loss");
            }
            for (at, label) in role.visibility.iter().enumerate() {
                if label != "*" && !used.contains(&**label) {
                    let (key, message) =
                        (format!("visibility[{at}]"), format!("no event is labelled `{label}`"));
                    record
                        .note(Odd, &key, "unused_label", message, || suggest(label, used.clone()));
                }
            }
        }
    }

    fn advise_on_injects(&self) {
        let times: BTreeMap<&str, i64> =
            self.events().map(|event| (&*event.id, event.event_time_ns)).collect();
        for (record, event) in &self.injects {
            if event.event_time_ns > self.horizon_ns {
                let message = "the event falls after the horizon, so it never happens";
                warn(record, "at_ns", "after_horizon", message, "raise clock.horizon_ns");
            }
            if event.kind == CORRECTION && event.link(CORRECTS).is_none() {
                let hint = "name an event in `payload.corrects`";
                warn(record, "kind", "idle_correction", "this corrects nothing", hint);
            }
            for key in [CORRECTS, ACKNOWLEDGES] {
                let Some(id) = event.link(key) else { continue };
                if times.get(&*id).is_some_and(|&at_ns| at_ns > event.event_time_ns) {
                    let (key, message) =
                        (format!("payload.{key}"), format!("`{id}` happens later"));
                    warn(record, &key, "link_to_future", message, "check the two times");
                }
            }
        }
    }

    fn advise_on_outages(&self) {
        for (record, outage) in &self.outages {
            let silences = |event| self.roles.iter().any(|(_, role)| outage.silences(role, event));
            if outage.from_ns > self.horizon_ns {
                let message = "the outage starts after the horizon";
                warn(record, "from_ns", "after_horizon", message, "raise clock.horizon_ns");
            } else if !self.events().any(silences) {
                let hint = "check its times and its source";
                warn(record, "id", "idle_outage", "the outage silences nothing", hint);
            }
        }
    }

    fn advise_on_invariants(&self, given: &Invariants) {
        for (at, id) in self.listed.iter().enumerate() {
            if given.get(id, &self.declared).is_none() {
                // With no declarations at hand, the id may well be declared somewhere else.
                let weight = if given.is_empty() { Odd } else { Wrong };
                self.top.problems.note(weight, || {
                    given.unknown(id, &self.declared).at_path(format!("invariants[{at}]"))
                });
            }
        }
    }
}
