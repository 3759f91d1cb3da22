//! The seven interventions, as schedule files hold them.

use std::fmt;

use crewlab_source::canonical;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::duration::{self, show_duration};

/// One thing that goes wrong in delivery. Make one from its JSON, as in a schedule file. Keys that
/// the JSON leaves out stay out, because a schedule's hash covers its spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Intervention {
    /// What goes wrong.
    pub op: Op,
    /// Which deliveries it happens to.
    #[serde(default)]
    pub(crate) target: Target,
    /// How much.
    #[serde(default)]
    pub(crate) params: Params,
}

/// What an [`Intervention`] does to a delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Op {
    /// It comes `by_ns` later.
    Delay,
    /// It never comes.
    Drop,
    /// `count` copies follow it, `spacing_ns` apart.
    Duplicate,
    /// As `Delay`; by default, until just after the next event of its kind.
    Reorder,
    /// Its `field` holds `value`.
    Corrupt,
    /// The role gets nothing from `from_ns` on.
    Revoke,
    /// Everything from `source_id` comes `offset_ns` later.
    ClockSkew,
}

/// Which deliveries an [`Intervention`] is aimed at. With no key, all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Target {
    /// This event and its duplicates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) event_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub(crate) role: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) payload_match: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) nth: Option<i64>,
}

/// The settings of an [`Intervention`]. Each [`Op`] names those that it reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Params {
    /// The length of a delay; it may be negative.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "duration::read")]
    pub(crate) by_ns: Option<i64>,
    /// The number of copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) count: Option<u32>,
    /// The time between copies.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "duration::read")]
    pub(crate) spacing_ns: Option<i64>,
    /// The field to corrupt, such as `payload.level`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) field: Option<String>,
    /// What the field holds afterwards.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub(crate) value: Option<Value>,
    /// The first receipt time that is revoked.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "duration::read")]
    pub(crate) from_ns: Option<i64>,
    /// The source whose clock is skewed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source_id: Option<String>,
    /// The size of a skew; it may be negative.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "duration::read")]
    pub(crate) offset_ns: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub(crate) quality: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "duration::read")]
    pub(crate) margin_ns: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub(crate) role: Option<Option<String>>,
}

/// Keeps a key that is null apart from a key that is absent.
pub(crate) fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
}

/// WORLDLINE's hash of a schedule.
pub fn schedule_hash(schedule: &[Intervention]) -> String {
    canonical::hash(&serde_json::json!(schedule))
}

impl Intervention {
    /// The one role that it affects, if it spares the others.
    pub fn role(&self) -> Option<&str> {
        let named = self.target.role.iter().chain(&self.params.role).flatten().next();
        named.filter(|_| self.op != Op::ClockSkew).map(String::as_str)
    }

    /// The id of the event that it names or, for a skew, of the source.
    pub fn subject(&self) -> Option<&str> {
        match self.op {
            Op::ClockSkew => self.params.source_id.as_deref(),
            _ => self.target.event_id.as_deref(),
        }
    }

    /// The field that it corrupts.
    pub fn field(&self) -> Option<&str> {
        self.params.field.as_deref()
    }

    /// By how much it moves deliveries, if it says.
    pub fn size_ns(&self) -> Option<i64> {
        match self.op {
            Op::Delay | Op::Reorder => self.params.by_ns,
            Op::ClockSkew => self.params.offset_ns,
            _ => None,
        }
    }

    pub(crate) fn resize(&mut self, size_ns: i64) {
        match self.op {
            Op::ClockSkew => self.params.offset_ns = Some(size_ns),
            _ => self.params.by_ns = Some(size_ns),
        }
    }

    pub(crate) fn new(op: Op, event_id: Option<&str>, params: Params) -> Self {
        let target = Target { event_id: event_id.map(str::to_owned), ..Target::default() };
        Self { op, target, params }
    }

    pub(crate) fn in_role(mut self, role: &str) -> Self {
        self.target.role = Some(Some(role.to_owned()));
        self
    }

    pub(crate) fn delay(op: Op, event_id: &str, by_ns: i64) -> Self {
        Self::new(op, Some(event_id), Params { by_ns: Some(by_ns), ..Params::default() })
    }

    pub(crate) fn lose(event_id: &str) -> Self {
        Self::new(Op::Drop, Some(event_id), Params::default())
    }

    pub(crate) fn duplicate(event_id: &str, count: u32, spacing_ns: i64) -> Self {
        let (count, spacing_ns) = (Some(count), (spacing_ns != 0).then_some(spacing_ns));
        Self::new(Op::Duplicate, Some(event_id), Params { count, spacing_ns, ..Params::default() })
    }

    pub(crate) fn corrupt(event_id: &str, path: &str, value: Value) -> Self {
        Self::corrupt_field(event_id, &format!("payload.{path}"), value, None)
    }

    pub(crate) fn corrupt_field(
        event_id: &str,
        field: &str,
        value: Value,
        quality: Option<Value>,
    ) -> Self {
        let (field, value) = (Some(field.to_owned()), Some(value));
        Self::new(
            Op::Corrupt,
            Some(event_id),
            Params { field, value, quality, ..Params::default() },
        )
    }

    pub(crate) fn revoke(role: &str, from_ns: i64) -> Self {
        let (role, from_ns) = (Some(Some(role.to_owned())), Some(from_ns));
        Self::new(Op::Revoke, None, Params { role, from_ns, ..Params::default() })
    }

    pub(crate) fn skew(source_id: &str, offset_ns: i64) -> Self {
        let (source_id, offset_ns) = (Some(source_id.to_owned()), Some(offset_ns));
        Self::new(Op::ClockSkew, None, Params { source_id, offset_ns, ..Params::default() })
    }
}

impl Target {
    /// Whether it picks events by what they are and not by id.
    pub(crate) fn is_abstract(&self) -> bool {
        let selects = self.kind.is_some() || self.source_id.is_some();
        self.event_id.is_none() && (selects || self.payload_match.is_some() || self.nth.is_some())
    }
}

impl Op {
    /// Every operation.
    pub const ALL: &[Self] = &[
        Self::Delay,
        Self::Drop,
        Self::Duplicate,
        Self::Reorder,
        Self::Corrupt,
        Self::Revoke,
        Self::ClockSkew,
    ];

    /// The word that schedule files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Delay => "delay",
            Self::Drop => "drop",
            Self::Duplicate => "duplicate",
            Self::Reorder => "reorder",
            Self::Corrupt => "corrupt",
            Self::Revoke => "revoke",
            Self::ClockSkew => "clock_skew",
        }
    }
}

impl fmt::Display for Intervention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (params, name) = (&self.params, self.op.name());
        let time = |value: Option<i64>| show_duration(value.unwrap_or(0));
        let event = match &self.target.event_id {
            Some(id) => id,
            None if self.target.is_abstract() => "the selected events",
            None => "every event",
        };
        let role = self.role().map(|role| format!(" to {role}")).unwrap_or_default();
        match self.op {
            Op::Delay | Op::Reorder if params.by_ns.is_some() => {
                write!(f, "{name} {event}{role} by {}", time(params.by_ns))
            }
            Op::Delay | Op::Reorder | Op::Drop => write!(f, "{name} {event}{role}"),
            Op::Duplicate => {
                write!(f, "{name} {event}{role} ×{}", params.count.unwrap_or(1))?;
                let spacing_ns = params.spacing_ns.filter(|&spacing_ns| spacing_ns != 0);
                spacing_ns.map_or(Ok(()), |_| write!(f, ", {} apart", time(spacing_ns)))
            }
            Op::Corrupt => {
                let field = params.field.as_deref().unwrap_or("nothing");
                let value = params.value.as_ref().unwrap_or(&Value::Null);
                write!(f, "{name} {event}{role}: {field} = {value}")?;
                params
                    .quality
                    .as_ref()
                    .map_or(Ok(()), |quality| write!(f, ", with quality {quality}"))
            }
            Op::Revoke => write!(f, "{name} delivery{role} from {}", time(params.from_ns)),
            Op::ClockSkew => {
                let source = params.source_id.as_deref().unwrap_or("no source");
                write!(f, "skew {source} by {}", time(params.offset_ns))
            }
        }
    }
}

/// The usual ways to corrupt `value`. The list and its order are WORLDLINE's.
pub(crate) fn corruptions(value: &Value) -> Vec<Value> {
    let integers = |n: i128| [0, -n, 10 * n, n + 1].map(serde_json::Number::from_i128);
    match value {
        Value::Bool(flag) => vec![(!flag).into()],
        Value::String(text) => {
            vec!["".into(), "CORRUPT".into(), text.chars().rev().collect::<String>().into()]
        }
        Value::Number(number) => match (number.as_i128(), number.as_f64()) {
            (Some(n), _) => integers(n).into_iter().flatten().map(Value::Number).collect(),
            (_, Some(x @ 0.0..=1.0)) => {
                [0.0, -x, (2.0 * x).min(1.0), 1.0 - x].map(Value::from).into()
            }
            (_, Some(x)) => [0.0, -x, 10.0 * x, x / 2.0].map(Value::from).into(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}
