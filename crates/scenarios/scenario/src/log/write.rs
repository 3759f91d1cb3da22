//! An imported log as the text of a scenario.

use std::borrow::Cow;
use std::fmt::Write;

use itertools::Itertools;
use serde_json::{Map, Value};

use crate::duration::{SECOND, parse_duration, show_duration};

/// The time from the last event to the starter rule, and from that to the horizon.
const MARGIN_NS: i64 = 60 * SECOND;
/// YAML looks no further than 1,024 characters for the colon after a key.
const KEY_BYTES_MAX: usize = 1000;

/// The language of a scenario's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// YAML, with one event to a line.
    Yaml,
    /// JSON, likewise.
    Json,
}

/// An event. What does not depend on the others is text already, at a fraction of the memory.
pub(super) struct Entry {
    /// The byte at which its row starts.
    pub(super) start: usize,
    pub(super) at_ns: i64,
    pub(super) priority: i64,
    pub(super) id: Option<String>,
    pub(super) kind: String,
    /// The keys of its payload that name other events, and the ids that they hold.
    pub(super) links: Vec<(Cow<'static, str>, String)>,
    pub(super) rest: Rest,
}

pub(super) struct Rest {
    source: Box<str>,
    /// Both without their brackets.
    labels: Box<str>,
    payload: Box<str>,
    /// The keys and values in those two.
    values: usize,
}

impl Entry {
    /// Its line is no shorter than this.
    pub(super) fn bytes_min(&self) -> usize {
        let Rest { source, labels, payload, .. } = &self.rest;
        let keys = "  - {id: , at_ns: 0s, source_id: , kind: }\n".len();
        let id = self.id.as_ref().map_or(self.kind.len() + "-001".len(), String::len);
        keys + id + self.kind.len() + source.len() + labels.len() + payload.len()
    }
}

/// No fewer than the keys and values in the scenario of `entries`.
pub(super) fn values(entries: &[Entry]) -> usize {
    let of = |Entry { rest, links, priority, .. }: &Entry| {
        let has_payload = !rest.payload.is_empty() || !links.is_empty();
        let optional = [has_payload, !rest.labels.is_empty(), *priority != 0].map(usize::from);
        1 + 2 * (4 + optional.iter().sum::<usize>() + links.len()) + rest.values
    };
    100 + entries.iter().map(of).sum::<usize>()
}

fn values_in(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(values_in).sum(),
        Value::Object(map) => map.len() + map.values().map(values_in).sum::<usize>(),
        _ => 0,
    }
}

impl Syntax {
    pub(super) fn rest(
        self,
        source: &str,
        labels: &[String],
        payload: &Map<String, Value>,
    ) -> Rest {
        Rest {
            source: self.text(source).into(),
            labels: labels.iter().map(|label| self.text(label)).join(", ").into(),
            payload: self.entries(payload).into(),
            values: labels.len() + payload.len() + payload.values().map(values_in).sum::<usize>(),
        }
    }

    /// `entries` are in order of time, and there is at least one.
    pub(super) fn scenario(self, file: &str, entries: Vec<Entry>) -> String {
        let stem = std::path::Path::new(file).file_stem().unwrap_or("log".as_ref());
        let is_odd = |c: char| !c.is_alphanumeric() && !"_.-".contains(c);
        let id = self.text(&stem.to_string_lossy().replace(is_odd, "_")).into_owned();
        let last_ns = entries.last().map_or(0, |entry| entry.at_ns);
        let at_ns = (last_ns / SECOND + 1) * SECOND + MARGIN_NS;
        let (at, horizon) = (self.duration(at_ns), self.duration(at_ns + MARGIN_NS));
        // The rule language has no escapes, so a kind with a quote in it cannot be named.
        let kind = entries.iter().map(|entry| &entry.kind).find(|kind| !kind.contains('\''));
        let when = kind.map_or("exists()".into(), |kind| format!("exists(kind='{kind}')"));
        let when = self.text(&when);
        let (mut text, before, between, end) = match self {
            Self::Yaml => (yaml_head(&id, &horizon, &at, &when), "  - ", "\n", "\n"),
            Self::Json => (json_head(&id, &horizon, &at, &when), "    ", ",\n", "\n  ]\n}\n"),
        };
        for (at, entry) in entries.into_iter().enumerate() {
            text.extend([if at == 0 { "" } else { between }, before]);
            self.inject(&entry, &mut text);
        }
        text + end
    }

    fn inject(self, entry: &Entry, out: &mut String) {
        let Entry { at_ns, priority, id, kind, links, rest, .. } = entry;
        let mut opening = "{";
        let mut put = |key, value: &str| {
            out.extend([std::mem::replace(&mut opening, ", "), &*self.text(key), ": ", value]);
        };
        put("id", &self.text(id.as_deref().unwrap_or_default()));
        put("at_ns", &self.duration(*at_ns));
        put("source_id", &rest.source);
        put("kind", &self.text(kind));
        let links = links.iter().map(|(key, id)| format!("{}: {}", self.text(key), self.text(id)));
        let own = Some(rest.payload.to_string()).filter(|own| !own.is_empty());
        let payload = own.into_iter().chain(links).join(", ");
        if !payload.is_empty() {
            put("payload", &format!("{{{payload}}}"));
        }
        if !rest.labels.is_empty() {
            put("policy_labels", &format!("[{}]", rest.labels));
        }
        if *priority != 0 {
            put("priority", &priority.to_string());
        }
        out.push('}');
    }

    /// In seconds if that reads back exactly.
    fn duration(self, nanoseconds: i64) -> String {
        match show_duration(nanoseconds) {
            seconds if parse_duration(&seconds) != Some(nanoseconds) => nanoseconds.to_string(),
            seconds if self == Self::Json => format!("\"{seconds}\""),
            seconds => seconds,
        }
    }

    /// `value` on one line. The floats of YAML 1.1 need a point and a signed exponent.
    fn flow(self, value: &Value) -> String {
        match value {
            Value::Array(items) => format!("[{}]", items.iter().map(|it| self.flow(it)).join(", ")),
            Value::Object(map) => format!("{{{}}}", self.entries(map)),
            Value::String(words) => self.text(words).into_owned(),
            other => match crewlab_source::canonical::json(other) {
                number if other.is_f64() && !number.contains('.') => number.replace('e', ".0e"),
                plain => plain,
            },
        }
    }

    fn entries(self, map: &Map<String, Value>) -> String {
        let entry = |(key, value): (&String, &Value)| {
            let key = self.text(key);
            let mark = if self == Self::Yaml && key.len() > KEY_BYTES_MAX { "? " } else { "" };
            format!("{mark}{key}: {}", self.flow(value))
        };
        map.iter().map(entry).join(", ")
    }

    /// Unquoted only if it is a word that YAML can take for nothing else.
    fn text(self, words: &str) -> Cow<'_, str> {
        const RESERVED: [&str; 12] =
            ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "inf", "nan", "infinity"];
        let is_word = self == Self::Yaml
            && words.starts_with(|c: char| c.is_ascii_alphabetic())
            && words
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
        if is_word && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(words)) {
            return words.into();
        }
        let mut quoted = String::from('"');
        for c in words.chars() {
            match c {
                '"' | '\\' => quoted.extend(['\\', c]),
                _ if c.is_control()
                    || matches!(
                        c,
                        '\u{2028}'..='\u{202e}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
                    ) =>
                {
                    _ = write!(quoted, "\\u{:04x}", u32::from(c));
                }
                _ => quoted.push(c),
            }
        }
        (quoted + "\"").into()
    }
}

fn yaml_head(id: &str, horizon: &str, at: &str, when: &str) -> String {
    format!(
        "\
# The events are a log's, timed from its first. The role and the rule are placeholders: edit them.
id: {id}
seed: 1
clock: {{horizon_ns: {horizon}}}

roles:
  - id: observer
    delivery: {{base_latency_ns: 1s}}

actors:
  - id: decider
    role: observer
    decision_rules:
      - id: act_or_wait
        at_ns: {at}
        window_ns: {at}
        when: {when}
        then: act
        otherwise: wait

injects:
"
    )
}

fn json_head(id: &str, horizon: &str, at: &str, when: &str) -> String {
    format!(
        r#"{{
  "id": {id},
  "seed": 1,
  "clock": {{"horizon_ns": {horizon}}},
  "roles": [{{"id": "observer", "delivery": {{"base_latency_ns": "1s"}}}}],
  "actors": [{{"id": "decider", "role": "observer", "decision_rules": [
    {{"id": "act_or_wait", "at_ns": {at}, "window_ns": {at}, "when": {when}, "then": "act", "otherwise": "wait"}}
  ]}}],
  "injects": [
"#
    )
}
