//! The fields by which rules and invariants look at events, and how their values compare.

use std::cmp::Ordering;

use serde_json::Value;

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
