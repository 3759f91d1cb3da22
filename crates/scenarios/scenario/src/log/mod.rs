//! Turns an event log, as a table or as JSON, into a scenario file to start from.
//!
//! ```
//! use crewlab_scenario::Scenario;
//! use crewlab_scenario::log::{self, Layout, Syntax};
//! use crewlab_source::Source;
//!
//! let csv = "time,kind,level\n2031-05-01T08:00:00Z,alarm,3\n2031-05-01T08:01:30Z,alarm,5\n";
//! let imported = log::import(&Source::new("pump.csv", csv), &Layout::default(), Syntax::Yaml)?;
//! let scenario = Scenario::read(&Source::new("pump.yaml", imported.text))?;
//! assert_eq!(scenario.truth()[1].event_time_ns, 90_000_000_000);
//! assert_eq!(scenario.truth()[1].payload["level"], 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod events;
mod json;
mod layout;
mod limits;
mod mend;
mod mixed;
mod notes;
mod row;
mod table;
mod time;
mod write;

use std::collections::BTreeSet;

use crewlab_source::document::Limit;
use crewlab_source::{Diagnostic, INPUT_BYTES_MAX, Source};

use self::events::Events;
pub use self::layout::Layout;
use self::notes::invalid;
use self::row::Row;
pub use self::write::Syntax;

/// A log as a scenario.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The scenario's file.
    pub text: String,
    /// How many events it has.
    pub events: usize,
    /// Whether it is past what [`Scenario::read`](crate::Scenario::read) takes.
    pub is_large: bool,
    /// What was made of rows that repeat or lack something: one for each cause, at its first row.
    pub warnings: Vec<Diagnostic>,
}

/// The scenario whose events are those of the log, timed from the earliest of them.
///
/// # Errors
/// `invalid_log`, at the first line that cannot be read or could be read in two ways;
/// `input_limit` if it has too many rows or too long a one, or its scenario would be too large.
pub fn import(source: &Source, layout: &Layout, syntax: Syntax) -> Result<Imported, Diagnostic> {
    let mut events = read(source, layout, syntax, BTreeSet::new())?;
    if events.has_new_clashes {
        // A key must stand in the same place in every event, the earlier ones included.
        let flat = std::mem::take(&mut events.flat);
        drop(events);
        events = read(source, layout, syntax, flat)?;
    }
    let (mut entries, mut notes) = events.finish()?;
    mend::times(&mut entries).map_err(|problem| problem.in_file(source.name()))?;
    mend::ids(&mut entries, &mut notes);
    mend::ties(&mut entries);
    let (events, values) = (entries.len(), write::values(&entries));
    let text = syntax.scenario(source.name(), entries);
    if text.len() as u64 > INPUT_BYTES_MAX {
        return Err(limits::too_large_a_scenario().in_file(source.name()));
    }
    let is_large = values > Limit::GENERATED.values || text.len() > Limit::GENERATED.bytes;
    Ok(Imported { text, events, is_large, warnings: notes.warnings() })
}

fn read<'a>(
    source: &'a Source,
    layout: &'a Layout,
    syntax: Syntax,
    flat: BTreeSet<String>,
) -> Result<Events<'a>, Diagnostic> {
    let mut events = Events::new(source, layout, syntax, flat);
    let each = &mut |row: Row<'_>| events.add(row);
    if json::next_value(source.text()).starts_with(['{', '[']) {
        json::read(source, layout, each)?;
    } else if layout.records.is_some() {
        return Err(invalid("this is not JSON, so it has no list of records")
            .with_hint("leave out --records")
            .in_file(source.name()));
    } else if !source.text().trim().is_empty() {
        table::read(source, layout, each)?;
    }
    Ok(events)
}
