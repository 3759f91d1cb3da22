//! Takes an event from each row.

use std::collections::BTreeSet;

use crewlab_source::{Diagnostic, INPUT_BYTES_MAX, NESTING_MAX, Source, suggest};
use serde_json::Value;

use super::layout::{LABELS, Layout, Part, is_named};
use super::limits::too_large_a_scenario;
use super::mixed::FieldTypes;
use super::notes::{Note, Notes, at_row, invalid};
use super::row::{Fields, Row};
use super::time::Clock;
use super::write::{Entry, Syntax};
use crate::event::{ACKNOWLEDGES, CORRECTS, as_id, leaves};

/// A payload sits three levels down in a scenario, which has to be readable in its turn.
const LEVELS_MAX: usize = NESTING_MAX - 4;

pub(super) struct Events<'a> {
    source: &'a Source,
    layout: &'a Layout,
    syntax: Syntax,
    clock: Clock<'a>,
    entries: Vec<Entry>,
    /// The scenario so far is no smaller than this.
    bytes: usize,
    notes: Notes<'a>,
    types: FieldTypes,
    /// Which of the layout's parts some row has had.
    has_part: [bool; 5],
    /// Where the first row starts, and its fields, to suggest among them.
    first: Option<(usize, Fields)>,
    /// The keys with dots that stay as they are, because nesting them would replace a value.
    pub(super) flat: BTreeSet<String>,
    pub(super) has_new_clashes: bool,
}

impl<'a> Events<'a> {
    pub(super) fn new(
        source: &'a Source,
        layout: &'a Layout,
        syntax: Syntax,
        flat: BTreeSet<String>,
    ) -> Self {
        let (clock, notes) = (Clock::new(layout), Notes::new(source));
        let (entries, bytes, types, has_part, first, has_new_clashes) = Default::default();
        Self {
            source,
            layout,
            syntax,
            clock,
            entries,
            bytes,
            notes,
            types,
            has_part,
            first,
            flat,
            has_new_clashes,
        }
    }

    pub(super) fn add(&mut self, row: Row<'_>) -> Result<(), Diagnostic> {
        let start = row.start;
        if row.repeats_key {
            self.notes.add(Note::RepeatedKey, start);
        }
        self.first.get_or_insert_with(|| (start, row.fields.clone()));
        match self.entry(row).map_err(|problem| at_row(problem, self.source, start))? {
            Some(entry) => {
                self.bytes += entry.bytes_min();
                self.entries.push(entry);
            }
            None => self.notes.add(Note::NoTime, start),
        }
        match self.bytes as u64 {
            ..=INPUT_BYTES_MAX => Ok(()),
            _ => Err(too_large_a_scenario().in_file(self.source.name())),
        }
    }

    /// There is at least one entry, in the order of the rows.
    pub(super) fn finish(mut self) -> Result<(Vec<Entry>, Notes<'a>), Diagnostic> {
        let Some((start, first)) = self.first else {
            let problem = invalid("the log holds no events").with_hint("add a row");
            return Err(problem.in_file(self.source.name()));
        };
        let is_wanted = |part: &Part<'_>| part.chosen.is_some() || part.flag == "time";
        let mut parts = self.layout.parts().into_iter().zip(self.has_part);
        let Some((part, _)) = parts.find(|(part, has)| !has && is_wanted(part)) else {
            self.types.odd_rows().into_iter().for_each(|row| self.notes.add(Note::OddCell, row));
            return Ok((self.entries, self.notes));
        };
        let (wanted, paths) = (part.chosen.unwrap_or(part.flag), leaves(&first));
        let holds_records =
            |(_, value): &(&String, &Value)| value.get(0).is_some_and(Value::is_object);
        let hint = match first.iter().find(holds_records).filter(|_| self.entries.is_empty()) {
            Some((key, _)) => {
                let path = self.layout.records.iter().map(|outer| format!("{outer}."));
                format!(
                    "if `{key}` lists the events, use --records {}{key}",
                    String::from_iter(path)
                )
            }
            None => format!(
                "name it with --{}: {}",
                part.flag,
                suggest(wanted, paths.iter().map(|(path, _)| &**path))
            ),
        };
        Err(at_row(invalid(format!("no row has `{wanted}`")).with_hint(hint), self.source, start))
    }

    /// `None` if the row has no time.
    fn entry(&mut self, mut row: Row<'_>) -> Result<Option<Entry>, Diagnostic> {
        let [time, date, kind, source, id] = self.layout.parts();
        let Some((heading, time)) = row.find(time, true) else { return Ok(None) };
        let time = name((heading.clone(), time))?;
        let day = row.find(date, false).and_then(|found| name(found).ok());
        let day = day.filter(|day| self.clock.wants_date(&heading, time.trim(), day.trim()));
        if day.is_some() {
            row.find(date, true);
        }
        let at_ns = self.clock.read(&heading, time.trim(), day.as_deref().map(str::trim))?;
        let mut take = |part| row.find(part, true).map(name).transpose();
        let (kind, source, id) = (take(kind)?, take(source)?, take(id)?);
        let has = [true, day.is_some(), kind.is_some(), source.is_some(), id.is_some()];
        self.has_part.iter_mut().zip(has).for_each(|(ever, now)| *ever |= now);
        if kind.is_none() {
            self.notes.add(Note::NoKind, row.start);
        }
        if self.clock.undated.is_some() {
            self.notes.add(Note::NoDate, row.start);
        }
        let labels = row.find(LABELS, true).map_or(Ok(Vec::new()), labels)?;
        let mut payload = hoisted(self.nested(row.fields, "", row.start));
        if levels(&payload) > LEVELS_MAX {
            let message = format!("this nests more than {LEVELS_MAX} levels deep");
            return Err(Diagnostic::error("input_limit", message));
        }
        let mut links = Vec::new();
        for link in [CORRECTS, ACKNOWLEDGES] {
            let key =
                payload.keys().filter(|key| is_named(key, link)).max_by_key(|key| *key == link);
            let Some(key) = key.cloned() else { continue };
            // Ids are text, so a link must be too.
            let found = payload.shift_remove_entry(&key).filter(|(_, value)| !value.is_null());
            links.extend(found.map(name).transpose()?.map(|id| (link.into(), id)));
        }
        let (kind, source) = (kind.unwrap_or("event".into()), source.unwrap_or("log".into()));
        self.types.add(&payload, &mut String::new(), row.start);
        let rest = self.syntax.rest(&source, &labels, &payload);
        Ok(Some(Entry { start: row.start, at_ns, priority: 0, id, kind, links, rest }))
    }

    /// Rules name a field by a path, so `http.status` becomes `status` within `http`. `above` is the
    /// path of `fields`.
    fn nested(&mut self, mut fields: Fields, above: &str, start: usize) -> Fields {
        for (key, value) in &mut fields {
            if let Value::Object(inner) = value {
                *inner = self.nested(std::mem::take(inner), &format!("{above}{key}."), start);
            }
        }
        let is_path = |key: &str| {
            key.contains('.')
                && !key.split('.').any(str::is_empty)
                && key.split('.').count() < LEVELS_MAX
        };
        if !fields.keys().any(|key| is_path(key)) {
            return fields;
        }
        let (mut dotted, plain): (Vec<_>, Vec<_>) =
            fields.into_iter().partition(|(key, _)| is_path(key));
        dotted.sort_by_key(|(key, _)| key.matches('.').count());
        let mut fields = Fields::from_iter(plain);
        for (key, value) in dotted {
            let path = format!("{above}{key}");
            if self.flat.contains(&path) || !has_room(&fields, &key) {
                self.has_new_clashes |= self.flat.insert(path);
                self.notes.add(Note::ClashingKey, start);
                fields.insert(key, value);
            } else {
                crate::event::put(&mut fields, &key, value);
            }
        }
        fields
    }
}

fn has_room(fields: &Fields, path: &str) -> bool {
    let Some((step, rest)) = path.split_once('.') else { return !fields.contains_key(path) };
    fields
        .get(step)
        .is_none_or(|inner| inner.as_object().is_some_and(|inner| has_room(inner, rest)))
}

/// Lifts what is under `payload`, but for a key that is taken.
fn hoisted(mut fields: Fields) -> Fields {
    let Some(inner) = fields.get_mut("payload").and_then(Value::as_object_mut).map(std::mem::take)
    else {
        return fields;
    };
    let is_taken = |key: &String| key == "payload" || fields.contains_key(key);
    let (kept, lifted): (Fields, Fields) = inner.into_iter().partition(|(key, _)| is_taken(key));
    fields.shift_remove("payload");
    fields.extend(lifted);
    fields.extend((!kept.is_empty()).then(|| ("payload".into(), kept.into())));
    fields
}

fn levels(fields: &Fields) -> usize {
    fn of(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(of).max().unwrap_or(0),
            Value::Object(fields) => levels(fields),
            _ => 0,
        }
    }
    1 + fields.values().map(of).max().unwrap_or(0)
}

fn labels((key, value): (String, Value)) -> Result<Vec<String>, Diagnostic> {
    if let Value::Array(labels) = value {
        return labels.into_iter().map(|label| name((key.clone(), label))).collect();
    }
    let labels = name((key, value))?;
    Ok(labels.split([' ', ',', ';', '|']).filter(|it| !it.is_empty()).map(String::from).collect())
}

fn name((key, value): (String, Value)) -> Result<String, Diagnostic> {
    as_id(&value).map(String::from).ok_or_else(|| {
        let inner = value.as_object().map(leaves).unwrap_or_default();
        let hint =
            inner.first().map(|(path, _)| format!("name a field inside it, such as {key}.{path}"));
        invalid(format!(
            "`{key}` holds {:.80}, which is neither text nor a number",
            value.to_string()
        ))
        .with_hint(hint.unwrap_or("write text there".into()))
    })
}
