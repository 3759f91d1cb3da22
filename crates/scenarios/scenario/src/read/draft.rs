//! The parts of a scenario file in the file's own order, and the errors among them.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_source::{Diagnostic, suggest};
use serde_json::{Number, Value, json};

use super::record::Weight::{Fatal, Wrong};
use super::record::{Problems, Record, Weight};

use crate::delivery::copies_max;
use crate::duration::{self, SECOND};
use crate::event::{ACKNOWLEDGES, CORRECTS, Event};
use crate::invariant::{Invariant, Invariants};
use crate::rule::{self, Condition, Rule};
use crate::scenario::{Outage, Role, Scenario};

/// Each role holds its own deliveries, so their number is roles times events.
const DELIVERIES_MAX: usize = 20_000_000;

pub(super) struct Draft<'a> {
    pub(super) top: Record<'a>,
    pub(super) id: String,
    pub(super) seed: Number,
    pub(super) epoch_ns: i64,
    pub(super) tick_ns: i64,
    pub(super) horizon_ns: i64,
    has_horizon: bool,
    pub(super) roles: Vec<(Record<'a>, Role)>,
    /// Each role's place in `roles`, by id.
    views: BTreeMap<String, usize>,
    pub(super) actors: Vec<Actor<'a>>,
    pub(super) injects: Vec<(Record<'a>, Event)>,
    pub(super) outages: Vec<(Record<'a>, Outage)>,
    pub(super) listed: Vec<String>,
    pub(super) declared: Invariants,
}

pub(super) struct Actor<'a> {
    pub(super) id: String,
    pub(super) role: String,
    pub(super) rules: Vec<(Record<'a>, Rule)>,
}

impl<'a> Draft<'a> {
    pub(super) fn read(value: &'a mut Value, problems: &'a Problems) -> Self {
        let listed = value.get_mut("injects").and_then(Value::as_array_mut).map(std::mem::take);
        let top = Record::new(Some(value), String::new(), problems);
        let optional =
            ["roles", "actors", "injects", "transitions", "invariants", "specimen", "provenance"];
        top.expect(&["id", "seed", "clock"], &optional, Wrong);
        top.read("specimen", "true or false", Value::as_bool);
        top.table("provenance");
        top.list("injects");
        let clock = top.record("clock");
        clock.expect(&["horizon_ns"], &["epoch_ns", "tick_ns"], Wrong);
        let integer = |seed: &Value| seed.as_number().filter(|seed| !seed.is_f64()).cloned();
        let (id, roles) = (scenario_id(&top), top.records("roles").into_iter().map(role));
        let roles: Vec<_> = roles.collect();
        let mut draft = Self {
            id,
            seed: top.read("seed", "a whole number", integer).unwrap_or(0.into()),
            epoch_ns: clock.duration("epoch_ns").unwrap_or(0),
            tick_ns: clock.get("tick_ns").map_or(SECOND, |_| clock.time("tick_ns", Wrong)),
            horizon_ns: clock.time("horizon_ns", Fatal),
            has_horizon: clock.get("horizon_ns").and_then(duration::from_value).is_some(),
            views: roles.iter().map(|(_, role)| role.id.clone()).zip(0..).collect(),
            roles,
            injects: injects(listed.unwrap_or_default(), problems),
            actors: Vec::new(),
            outages: Vec::new(),
            listed: Vec::new(),
            declared: Invariants::default(),
            top,
        };
        let (actors, outages) = (draft.top.records("actors"), draft.top.records("transitions"));
        unique("actor", Wrong, actors.iter().filter_map(with_id));
        unique("transition", Wrong, outages.iter().filter_map(with_id));
        draft.actors = actors.iter().map(|record| draft.actor(record)).collect();
        draft.outages = outages.into_iter().map(|record| draft.outage(record)).collect();
        draft.read_invariants();
        draft.cross_check();
        draft
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = &(Record<'a>, Rule)> {
        self.actors.iter().flat_map(|actor| &actor.rules)
    }

    fn find_role(&self, record: &Record<'_>, key: &str, id: &str, weight: Weight) -> Option<usize> {
        let ids = || self.roles.iter().map(|(_, role)| &*role.id);
        let found = self.views.get(id).copied();
        if found.is_none() {
            let message = format!("there is no role `{id}`");
            record.note(weight, key, "unknown_role", message, || suggest(id, ids()));
        }
        found
    }

    fn actor(&self, record: &Record<'a>) -> Actor<'a> {
        record.expect(&["id", "role"], &["decision_rules"], Wrong);
        let (id, role) = (record.name("id"), record.text("role"));
        let view = role.as_ref().and_then(|role| self.find_role(record, "role", role, Fatal));
        let mut actor = Actor { id, role: role.unwrap_or_default(), rules: Vec::new() };
        for record in record.records("decision_rules") {
            let rule = self.rule(&record, &actor, view.unwrap_or(0));
            actor.rules.push((record, rule));
        }
        actor
    }

    fn rule(&self, record: &Record<'a>, actor: &Actor<'a>, view: usize) -> Rule {
        record.expect(&["id", "at_ns", "window_ns", "when", "then", "otherwise"], &[], Fatal);
        let at_ns = record.time("at_ns", Wrong);
        if at_ns > self.horizon_ns && self.has_horizon {
            let hint = || "decide earlier, or raise clock.horizon_ns".into();
            record.note(Fatal, "at_ns", "after_horizon", "the rule falls after the horizon", hint);
        }
        let when = record.read("when", "text", Value::as_str);
        let condition = when.map(rule::parse).transpose().unwrap_or_else(|problem| {
            record.problems.note(Fatal, || problem.at_path(record.path_to("when")));
            None
        });
        Rule {
            id: record.name("id"),
            actor: actor.id.clone(),
            role: actor.role.clone(),
            at_ns,
            window_ns: record.time("window_ns", Fatal),
            when: when.unwrap_or_default().to_owned(),
            then: record.name("then"),
            otherwise: record.name("otherwise"),
            condition: condition.unwrap_or(Condition::All(Vec::new())),
            view,
        }
    }

    fn outage(&self, record: Record<'a>) -> (Record<'a>, Outage) {
        record.expect(
            &["id", "kind", "from_ns", "to_ns"],
            &["source_id", "roles", "params"],
            Fatal,
        );
        record.text("id");
        record.table("params");
        word(&record, "kind", &["outage"]);
        let outage = Outage {
            from_ns: record.time("from_ns", Wrong),
            to_ns: record.time("to_ns", Wrong),
            source_id: record.text("source_id"),
            roles: record.names("roles"),
        };
        if outage.to_ns < outage.from_ns && record.get("to_ns").is_some() {
            let message = "the outage ends before it starts";
            record.note(Fatal, "to_ns", "invalid_outage", message, || "swap its ends".into());
        }
        for (at, role) in outage.roles.iter().enumerate() {
            self.find_role(&record, &format!("roles[{at}]"), role, Wrong);
        }
        (record, outage)
    }

    /// An entry is an id, or a whole declaration.
    fn read_invariants(&mut self) {
        for (at, entry) in self.top.list("invariants").iter().enumerate() {
            match entry {
                Value::String(id) => match Invariant::check_id(id) {
                    Ok(()) => self.listed.push(id.clone()),
                    Err(taken) => {
                        let path = format!("invariants[{at}]");
                        self.top.problems.note(Fatal, || taken.at_path(path));
                    }
                },
                _ => match self.declared.declare(entry, &format!("invariants[{at}]")) {
                    Ok(id) => self.listed.push(id),
                    Err(problem) => self.top.problems.note(Fatal, || problem),
                },
            }
        }
    }

    fn cross_check(&self) {
        unique("role", Fatal, self.roles.iter().filter_map(|(record, _)| with_id(record)));
        unique("rule", Wrong, self.rules().filter_map(|(record, _)| with_id(record)));
        let events = self.injects.iter().map(|(record, event)| (record, &*event.id));
        let ids = unique("event", Fatal, events);
        for (record, event) in &self.injects {
            for key in [CORRECTS, ACKNOWLEDGES] {
                let Some(id) = event.link(key) else { continue };
                let message = match id == event.id {
                    true => format!("`{id}` names itself"),
                    false if ids.contains(&*id) => continue,
                    false => format!("there is no event `{id}`"),
                };
                let hint = || suggest(&id, ids.iter().copied().filter(|id| *id != event.id));
                record.note(Wrong, &format!("payload.{key}"), "unknown_event", message, hint);
            }
        }
        if self.roles.len().saturating_mul(self.injects.len()) > DELIVERIES_MAX {
            let message = format!("roles times events may be at most {DELIVERIES_MAX}");
            self.top.note(Fatal, "roles", "input_limit", message, || "split the scenario".into());
        }
    }

    pub(super) fn finish(self, doubts: Vec<Diagnostic>) -> Scenario {
        let document = self.document();
        let mut rules: Vec<Rule> = self.rules().map(|(_, rule)| rule.clone()).collect();
        rules.sort_by_key(|rule| (rule.at_ns, rule.actor.clone(), rule.id.clone()));
        let mut truth: Vec<Event> = self.injects.into_iter().map(|(_, event)| event).collect();
        truth.retain(|event| event.event_time_ns <= self.horizon_ns);
        truth.sort_by(|one, other| one.rank().cmp(&other.rank()));
        let outages: Vec<Outage> = self.outages.into_iter().map(|(_, outage)| outage).collect();
        let mut scenario = Scenario {
            id: self.id,
            seed: self.seed,
            horizon_ns: self.horizon_ns,
            roles: self.roles.into_iter().map(|(_, role)| role).collect(),
            rules,
            positions: truth.iter().enumerate().map(|(at, event)| (event.id.clone(), at)).collect(),
            truth,
            deliveries: Vec::new(),
            copies_max: 0,
            views: self.views,
            listed: self.listed,
            declared: self.declared,
            document,
            clock_end: json!({
                "epoch_ns": self.epoch_ns, "tick_ns": self.tick_ns, "now_ns": self.horizon_ns,
            }),
            doubts,
        };
        scenario.deliveries =
            scenario.roles.iter().map(|role| scenario.deliver(role, &outages)).collect();
        scenario.copies_max = copies_max(&scenario.truth, &scenario.deliveries);
        scenario
    }
}

fn scenario_id(top: &Record<'_>) -> String {
    let id = top.name("id");
    if !id.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c)) {
        let hint = || "use letters, digits, `_`, `.` and `-`".into();
        top.note(Wrong, "id", "invalid_id", format!("`{id}` is not an id"), hint);
    }
    id
}

fn role(record: Record<'_>) -> (Record<'_>, Role) {
    record.expect(&["id"], &["visibility", "delivery"], Wrong);
    let delivery = record.record("delivery");
    delivery.expect(&[], &["base_latency_ns", "jitter_ns", "drop_probability", "ordering"], Fatal);
    let chance = |value: &Value| value.as_f64().filter(|chance| (0.0..=1.0).contains(chance));
    let visibility = record.names("visibility");
    let role = Role {
        id: record.name("id"),
        // WORLDLINE lets a role with an empty list see everything.
        visibility: if visibility.is_empty() { vec!["*".into()] } else { visibility },
        latency_ns: delivery.time("base_latency_ns", Fatal),
        jitter_ns: delivery.time("jitter_ns", Fatal),
        drop_probability: delivery
            .read("drop_probability", "a number from 0 to 1", chance)
            .unwrap_or(0.0),
        is_fifo: word(&delivery, "ordering", &["fifo", "network"]) != Some("network"),
    };
    (record, role)
}

/// Each value is freed as its event is made, and what may be large is moved, so that a large scenario
/// is never in memory twice.
fn injects(values: Vec<Value>, problems: &Problems) -> Vec<(Record<'_>, Event)> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    let read = |(at, mut value): (usize, Value)| {
        let mut take = |key| value.get_mut(key).and_then(Value::as_object_mut).map(std::mem::take);
        let (payload, geometry) = (take("payload").unwrap_or_default(), take("geometry").into());
        let record = Record::new(Some(&value), format!("injects[{at}]"), problems);
        let optional = ["id", "payload", "policy_labels", "geometry", "priority"];
        record.expect(&["at_ns", "source_id", "kind"], &optional, Wrong);
        let kind = record.name("kind");
        let count = counts.entry(kind.clone()).or_default();
        *count += 1;
        let id = record.text("id").unwrap_or_else(|| format!("{kind}-{count:03}"));
        record.table("payload");
        record.table("geometry");
        let event = Event {
            payload,
            geometry,
            policy_labels: record.names("policy_labels"),
            priority: record.read("priority", "a whole number", Value::as_i64).unwrap_or(0),
            ..Event::new(id, kind, record.name("source_id"), record.time("at_ns", Wrong))
        };
        (record.place(problems), event)
    };
    values.into_iter().enumerate().map(read).collect()
}

fn word<'a>(record: &Record<'a>, key: &str, words: &[&str]) -> Option<&'a str> {
    let word = record.read(key, "text", Value::as_str)?;
    if !words.contains(&word) {
        let hint = || suggest(word, words.iter().copied());
        record.note(Fatal, key, "invalid_value", format!("unknown {key} `{word}`"), hint);
    }
    Some(word)
}

fn with_id<'r, 'a>(record: &'r Record<'a>) -> Option<(&'r Record<'a>, &'r str)> {
    Some((record, record.get("id")?.as_str()?))
}

fn unique<'r, 'a: 'r>(
    noun: &str,
    weight: Weight,
    named: impl Iterator<Item = (&'r Record<'a>, &'r str)>,
) -> BTreeSet<&'r str> {
    let mut seen = BTreeSet::new();
    for (record, id) in named.filter(|(_, id)| !seen.insert(*id)) {
        let message = format!("another {noun} is already called `{id}`");
        record.note(weight, "id", "repeated_id", message, || "rename one".into());
    }
    seen
}
