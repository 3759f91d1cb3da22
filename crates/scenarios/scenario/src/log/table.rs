//! The rows of a log that is a table.

use std::collections::BTreeSet;
use std::io::Read;

use crewlab_source::{Diagnostic, Source};
use csv::StringRecord;
use serde_json::{Number, Value};

use super::layout::{LABELS, Layout, is_named};
use super::limits::{ROW_BYTES_MAX, ROWS_MAX, too_long_a_row, too_many_rows};
use super::notes::{at_row, invalid};
use super::row::{Each, Fields, Row};
use crate::event::{ACKNOWLEDGES, CORRECTS};

pub(super) fn read(source: &Source, layout: &Layout, each: Each<'_>) -> Result<(), Diagnostic> {
    let table = Table::find(source, layout)?;
    let mut columns: Vec<Column> = Vec::new();
    table.scan(&mut |start, record| {
        if columns.is_empty() {
            columns = headings(record, layout).map_err(|it| at_row(it, source, start))?;
        } else {
            columns.iter_mut().zip(record).for_each(|(column, cell)| column.survey(cell));
        }
        Ok(())
    })?;
    let mut header = None;
    table.scan(&mut |start, record| {
        if header.get_or_insert_with(|| record.clone()) == record {
            return Ok(());
        }
        let fields = fields(&columns, record, layout).map_err(|it| at_row(it, source, start))?;
        each(Row { start, fields, around: &mut [], repeats_key: false })
    })
}

struct Table<'a> {
    source: &'a Source,
    /// The byte at which the header starts.
    start: usize,
    separator: u8,
    has_quoting: bool,
}

type EachRecord<'a> = &'a mut dyn FnMut(usize, &StringRecord) -> Result<(), Diagnostic>;

impl<'a> Table<'a> {
    /// The header is the first line that names the time, so titles may come before it.
    fn find(source: &'a Source, layout: &Layout) -> Result<Self, Diagnostic> {
        let ([time, ..], mut start) = (layout.parts(), 0);
        for line in source.text().split_inclusive(['\n', '\r']) {
            let splits = |&separator: &u8| {
                let mut headings = line.split(char::from(separator));
                line.contains(char::from(separator))
                    && headings.any(|heading| time.is_in(heading.trim().trim_matches('"')))
            };
            if let Some(separator) = b",;\t|".iter().copied().find(splits)
                && line.strip_prefix('#').is_none_or(|rest| rest.starts_with(char::from(separator)))
            {
                // Between tabs a quote is only text, unless the writer is one that quotes everything.
                let has_quoting = separator != b'\t' || line.contains('"');
                return Ok(Self { source, start, separator, has_quoting });
            }
            start += line.len();
        }
        let problem =
            invalid(format!("no header names a `{}` column", time.chosen.unwrap_or("time")))
                .with_hint(
                    "start the file with a row of headings, and name the time's with --time",
                );
        Err(at_row(problem, source, 0))
    }

    /// Gives the header and each later row, but for comments and blank ones.
    fn scan(&self, each: EachRecord<'_>) -> Result<(), Diagnostic> {
        let (text, mut builder) = (&self.source.text()[self.start..], csv::ReaderBuilder::new());
        builder.delimiter(self.separator).quoting(self.has_quoting).has_headers(false);
        let mut reader =
            builder.flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes().take(0));
        let unreadable = |it: csv::Error| invalid(it.to_string()).in_file(self.source.name());
        let (mut record, mut end, mut width) = (StringRecord::new(), 0, 0);
        for rows in 0.. {
            // The reader looks a little ahead, and must not build all of a row that is too long.
            reader.get_mut().set_limit(ROW_BYTES_MAX as u64 + (64 << 10));
            let has_read = reader.read_record(&mut record);
            if reader.get_ref().limit() == 0 {
                let problem = too_long_a_row().with_hint("look for a quote that is not closed");
                return Err(at_row(problem, self.source, self.start + end));
            } else if !has_read.map_err(unreadable)? {
                break;
            } else if rows > ROWS_MAX {
                return Err(too_many_rows().in_file(self.source.name()));
            }
            let begin = std::mem::replace(&mut end, reader.position().byte() as usize);
            let raw = text[begin..end].trim_start_matches(['\n', '\r']);
            let start = self.start + end - raw.len();
            if let Some((at, what)) = self.stray_quote(raw) {
                let problem = invalid(format!("this quote {what}"))
                    .with_hint("put the whole cell in quotes, and double each quote inside it");
                return Err(at_row(problem, self.source, start + at));
            }
            if !self.has_quoting && raw.contains("\"\"") {
                record = record.iter().map(unquoted).collect();
            }
            width = if width == 0 { record.len() } else { width };
            // `#12` may be an id, in a row whose last cells are left out.
            let is_prose = record.len() == 1 || raw.starts_with("# ");
            let is_comment = raw.starts_with('#') && is_prose && record.len() < width;
            if !is_comment && !record.iter().all(str::is_empty) {
                each(start, &record)?;
            }
        }
        Ok(())
    }

    /// The reader accepts any quoting, and would take the rows after an open quote for one cell.
    fn stray_quote(&self, row: &str) -> Option<(usize, &'static str)> {
        let (ends, mut rest) = ([char::from(self.separator), '\n', '\r'], row);
        while self.has_quoting && !rest.is_empty() {
            let cell = rest.trim_start_matches(' ');
            if let Some(mut inside) = cell.strip_prefix('"') {
                let at = row.len() - cell.len();
                if cell.len() < rest.len() {
                    return Some((at, "has a blank between it and the separator"));
                }
                loop {
                    let Some((_, after)) = inside.split_once('"') else {
                        return Some((at, "is never closed"));
                    };
                    match after.strip_prefix('"') {
                        Some(more) => inside = more,
                        None => break rest = after.trim_start_matches(' '),
                    }
                }
                if !rest.is_empty() && !rest.starts_with(ends) {
                    return Some((at, "is not closed at the end of its cell"));
                }
            }
            rest = rest.split_once(ends)?.1;
        }
        None
    }
}

/// A spreadsheet quotes a cell that holds a quote even between tabs, and doubles the quotes inside.
fn unquoted(cell: &str) -> String {
    let inside = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let is_doubled = |it: &&str| it.contains('"') && !it.replace("\"\"", "").contains('"');
    inside.filter(is_doubled).map_or_else(|| cell.into(), |inside| inside.replace("\"\"", "\""))
}

struct Column {
    key: String,
    /// Whether it comes first, has no heading and holds only digits.
    is_row_number: bool,
    /// Names and times are kept as they are written: `1.10` is not the id `1.1`.
    is_text: bool,
    /// The lengths of its codes. Digits of such a length are one more code, and no number.
    code_lengths: BTreeSet<usize>,
}

impl Column {
    fn survey(&mut self, cell: &str) {
        self.is_row_number &= cell.bytes().all(|byte| byte.is_ascii_digit());
        // A hash such as `9f3ab21`, or digits with a zero in front.
        let is_code = is_hex(cell) && cell.bytes().any(|byte| byte.is_ascii_digit());
        if !self.is_text && is_code && number(cell).is_none() {
            self.code_lengths.insert(cell.len());
        }
    }
}

fn headings(header: &StringRecord, layout: &Layout) -> Result<Vec<Column>, Diagnostic> {
    let mut seen = BTreeSet::new();
    let column = |(at, heading): (usize, &str)| {
        let key = if heading.is_empty() { format!("column_{}", at + 1) } else { heading.into() };
        if !seen.insert(key.clone()) {
            return Err(invalid(format!("two columns are called `{key}`")).with_hint("rename one"));
        }
        let link = heading.strip_prefix("payload.").unwrap_or(heading);
        let is_text = layout.parts().into_iter().chain([LABELS]).any(|part| part.is_in(heading))
            || [CORRECTS, ACKNOWLEDGES].iter().any(|name| is_named(link, name));
        let is_row_number = at == 0 && heading.is_empty();
        Ok(Column { key, is_row_number, is_text, code_lengths: BTreeSet::new() })
    };
    header.iter().enumerate().map(column).collect()
}

fn is_hex(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn fields(columns: &[Column], row: &StringRecord, layout: &Layout) -> Result<Fields, Diagnostic> {
    let mut fields = Fields::with_capacity(columns.len());
    for (at, text) in row.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
        let column = columns.get(at).ok_or_else(|| {
            invalid("this row has more cells than the header")
                .with_hint("quote any cell that holds the separator")
        })?;
        let is_like_codes = column.code_lengths.contains(&text.len()) && is_hex(text);
        let value =
            if column.is_text || is_like_codes { text.into() } else { typed(text, layout)? };
        fields.extend((!column.is_row_number).then(|| (column.key.clone(), value)));
    }
    Ok(fields)
}

fn typed(text: &str, layout: &Layout) -> Result<Value, Diagnostic> {
    match text.split_once(',').and_then(|(whole, rest)| number(&format!("{whole}.{rest}"))) {
        Some(decimal) if layout.decimal_comma => Ok(decimal.into()),
        Some(_) => Err(invalid(format!("`{text}` could be a decimal, a thousand or a list"))
            .with_hint(
                "add --decimal-comma if it is a decimal; otherwise write it without the comma",
            )),
        None if layout.decimal_comma && is_dotted_thousand(text) => {
            Err(invalid(format!("`{text}` could be a decimal or a thousand"))
                .with_hint("write it with a decimal comma, or without the point"))
        }
        None if text.eq_ignore_ascii_case("true") => Ok(true.into()),
        None if text.eq_ignore_ascii_case("false") => Ok(false.into()),
        None => Ok(number(text).map_or_else(|| text.into(), Value::Number)),
    }
}

/// Those who write a decimal comma write 1234 as `1.234`.
fn is_dotted_thousand(text: &str) -> bool {
    text.trim_start_matches(['-', '−']).split_once('.').is_some_and(|(whole, rest)| {
        whole.parse::<u16>().is_ok_and(|whole| (1..1000).contains(&whole))
            && rest.len() == 3
            && rest.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// JSON's grammar leaves `007`, `+1` and `inf` as text. So are integers too long for 64 bits, and
/// `1234e56`: what writes a number with an exponent gives it a point, a sign or a single digit.
fn number(text: &str) -> Option<Number> {
    if let Some(size) = text.strip_prefix('−') {
        return number(&format!("-{size}"));
    }
    let number = text.parse::<Number>().ok()?;
    let is_scientific = text.split_once(['e', 'E']).is_some_and(|(digits, exponent)| {
        exponent.starts_with(['+', '-'])
            || (digits.trim_start_matches('-').len() == 1 && exponent.len() <= 2)
    });
    (!number.is_f64() || text.contains('.') || is_scientific).then_some(number)
}
