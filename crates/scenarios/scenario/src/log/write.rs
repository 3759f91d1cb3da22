//! An imported log as the text of a scenario.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::duration::{SECOND, parse_duration, show_duration};
use crate::event::Event;

/// The time from the last event to the starter rule, and from that to the horizon.
const MARGIN_NS: i64 = 60 * SECOND;

/// `events` are in order of time, and there is at least one.
pub(super) fn scenario(file: &str, events: &[Event]) -> String {
    let stem = std::path::Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    let id = flow(&stem.replace(|c: char| !c.is_alphanumeric() && !"_.-".contains(c), "_").into());
    let last_ns = events.last().map_or(0, |event| event.event_time_ns);
    let at_ns = (last_ns / SECOND + 1) * SECOND + MARGIN_NS;
    let (at, horizon) = (duration(at_ns), duration(at_ns + MARGIN_NS));
    // The rule language has no escapes, so a kind with a quote in it cannot be named.
    let kind = events.iter().map(|event| &event.kind).find(|kind| !kind.contains('\''));
    let when =
        flow(&kind.map_or("exists()".into(), |kind| format!("exists(kind='{kind}')")).into());
    let injects = injects(events).join("\n  - ");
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
  - {injects}
"
    )
}

fn injects(events: &[Event]) -> Vec<String> {
    let taken: BTreeSet<&str> = events.iter().map(|event| &*event.id).collect();
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    let mut lines = Vec::with_capacity(events.len());
    for event in events {
        let (mut id, count) = (event.id.clone(), counts.entry(&event.kind).or_default());
        while id.is_empty() || (event.id.is_empty() && taken.contains(&*id)) {
            *count += 1;
            id = format!("{}-{count:03}", event.kind);
        }
        let mut rest = Map::new();
        rest.extend([
            ("source_id".into(), json!(event.source_id)),
            ("kind".into(), json!(event.kind)),
        ]);
        rest.extend((!event.payload.is_empty()).then(|| ("payload".into(), json!(event.payload))));
        rest.extend(
            (!event.policy_labels.is_empty())
                .then(|| ("policy_labels".into(), json!(event.policy_labels))),
        );
        lines.push(format!(
            "{{id: {}, at_ns: {}, {}}}",
            text(&id),
            duration(event.event_time_ns),
            entries(&rest)
        ));
    }
    lines
}

/// In seconds if that reads back exactly.
fn duration(nanoseconds: i64) -> String {
    let seconds = show_duration(nanoseconds);
    if parse_duration(&seconds) == Some(nanoseconds) { seconds } else { nanoseconds.to_string() }
}

/// `value` on one line of YAML 1.1, whose floats need a point and a signed exponent.
fn flow(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(flow).join(", ")),
        Value::Object(map) => format!("{{{}}}", entries(map)),
        Value::String(words) => text(words),
        other => match crewlab_source::canonical::json(other) {
            number if other.is_f64() && !number.contains('.') => number.replace('e', ".0e"),
            plain => plain,
        },
    }
}

fn entries(map: &Map<String, Value>) -> String {
    map.iter().map(|(key, value)| format!("{}: {}", text(key), flow(value))).join(", ")
}

/// Unquoted only if it is a word that YAML can take for nothing else.
fn text(words: &str) -> String {
    const RESERVED: [&str; 12] =
        ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "inf", "nan", "infinity"];
    let is_word = words.starts_with(|c: char| c.is_ascii_alphabetic())
        && words.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_word && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(words)) {
        return words.to_owned();
    }
    let escaped = words.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') =>
        {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
