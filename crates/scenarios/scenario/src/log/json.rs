//! The records of a log in JSON: one to a line, in a list, or deep in a document.

use std::cell::Cell;
use std::fmt;

use crewlab_source::{Diagnostic, NESTING_MAX, Source, suggest};
use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::layout::{Layout, is_named};
use super::limits::{ROW_BYTES_MAX, ROWS_MAX, too_long_a_row, too_many_rows};
use super::notes::{at_row, invalid};
use super::row::{Each, Fields, Row};

/// `text` after any blanks and lines of comment, and the fence of a pasted block.
pub(super) fn next_value(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if !["#", "//", "```"].iter().any(|mark| text.starts_with(mark)) {
            return text;
        }
        text = &text[text.find('\n').unwrap_or(text.len())..];
    }
}

pub(super) fn read(source: &Source, layout: &Layout, each: Each<'_>) -> Result<(), Diagnostic> {
    let path = layout.records.as_deref().unwrap_or_default();
    let mut walk = Walk {
        source,
        each,
        around: Vec::new(),
        missed: None,
        rows: 0,
        repeats_key: Cell::new(false),
    };
    let mut rest = next_value(source.text());
    while !rest.is_empty() {
        let value = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest));
        let value = value.map_err(|error| walk.misread(rest, &error))?.get();
        walk.follow(value, path, 0)?;
        rest = next_value(&rest[value.len()..]);
    }
    walk.missed.filter(|_| walk.rows == 0).map_or(Ok(()), Err)
}

/// Only one record at a time is built, so a log in one document costs no more than one in lines.
struct Walk<'a, 'e> {
    source: &'a Source,
    each: Each<'e>,
    around: Vec<Fields>,
    /// The first place where the path led nowhere. An empty list is often left out.
    missed: Option<Diagnostic>,
    rows: usize,
    /// Whether an object since the last row has had a key twice.
    repeats_key: Cell<bool>,
}

impl<'a> Walk<'a, '_> {
    fn follow(&mut self, text: &'a str, path: &str, depth: usize) -> Result<(), Diagnostic> {
        if text.starts_with('[') && depth < NESTING_MAX {
            if text.len() > ROWS_MAX && self.parse::<Vec<IgnoredAny>>(text)?.len() > ROWS_MAX {
                return Err(too_many_rows().in_file(self.source.name()));
            }
            let items: Vec<&RawValue> = self.parse(text)?;
            return items.iter().try_for_each(|item| self.follow(item.get(), path, depth + 1));
        }
        if !text.starts_with('{') {
            let problem = invalid("this is not a record of keys and values")
                .with_hint("a log holds JSON objects, one after another or in a list");
            return Err(at_row(problem, self.source, self.start(text)));
        }
        if path.is_empty() && text.len() > ROW_BYTES_MAX {
            let problem = too_long_a_row()
                .with_hint("if this lists the events, name the list with --records");
            return Err(at_row(problem, self.source, self.start(text)));
        }
        let mut entries = self.entries(text)?;
        if path.is_empty() {
            self.rows += 1;
            if self.rows > ROWS_MAX {
                return Err(too_many_rows().in_file(self.source.name()));
            }
            let (start, fields) = (self.start(text), self.fields(entries, depth)?);
            let repeats_key = self.repeats_key.take();
            return (self.each)(Row { start, fields, around: &mut self.around, repeats_key });
        }
        let mut ends = path.match_indices('.').map(|(dot, _)| dot).chain([path.len()]);
        let Some((inner, end)) = ends.find_map(|end| {
            let at = entries.keys().position(|key| is_named(key, &path[..end]))?;
            entries.shift_remove_index(at).map(|(_, inner)| (inner, end))
        }) else {
            if self.missed.is_none() {
                let choices = suggest(path, entries.keys().map(String::as_str));
                let problem = invalid(format!("there is no `{path}` here"))
                    .with_hint(format!("correct --records: {choices}"));
                self.missed = Some(at_row(problem, self.source, self.start(text)));
            }
            return Ok(());
        };
        // What stands around a list only lends its rows a few names and times, so the bulk is left out.
        let mut room = ROW_BYTES_MAX;
        entries.retain(|_, it| room.checked_sub(it.get().len()).map(|left| room = left).is_some());
        let outer = self.fields(entries, depth)?;
        self.around.push(outer);
        self.follow(inner.get(), path.get(end + 1..).unwrap_or_default(), depth + 1)?;
        self.around.pop();
        Ok(())
    }

    fn entries(&self, text: &'a str) -> Result<IndexMap<String, &'a RawValue>, Diagnostic> {
        let read =
            serde_json::Deserializer::from_str(text).deserialize_map(Entries(&self.repeats_key));
        read.map_err(|error| self.misread(text, &error))
    }

    fn fields(
        &self,
        entries: IndexMap<String, &'a RawValue>,
        depth: usize,
    ) -> Result<Fields, Diagnostic> {
        entries.into_iter().map(|(key, it)| Ok((key, self.value(it.get(), depth + 1)?))).collect()
    }

    fn value(&self, text: &'a str, depth: usize) -> Result<Value, Diagnostic> {
        Ok(match text.as_bytes().first() {
            Some(b'[' | b'{') if depth >= NESTING_MAX => {
                let message = format!("this nests more than {NESTING_MAX} levels deep");
                let problem = Diagnostic::error("input_limit", message);
                return Err(at_row(problem, self.source, self.start(text)));
            }
            Some(b'{') => unwrapped(self.fields(self.entries(text)?, depth)?),
            Some(b'[') => {
                let items = self.parse::<Vec<&RawValue>>(text)?.into_iter();
                keyed(items.map(|it| self.value(it.get(), depth + 1)).collect::<Result<_, _>>()?)
            }
            _ => match self.parse(text)? {
                // As a float, an integer too long for 64 bits would lose digits.
                Value::Number(n) if n.is_f64() && !text.contains(['.', 'e', 'E']) => text.into(),
                scalar => scalar,
            },
        })
    }

    fn parse<T: Deserialize<'a>>(&self, text: &'a str) -> Result<T, Diagnostic> {
        serde_json::from_str(text).map_err(|error| self.misread(text, &error))
    }

    fn misread(&self, text: &str, error: &serde_json::Error) -> Diagnostic {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let lines = if error.is_eof() { 0 } else { error.line().saturating_sub(1) };
        let before: usize = text.split_inclusive('\n').take(lines).map(str::len).sum();
        let column = if error.is_eof() { 0 } else { error.column().saturating_sub(1) };
        let (read, rest) = text.split_at_checked(before + column).unwrap_or_default();
        let hint = if rest.starts_with("NaN") || rest.starts_with("Infinity") {
            "JSON has no NaN and no Infinity; write null"
        } else if read.trim_end().ends_with(',') && rest.starts_with(['}', ']']) {
            "remove the comma before this bracket"
        } else {
            "a record here, or just before, is not whole JSON"
        };
        at_row(invalid(message).with_hint(hint), self.source, self.start(text) + before + column)
    }

    fn start(&self, text: &str) -> usize {
        text.as_ptr().addr() - self.source.text().as_ptr().addr()
    }
}

/// Reads an object, keeping the last value of each key, and sets its flag if a key comes again.
struct Entries<'f>(&'f Cell<bool>);

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = IndexMap<String, &'de RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = IndexMap::new();
        while let Some((key, value)) = map.next_entry()? {
            self.0.set(self.0.get() | entries.insert(key, value).is_some());
            if entries.len() > ROWS_MAX {
                return Err(A::Error::custom("this object has too many keys"));
            }
        }
        Ok(entries)
    }
}

/// OpenTelemetry writes an object as a list of `{key, value}`, which no rule could look into.
fn keyed(items: Vec<Value>) -> Value {
    let entry = |item: &Value| {
        let pair = item.as_object().filter(|pair| pair.len() == 2)?;
        Some((pair.get("key")?.as_str()?.to_owned(), pair.get("value")?.clone()))
    };
    match items.iter().map(entry).collect::<Option<Fields>>() {
        Some(fields) if !fields.is_empty() && fields.len() == items.len() => fields.into(),
        _ => items.into(),
    }
}

/// It also wraps each value in the name of its type, and writes an integer as text.
fn unwrapped(mut fields: Fields) -> Value {
    let is_alone = fields.len() == 1;
    match fields.iter_mut().next().filter(|_| is_alone).map(|(key, value)| (&**key, value)) {
        Some(("intValue", Value::String(text))) if let Ok(n) = text.parse::<i64>() => n.into(),
        Some(("stringValue" | "intValue" | "doubleValue" | "boolValue", value)) => value.take(),
        Some(("arrayValue" | "kvlistValue", list)) if list.get("values").is_some() => {
            list["values"].take()
        }
        _ => fields.into(),
    }
}
