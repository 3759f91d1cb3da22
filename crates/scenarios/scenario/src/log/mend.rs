//! Makes a scenario's events of a log that repeats, omits and reorders things.

use crewlab_source::Diagnostic;
use indexmap::IndexMap;

use super::notes::{Note, Notes, invalid};
use super::write::Entry;

/// Puts `entries` in order of time, counted from the first.
pub(super) fn times(entries: &mut [Entry]) -> Result<(), Diagnostic> {
    let ends = |entries: &[Entry]| (entries[0].at_ns, entries[entries.len() - 1].at_ns);
    // A log that has its newest row first also has it first within an instant.
    let (first_ns, last_ns) = ends(entries);
    if first_ns > last_ns && entries.is_sorted_by(|one, next| one.at_ns >= next.at_ns) {
        entries.reverse();
    }
    entries.sort_by_key(|entry| entry.at_ns);
    let (first_ns, last_ns) = ends(entries);
    if last_ns.checked_sub(first_ns).is_none_or(|span_ns| span_ns > i64::MAX / 2) {
        return Err(invalid("the log spans more than 146 years").with_hint("check its times"));
    }
    entries.iter_mut().for_each(|entry| entry.at_ns -= first_ns);
    Ok(())
}

/// Gives each entry an id of its own, and sets aside the links that lead nowhere.
pub(super) fn ids(entries: &mut [Entry], notes: &mut Notes<'_>) {
    // Each id, and the entry that keeps it.
    let mut owners = IndexMap::<String, usize>::new();
    for (at, entry) in entries.iter().enumerate() {
        entry.id.iter().for_each(|id| _ = owners.entry(id.clone()).or_insert(at));
    }
    for (at, entry) in entries.iter_mut().enumerate() {
        for (key, id) in &mut entry.links {
            if owners.get(id).is_none_or(|&owner| owner == at) {
                *key = format!("{key}_missing").into();
                notes.add(Note::MissingEvent, entry.start);
            }
        }
    }
    let mut counts = IndexMap::<(String, bool), usize>::new();
    for (at, entry) in entries.iter_mut().enumerate() {
        let (stem, is_repeat) = match &entry.id {
            Some(id) if owners[id] == at => continue,
            Some(id) => (id, true),
            None => (&entry.kind, false),
        };
        let count = counts.entry((stem.clone(), is_repeat)).or_insert(usize::from(is_repeat));
        let mut numbered = std::iter::repeat_with(|| {
            *count += 1;
            if is_repeat { format!("{stem}-{count}") } else { format!("{stem}-{count:03}") }
        });
        entry.id = numbered.find(|id| !owners.contains_key(id));
        owners.extend(entry.id.clone().map(|id| (id, at)));
        if is_repeat {
            notes.add(Note::RepeatedId, entry.start);
        }
    }
}

/// A scenario orders the events of one instant by priority and then by id. Where ids alone would
/// change the log's order, priorities keep it.
pub(super) fn ties(entries: &mut [Entry]) {
    for instant in entries.chunk_by_mut(|one, next| one.at_ns == next.at_ns) {
        if !instant.is_sorted_by(|one, next| one.id <= next.id) {
            instant.iter_mut().rev().zip(0..).for_each(|(entry, place)| entry.priority = place);
        }
    }
}
