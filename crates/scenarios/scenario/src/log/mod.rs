//! Turns an event log, in CSV or JSON Lines, into a scenario file to start from.
//!
//! ```
//! use crewlab_scenario::{Scenario, log};
//! use crewlab_source::Source;
//!
//! let csv = "time,kind,level\n2031-05-01T08:00:00Z,alarm,3\n2031-05-01T08:01:30Z,alarm,5\n";
//! let yaml = log::import(&Source::new("pump.csv", csv), &log::Layout::default())?;
//! let scenario = Scenario::read(&Source::new("pump.yaml", yaml))?;
//! assert_eq!(scenario.truth()[1].event_time_ns, 90_000_000_000);
//! assert_eq!(scenario.truth()[1].payload["level"], 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod rows;
mod time;
mod write;

use std::collections::BTreeSet;

use crewlab_source::document::GENERATED_VALUES_MAX;
use crewlab_source::document::holds_more_than;
use crewlab_source::{Diagnostic, Source, suggest};
use serde_json::{Map, Value};

use crate::event::{ACKNOWLEDGES, CORRECTS, Event, as_id};
use rows::Row;

/// Where a log keeps what. A column that is not named here is looked for under its usual names, in
/// any letter case, and every other column goes into the payload.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The column that says when an event happened.
    pub time: Option<String>,
    /// The column of its kind.
    pub kind: Option<String>,
    /// The column of its source. Without one, the source is `log`.
    pub source: Option<String>,
    /// The column of its id. Without one, events are numbered by kind.
    pub id: Option<String>,
    /// The unit of times that are bare numbers: `s`, `ms`, `us` or `ns`.
    pub time_unit: Option<String>,
    /// Whether a CSV file writes 0.5 as `0,5`.
    pub decimal_comma: bool,
}

const TIME_NAMES: &[&str] = &["time", "timestamp", "ts", "at", "event_time", "datetime", "date"];
const KIND_NAMES: &[&str] = &["kind", "type", "event_type", "event"];
const SOURCE_NAMES: &[&str] = &["source_id", "source", "service", "host", "sender"];
const ID_NAMES: &[&str] = &["id", "event_id"];
const LABEL_NAMES: &[&str] = &["policy_labels", "labels"];

/// The text of a scenario whose events are those of the log, timed from the earliest of them.
///
/// # Errors
/// `invalid_log`, at the first line that cannot be read or could be read in two ways;
/// `input_limit` if the scenario would be too large to read.
pub fn import(source: &Source, layout: &Layout) -> Result<String, Diagnostic> {
    let (mut events, mut ids, mut clocks) = (Vec::new(), BTreeSet::new(), time::Clocks::default());
    for row in rows::read(source, layout)? {
        let Row { line, cells } = row?;
        let event =
            event(cells, layout, &mut clocks).map_err(|problem| at_line(problem, source, line))?;
        if !event.id.is_empty() && !ids.insert(event.id.clone()) {
            let problem = invalid(format!("an earlier event also has the id `{}`", event.id))
                .with_hint("remove the repeat, or name a column of unique ids with --id");
            return Err(at_line(problem, source, line));
        }
        events.push(event);
    }
    let times = || events.iter().map(|event| event.event_time_ns);
    let (first_ns, last_ns) = times().min().zip(times().max()).ok_or_else(|| {
        invalid("the log holds no events")
            .with_hint("add a row below the header")
            .in_file(source.name())
    })?;
    if last_ns.checked_sub(first_ns).is_none_or(|span_ns| span_ns > i64::MAX / 2) {
        return Err(invalid("the log spans more than 146 years")
            .with_hint("check its times")
            .in_file(source.name()));
    }
    events.iter_mut().for_each(|event| event.event_time_ns -= first_ns);
    events.sort_by_key(|event| event.event_time_ns);
    let text = write::scenario(source.name(), &events);
    if holds_more_than(&text, GENERATED_VALUES_MAX) {
        let most = crewlab_source::grouped(GENERATED_VALUES_MAX as u64);
        let message = format!("this log makes a scenario of more than {most} keys and values");
        return Err(Diagnostic::error("input_limit", message)
            .with_hint("import fewer rows or columns")
            .in_file(source.name()));
    }
    Ok(text)
}

fn event(
    mut cells: Map<String, Value>,
    layout: &Layout,
    clocks: &mut time::Clocks,
) -> Result<Event, Diagnostic> {
    let (column, time) = require(&mut cells, "time", &layout.time, TIME_NAMES)?;
    let at_ns = clocks.read(&time, layout.time_unit.as_deref().or(time::unit_of(&column)))?;
    let kind = name(require(&mut cells, "kind", &layout.kind, KIND_NAMES)?)?;
    let mut optional = |flag, chosen: &Option<String>, usual| match chosen {
        Some(_) => require(&mut cells, flag, chosen, usual).and_then(name).map(Some),
        None => take(&mut cells, usual).map(name).transpose(),
    };
    let source = optional("source", &layout.source, SOURCE_NAMES)?.unwrap_or("log".into());
    let id = optional("id", &layout.id, ID_NAMES)?.unwrap_or_default();
    let mut event = Event::new(id, kind, source, at_ns);
    event.policy_labels = match take(&mut cells, LABEL_NAMES) {
        Some((column, Value::Array(labels))) => labels
            .into_iter()
            .map(|label| name((column.clone(), label)))
            .collect::<Result<_, _>>()?,
        Some(cell) => {
            let labels = name(cell)?;
            labels
                .split([' ', ',', ';', '|'])
                .filter(|label| !label.is_empty())
                .map(String::from)
                .collect()
        }
        None => Vec::new(),
    };
    if let Some(inner) = cells.get_mut("payload").and_then(Value::as_object_mut).map(std::mem::take)
    {
        cells.shift_remove("payload");
        cells.extend(inner);
    }
    // Ids are text, so a link must be too.
    for key in [CORRECTS, ACKNOWLEDGES] {
        if let Some(cell) = take(&mut cells, &[key]) {
            cells.insert(key.into(), name(cell)?.into());
        }
    }
    event.payload = cells;
    Ok(event)
}

/// Whether a heading is `wanted`, whatever its case, its blanks and the unit that it ends in.
fn is_named(heading: &str, wanted: &str) -> bool {
    let plain =
        |name: &str| name.trim().trim_start_matches('@').to_lowercase().replace([' ', '-'], "_");
    let heading = plain(heading);
    let stem = time::unit_of(&heading).map(|unit| &heading[..heading.len() - unit.len() - 1]);
    heading == plain(wanted) || (TIME_NAMES.contains(&wanted) && stem == Some(wanted))
}

fn take(cells: &mut Map<String, Value>, names: &[&str]) -> Option<(String, Value)> {
    let filled = || cells.iter().filter(|(_, value)| !value.is_null()).map(|(key, _)| key);
    let key = names.iter().find_map(|name| filled().find(|key| is_named(key, name)))?.clone();
    cells.shift_remove_entry(&key)
}

fn require(
    cells: &mut Map<String, Value>,
    flag: &str,
    chosen: &Option<String>,
    usual: &[&str],
) -> Result<(String, Value), Diagnostic> {
    let found = match chosen {
        Some(chosen) => take(cells, &[chosen]),
        None => take(cells, usual),
    };
    found.ok_or_else(|| {
        let wanted = chosen.as_deref().unwrap_or(flag);
        let choices = suggest(wanted, cells.keys().map(String::as_str));
        invalid(format!("this event has no `{wanted}`"))
            .with_hint(format!("fill it in, or name its column with --{flag}: {choices}"))
    })
}

fn name((column, value): (String, Value)) -> Result<String, Diagnostic> {
    let refusal = || {
        invalid(format!("`{column}` holds {value}, which is not a name"))
            .with_hint("write text there")
    };
    as_id(&value).map(String::from).ok_or_else(refusal)
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid_log", message)
}

fn at_line(problem: Diagnostic, source: &Source, line: usize) -> Diagnostic {
    problem.at(source, source.line_start(line)..source.line_start(line + 1))
}
