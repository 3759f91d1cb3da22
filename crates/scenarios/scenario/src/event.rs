//! Events, and the changes that a fault can make to one.

use std::borrow::Cow;
use std::cmp::Reverse;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::field::{Field, Scalar};

/// What a copy's id has after the id of its original, before its number.
pub(crate) const COPY_MARK: &str = "#dup";
/// The kind of event that withdraws another.
pub(crate) const CORRECTION: &str = "correction";
pub(crate) const CORRECTS: &str = "corrects";
pub(crate) const ACKNOWLEDGES: &str = "acknowledges";
/// What any value is taken to weigh, beside its contents.
const VALUE_BYTES: usize = 64;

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

impl<'a> Received<'a> {
    /// Sorts deliveries into receipt order.
    pub(crate) fn place(self) -> (i64, (i64, Reverse<i64>, &'a str), usize) {
        (self.at_ns, self.event.rank(), self.origin)
    }

    /// How long after it says that it happened it comes, and so how much earlier it could.
    pub(crate) fn lag_ns(self) -> i64 {
        self.at_ns.saturating_sub(self.event.event_time_ns)
    }

    pub(crate) fn later(self, by_ns: i64) -> Self {
        Self { at_ns: self.at_ns.saturating_add(by_ns), ..self }
    }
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

    /// The payload's [`leaves`], by path.
    pub(crate) fn leaves(&self) -> Vec<(String, &Value)> {
        let mut leaves = leaves(&self.payload);
        leaves.sort_by(|one, other| one.0.cmp(&other.0));
        leaves
    }

    /// About how much memory a copy takes. It is the same on every platform, since a limit rests on it.
    pub(crate) fn bytes(&self) -> usize {
        let names = [&self.id, &self.kind, &self.source_id].into_iter();
        let names = names.chain(&self.policy_labels).chain(&self.provenance_ids);
        names.map(|name| VALUE_BYTES + name.len()).sum::<usize>()
            + self.schema_version.len()
            + bytes_of_map(&self.payload)
            + [&self.quality, &self.geometry, &self.unit].map(bytes_of).iter().sum::<usize>()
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

    /// Whether the payload has each of the `wanted` values at its dotted path.
    pub(crate) fn carries(&self, wanted: &Map<String, Value>) -> bool {
        wanted.iter().all(|(path, value)| Scalar::from(self.value_at(path)).equals(value.into()))
    }

    /// The copy with this `number` that a duplicate makes.
    pub(crate) fn duplicate(&self, number: u32) -> Self {
        Self { id: format!("{}{COPY_MARK}{number}", self.original_id()), ..self.derived() }
    }

    /// The copy that a corruption makes. Its quality is 0 unless another is given.
    pub(crate) fn corrupted(
        &self,
        field: &str,
        value: Value,
        quality: Option<Value>,
    ) -> Result<Self, String> {
        let mut copy = self.derived();
        copy.set(field, value)?;
        Ok(Self { quality: quality.unwrap_or(0.0.into()), ..copy })
    }

    /// A copy that names its original first in its provenance.
    fn derived(&self) -> Self {
        let mut copy = self.clone();
        copy.provenance_ids.retain(|id| id != self.original_id());
        copy.provenance_ids.insert(0, self.original_id().to_owned());
        copy
    }

    fn set(&mut self, field: &str, value: Value) -> Result<(), String> {
        match field {
            "id" => self.id = typed(value)?,
            "kind" => self.kind = typed(value)?,
            "source_id" => self.source_id = typed(value)?,
            "event_time_ns" => self.event_time_ns = typed(value)?,
            "priority" => self.priority = typed(value)?,
            "policy_labels" => self.policy_labels = typed(value)?,
            "provenance_ids" => {
                let origin = self.original_id().to_owned();
                self.provenance_ids = typed(value)?;
                self.provenance_ids.retain(|id| *id != origin);
                self.provenance_ids.insert(0, origin);
            }
            "schema_version" => self.schema_version = Cow::Owned(typed(value)?),
            "geometry" => self.geometry = value,
            "unit" => self.unit = value,
            "quality" => self.quality = value,
            _ => match Field::named(field) {
                Some(Field::Payload(path))
                    if path.split('.').count() <= crewlab_source::NESTING_MAX =>
                {
                    put(&mut self.payload, &path, value);
                }
                _ => return Err("that cannot be corrupted; name a field like payload.level".into()),
            },
        }
        Ok(())
    }
}

/// The dotted path and value of everything in `map` that is not itself a mapping.
pub(crate) fn leaves(map: &Map<String, Value>) -> Vec<(String, &Value)> {
    let below = map.iter().flat_map(|(key, value)| match value.as_object() {
        Some(inner) => {
            leaves(inner).into_iter().map(|(path, it)| (format!("{key}.{path}"), it)).collect()
        }
        None => vec![(key.clone(), value)],
    });
    below.collect()
}

/// Sets a dotted path, making the levels that are missing.
pub(crate) fn put(map: &mut Map<String, Value>, path: &str, value: Value) {
    let Some((step, rest)) = path.split_once('.') else {
        map.insert(path.to_owned(), value);
        return;
    };
    let level = map.entry(step).or_insert(Value::Null);
    let mut inner = if let Value::Object(inner) = level.take() { inner } else { Map::new() };
    put(&mut inner, rest, value);
    *level = Value::Object(inner);
}

pub(crate) fn typed<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    T::deserialize(&value).map_err(|_| format!("that field cannot hold {value}; keep its type"))
}

pub(crate) fn as_id(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(id) => Some(Cow::Borrowed(id)),
        Value::Number(id) => Some(Cow::Owned(id.to_string())),
        _ => None,
    }
}

fn bytes_of(value: &Value) -> usize {
    VALUE_BYTES
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(bytes_of).sum(),
            Value::Object(map) => bytes_of_map(map),
            _ => 0,
        }
}

fn bytes_of_map(map: &Map<String, Value>) -> usize {
    map.iter().map(|(key, value)| key.len() + bytes_of(value)).sum()
}

/// Payloads are small, and comparing a few keys is several times faster than hashing one.
fn entry<'a>(map: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    if map.len() > 16 {
        return map.get(key);
    }
    map.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
}

impl Field {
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
