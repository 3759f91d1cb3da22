//! Events, and the fields by which rules and invariants look at them.

use std::borrow::Cow;
use std::cmp::{Ordering, Reverse};

use serde_json::{Map, Value, json};

/// What a copy's id has after the id of its original, before its number.
pub(crate) const COPY_MARK: &str = "#dup";
/// The kind of event that withdraws another.
pub(crate) const CORRECTION: &str = "correction";
pub(crate) const CORRECTS: &str = "corrects";
pub(crate) const ACKNOWLEDGES: &str = "acknowledges";

/// Something that happened, or a copy of it that a fault altered.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Unique among true events. A duplicate of `x` is `x#dup1`.
    pub id: String,
    /// What sort of event it is.
    pub kind: String,
    /// Who reported it.
    pub source_id: String,
    /// When it happened.
    pub event_time_ns: i64,
    /// Higher goes first within an instant.
    pub priority: i64,
    /// Free data. `corrects` and `acknowledges` name other events.
    pub payload: Map<String, Value>,
    /// A role must hold all of these to see it.
    pub policy_labels: Vec<String>,
    /// The events that a fault made this one from.
    pub provenance_ids: Vec<String>,
    /// Null unless it was corrupted.
    pub quality: Value,
    pub(crate) geometry: Value,
    pub(crate) unit: Value,
    pub(crate) schema_version: Cow<'static, str>,
}

/// An event as one role got it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Received<'a> {
    /// What arrived.
    pub event: &'a Event,
    /// When it arrived.
    pub at_ns: i64,
    /// The position in the scenario's truth of the event that this is a copy of.
    pub origin: usize,
}

impl Event {
    pub(crate) fn new(id: String, kind: String, source_id: String, event_time_ns: i64) -> Self {
        Self {
            id,
            kind,
            source_id,
            event_time_ns,
            priority: 0,
            payload: Map::new(),
            policy_labels: Vec::new(),
            provenance_ids: Vec::new(),
            quality: Value::Null,
            geometry: Value::Null,
            unit: Value::Null,
            schema_version: Cow::Borrowed("event.v1"),
        }
    }

    /// The id without the mark of a duplicate.
    pub fn original_id(&self) -> &str {
        match self.id.contains('#') {
            true => self.id.split(COPY_MARK).next().unwrap_or(&self.id),
            false => &self.id,
        }
    }

    /// Whether a `corrupt` fault has marked it.
    pub fn is_corrupted(&self) -> bool {
        self.quality.as_f64() == Some(0.0) || self.provenance_ids.contains(&self.id)
    }

    /// Sorts events into canonical order.
    pub(crate) fn rank(&self) -> (i64, Reverse<i64>, &str) {
        (self.event_time_ns, Reverse(self.priority), &self.id)
    }

    /// The id that the payload's `key` holds, taken as text.
    pub(crate) fn link(&self, key: &str) -> Option<Cow<'_, str>> {
        as_id(entry(&self.payload, key)?)
    }

    /// The id of the event that this one withdraws.
    pub(crate) fn corrects(&self) -> Option<Cow<'_, str>> {
        if self.kind == CORRECTION { self.link(CORRECTS) } else { None }
    }

    /// The payload's value at a dotted path.
    pub fn value_at(&self, path: &str) -> Option<&Value> {
        let mut steps = path.split('.');
        let first = entry(&self.payload, steps.next()?)?;
        steps.try_fold(first, |value, step| entry(value.as_object()?, step))
    }

    /// The dotted path and value of everything in the payload that is not itself a mapping.
    pub(crate) fn leaves(&self) -> Vec<(String, &Value)> {
        let mut pending: Vec<_> = self.payload.iter().map(|(k, v)| (k.clone(), v)).collect();
        let mut leaves = Vec::new();
        while let Some((path, value)) = pending.pop() {
            match value.as_object() {
                Some(inner) => {
                    pending.extend(inner.iter().map(|(k, v)| (format!("{path}.{k}"), v)))
                }
                None => leaves.push((path, value)),
            }
        }
        leaves.sort_by(|one, other| one.0.cmp(&other.0));
        leaves
    }

    /// The fourteen fields that traces hold and hashes cover.
    pub(crate) fn to_json(&self, scenario_id: &str, received_ns: Option<i64>) -> Value {
        json!({
            "id": self.id,
            "scenario_id": scenario_id,
            "source_id": self.source_id,
            "kind": self.kind,
            "event_time_ns": self.event_time_ns,
            "received_time_ns": received_ns,
            "payload": self.payload,
            "geometry": self.geometry,
            "unit": self.unit,
            "quality": self.quality,
            "provenance_ids": self.provenance_ids,
            "policy_labels": self.policy_labels,
            "priority": self.priority,
            "schema_version": self.schema_version,
        })
    }
}

pub(crate) fn as_id(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(id) => Some(Cow::Borrowed(id)),
        Value::Number(id) => Some(Cow::Owned(id.to_string())),
        _ => None,
    }
}

/// Payloads are small, and comparing a few keys is several times faster than hashing one.
fn entry<'a>(map: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    if map.len() > 16 {
        return map.get(key);
    }
    map.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
}

/// A part of an event that can be tested.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Field {
    Id,
    Kind,
    Source,
    EventTime,
    ReceivedTime,
    Priority,
    Quality,
    Unit,
    Payload(String),
}

impl Field {
    pub(crate) const NAMED: [(&'static str, Field); 8] = [
        ("id", Self::Id),
        ("kind", Self::Kind),
        ("source_id", Self::Source),
        ("event_time_ns", Self::EventTime),
        ("received_time_ns", Self::ReceivedTime),
        ("priority", Self::Priority),
        ("quality", Self::Quality),
        ("unit", Self::Unit),
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        match name.strip_prefix("payload.") {
            Some(path) if path.split('.').any(str::is_empty) => None,
            Some(path) => Some(Self::Payload(path.to_owned())),
            None => Self::NAMED.into_iter().find(|(known, _)| *known == name).map(|pair| pair.1),
        }
    }

    pub(crate) fn of<'a>(&self, received: Received<'a>) -> Scalar<'a> {
        let event = received.event;
        match self {
            Self::Id => Scalar::Text(&event.id),
            Self::Kind => Scalar::Text(&event.kind),
            Self::Source => Scalar::Text(&event.source_id),
            Self::EventTime => Scalar::Integer(event.event_time_ns.into()),
            Self::ReceivedTime => Scalar::Integer(received.at_ns.into()),
            Self::Priority => Scalar::Integer(event.priority.into()),
            Self::Quality => Scalar::from(&event.quality),
            Self::Unit => Scalar::from(&event.unit),
            Self::Payload(path) => Scalar::from(event.value_at(path)),
        }
    }
}

/// A value, as far as comparing goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(&'a str),
    Nested(&'a Value),
}

impl<'a> From<&'a Value> for Scalar<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => match number.as_i128() {
                Some(integer) => Self::Integer(integer),
                None => number.as_f64().map_or(Self::Null, Self::Float),
            },
            Value::String(text) => Self::Text(text),
            nested => Self::Nested(nested),
        }
    }
}

impl<'a> From<Option<&'a Value>> for Scalar<'a> {
    fn from(value: Option<&'a Value>) -> Self {
        value.map_or(Self::Null, Self::from)
    }
}

impl Scalar<'_> {
    /// Only two numbers or two texts have an order.
    pub(crate) fn order(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Text(one), Self::Text(other)) => Some(one.cmp(other)),
            (Self::Integer(one), Self::Integer(other)) => Some(one.cmp(&other)),
            (Self::Float(one), Self::Float(other)) => one.partial_cmp(&other),
            // Nanoseconds outgrow a float's 53 bits, so a tie is settled among integers.
            (Self::Integer(one), Self::Float(other)) => {
                Some((one as f64).partial_cmp(&other)?.then_with(|| one.cmp(&(other as i128))))
            }
            (Self::Float(_), Self::Integer(_)) => other.order(self).map(Ordering::reverse),
            _ => None,
        }
    }

    pub(crate) fn equals(self, other: Self) -> bool {
        match (self, other) {
            (Self::Integer(_), Self::Float(_)) | (Self::Float(_), Self::Integer(_)) => {
                self.order(other) == Some(Ordering::Equal)
            }
            _ => self == other,
        }
    }
}
