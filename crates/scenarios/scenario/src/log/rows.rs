//! The rows of a CSV or JSON Lines log, as keys and values.

use std::collections::BTreeSet;

use crewlab_source::{Diagnostic, Source};
use serde_json::{Map, Value};

use super::{
    ID_NAMES, KIND_NAMES, LABEL_NAMES, Layout, SOURCE_NAMES, TIME_NAMES, at_line, invalid, is_named,
};
use crate::event::{ACKNOWLEDGES, CORRECTS};

/// A payload sits three levels down in a scenario, which has to be readable in its turn.
const DEPTH_MAX: usize = crewlab_source::NESTING_MAX - 4;

pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: Map<String, Value>,
}

type Rows<'a> = Box<dyn Iterator<Item = Result<Row, Diagnostic>> + 'a>;

pub(super) fn read<'a>(source: &'a Source, layout: &'a Layout) -> Result<Rows<'a>, Diagnostic> {
    let is_comment =
        |line: &str| ["#", "//"].iter().any(|mark| line.trim_start().starts_with(mark));
    let is_data = move |(_, line): &(usize, &str)| !line.trim().is_empty() && !is_comment(line);
    let lines = (1..).zip(source.text().lines()).filter(is_data);
    match lines.clone().next() {
        Some((_, first)) if first.trim_start().starts_with(['{', '[']) => {
            Ok(Box::new(lines.map(|(line, text)| {
                object(text)
                    .map(|cells| Row { line, cells })
                    .map_err(|problem| at_line(problem, source, line))
            })))
        }
        _ => table(source, layout),
    }
}

fn object(line: &str) -> Result<Map<String, Value>, Diagnostic> {
    fn depth(value: &Value) -> usize {
        let items = value.as_array().into_iter().flatten();
        let inner = items.chain(value.as_object().into_iter().flat_map(Map::values));
        inner.map(|item| depth(item) + 1).max().unwrap_or(0)
    }
    let cells: Map<String, Value> = Source::new("", line).json().map_err(|problem| {
        invalid(&problem.message)
            .with_hint("each line of a JSON Lines log is one whole JSON object")
    })?;
    match cells.values().all(|value| depth(value) < DEPTH_MAX) {
        true => Ok(cells),
        false => Err(Diagnostic::error(
            "input_limit",
            format!("this nests more than {DEPTH_MAX} levels deep"),
        )),
    }
}

/// The header is the first line that names the time among other columns, so titles may come before.
fn table<'a>(source: &'a Source, layout: &'a Layout) -> Result<Rows<'a>, Diagnostic> {
    let is_time = |heading: &str| {
        names(&layout.time, TIME_NAMES).any(|name| is_named(heading.trim().trim_matches('"'), name))
    };
    let splits = |line: &str, delimiter: u8| {
        line.contains(delimiter as char) && line.split(delimiter as char).any(is_time)
    };
    let (header_line, delimiter) = ((1..).zip(source.text().lines()))
        .filter(|(_, line)| !line.starts_with('#'))
        .find_map(|(number, line)| {
            Some((number, b",;\t|".iter().copied().find(|&one| splits(line, one))?))
        })
        .ok_or_else(|| {
            let wanted = layout.time.as_deref().unwrap_or("time");
            let problem = invalid(format!("no header names a `{wanted}` column")).with_hint(
                "start the file with a row of headings, and name the time's with --time",
            );
            at_line(problem, source, 1)
        })?;
    let text = &source.text()[source.line_start(header_line)..];
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).flexible(true).trim(csv::Trim::All);
    let mut reader = reader.from_reader(text.as_bytes());
    let unreadable = |error: csv::Error| invalid(error.to_string()).in_file(source.name());
    let header = reader.headers().map_err(unreadable)?.clone();
    let mut seen = BTreeSet::new();
    if let Some(twice) = header.iter().find(|heading| !heading.is_empty() && !seen.insert(*heading))
    {
        let problem = invalid(format!("two columns are called `{twice}`")).with_hint("rename one");
        return Err(at_line(problem, source, header_line));
    }
    let table = Table {
        is_text: header.iter().map(|heading| is_text(heading, layout)).collect(),
        header,
        layout,
    };
    Ok(Box::new(reader.into_records().filter_map(move |record| {
        let record = match record {
            Ok(record) => record,
            Err(error) => return Some(Err(unreadable(error))),
        };
        // A record's position is where the last one ended, before any blank lines.
        let start = record.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        let blanks = text.bytes().skip(start.0).take_while(|&byte| byte == b'\n').count();
        let line = header_line + start.1 + blanks - 1;
        let is_comment = record[0].starts_with('#') && record.len() < table.header.len();
        if is_comment || record.iter().all(str::is_empty) || record == table.header {
            return None;
        }
        Some(
            table
                .cells(&record)
                .map(|cells| Row { line, cells })
                .map_err(|problem| at_line(problem, source, line)),
        )
    })))
}

fn names<'a>(chosen: &'a Option<String>, usual: &'a [&'a str]) -> impl Iterator<Item = &'a str> {
    chosen.as_deref().into_iter().chain(usual.iter().copied().filter(|_| chosen.is_none()))
}

/// Names and times are kept as they are written: `1.10` is not the id `1.1`.
fn is_text(heading: &str, layout: &Layout) -> bool {
    let chosen = [
        (&layout.time, TIME_NAMES),
        (&layout.kind, KIND_NAMES),
        (&layout.source, SOURCE_NAMES),
        (&layout.id, ID_NAMES),
    ];
    let all = chosen.into_iter().flat_map(|(chosen, usual)| names(chosen, usual));
    all.chain(LABEL_NAMES.iter().copied())
        .chain([CORRECTS, ACKNOWLEDGES])
        .any(|name| is_named(heading, name))
}

struct Table<'a> {
    header: csv::StringRecord,
    is_text: Vec<bool>,
    layout: &'a Layout,
}

impl Table<'_> {
    fn cells(&self, record: &csv::StringRecord) -> Result<Map<String, Value>, Diagnostic> {
        let mut cells = Map::new();
        for (column, text) in record.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
            let heading = match self.header.get(column) {
                Some("") => continue,
                Some(heading) => heading.strip_prefix("payload.").unwrap_or(heading),
                None => {
                    return Err(invalid("this row has more cells than the header")
                        .with_hint("quote any cell that holds the separator"));
                }
            };
            let value = if self.is_text[column] { text.into() } else { self.typed(text)? };
            match self.is_text[column] || heading.split('.').count() >= DEPTH_MAX {
                true => _ = cells.insert(heading.to_owned(), value),
                false => crate::event::put(&mut cells, heading, value),
            }
        }
        Ok(cells)
    }

    fn typed(&self, text: &str) -> Result<Value, Diagnostic> {
        // JSON's grammar leaves `007`, `+1` and `inf` as text. So are integers too long for 64 bits.
        let number = |text: &str| {
            let number = text.parse::<serde_json::Number>().ok()?;
            (!number.is_f64() || text.contains(['.', 'e', 'E'])).then_some(Value::Number(number))
        };
        if let Some(value) = number(&text.replacen(',', ".", 1)).filter(|_| text.contains(',')) {
            let problem = invalid(format!("`{text}` could be a decimal, a thousand or a list"))
                .with_hint(
                    "add --decimal-comma if it is a decimal; otherwise write it without the comma",
                );
            return if self.layout.decimal_comma { Ok(value) } else { Err(problem) };
        }
        let flag = || text.to_lowercase().parse().ok().map(Value::Bool);
        Ok(number(text).or_else(flag).unwrap_or_else(|| text.into()))
    }
}
