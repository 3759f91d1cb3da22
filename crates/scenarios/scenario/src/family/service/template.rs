//! Fills in the `{placeholders}` of a request.

use crewlab_source::suggest;
use serde_json::{Value, json};

use crate::Event;

const OF_THE_RUN: [&str; 4] = ["now_ns", "now_ms", "now_s", "rule"];
const OF_AN_EVENT: [&str; 12] = [
    "id",
    "copy_id",
    "kind",
    "source_id",
    "event_time_ns",
    "event_time_ms",
    "event_time_s",
    "priority",
    "quality",
    "policy_labels",
    "provenance_ids",
    "payload",
];

/// What placeholders stand for in one request.
pub(super) struct Scope<'a> {
    pub(super) rule_id: &'a str,
    pub(super) now_ns: i64,
    pub(super) event: Option<&'a Event>,
}

/// Finds a placeholder that stands for nothing, and gives a message and a hint.
pub(super) fn check(template: &Value, has_event: bool) -> Result<(), (String, String)> {
    let known = || OF_THE_RUN.into_iter().chain(OF_AN_EVENT.into_iter().filter(|_| has_event));
    let is_known =
        |name: &str| known().any(|one| one == name) || (has_event && name.starts_with("payload."));
    match template {
        Value::Array(items) => items.iter().try_for_each(|item| check(item, has_event)),
        Value::Object(map) => map.values().try_for_each(|item| check(item, has_event)),
        Value::String(text) => {
            match pieces(text).filter_map(|(_, name)| name).find(|name| !is_known(name)) {
                Some(name) => {
                    Err((format!("`{{{name}}}` stands for nothing here"), suggest(name, known())))
                }
                None => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// Each stretch of plain text, with the name of the placeholder that follows it.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
    };
    text.split_inclusive('}').map(move |piece| {
        match piece.strip_suffix('}').and_then(|open| open.rsplit_once('{')) {
            Some((plain, name)) if is_name(name) => (plain, Some(name)),
            _ => (piece, None),
        }
    })
}

impl Scope<'_> {
    /// A text that is one placeholder and nothing else keeps the type of its value.
    pub(super) fn json(&self, template: &Value) -> Value {
        match template {
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(map) => {
                map.iter().map(|(key, item)| (key.clone(), self.json(item))).collect()
            }
            Value::String(text) => match pieces(text).collect::<Vec<_>>()[..] {
                [("", Some(name))] => self.value(name),
                _ => self.text(text).into(),
            },
            other => other.clone(),
        }
    }

    pub(super) fn text(&self, template: &str) -> String {
        self.fill(template, |text| text)
    }

    /// Values are escaped, so that an event cannot steer a request to another path.
    pub(super) fn path(&self, template: &str) -> String {
        self.fill(template, |text| {
            let has_plain_dots = text.contains(|c| c != '.');
            let escape = |byte: u8| match byte {
                b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'_' => {
                    char::from(byte).to_string()
                }
                b'.' if has_plain_dots => ".".to_owned(),
                _ => format!("%{byte:02X}"),
            };
            text.bytes().map(escape).collect()
        })
    }

    fn fill(&self, template: &str, escape: impl Fn(String) -> String) -> String {
        let shown = |name| match self.value(name) {
            Value::String(text) => escape(text),
            other => escape(other.to_string()),
        };
        pieces(template)
            .map(|(plain, name)| format!("{plain}{}", name.map(shown).unwrap_or_default()))
            .collect()
    }

    /// `name` has passed [`check`].
    fn value(&self, name: &str) -> Value {
        let time = |at_ns: i64, unit| match unit {
            "s" => json!(at_ns / 1_000_000_000),
            "ms" => json!(at_ns / 1_000_000),
            _ => json!(at_ns),
        };
        if let Some(unit) = name.strip_prefix("now_") {
            return time(self.now_ns, unit);
        }
        let Some(event) = self.event.filter(|_| name != "rule") else { return json!(self.rule_id) };
        match name {
            // A real retry carries the id of its original.
            "id" => json!(event.original_id()),
            "copy_id" => json!(event.id),
            _ if let Some(unit) = name.strip_prefix("event_time_") => {
                time(event.event_time_ns, unit)
            }
            _ if let Some(path) = name.strip_prefix("payload.") => json!(event.value_at(path)),
            _ => event.to_json("", None)[name].take(),
        }
    }
}
