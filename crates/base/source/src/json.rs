//! Reading JSON, and finding a value's place from its path.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Diagnostic, Diagnostics, NESTING_MAX, Source};

const CODE: &str = "invalid_json";

impl Source {
    /// Parses the text as one JSON document.
    ///
    /// # Errors
    /// `invalid_json`, or `input_limit` past [`NESTING_MAX`].
    pub fn json<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Diagnostic> {
        if let Some(at) = first_too_deep(self.text()) {
            return Err(self.too_deep(at));
        }
        serde_json::from_str(self.text()).map_err(|error| {
            let refusal = self.misread_json(&error);
            // Tracking the path slows parsing, so only a refused document is read again with it.
            let mut parser = serde_json::Deserializer::from_str(self.text());
            match serde_path_to_error::deserialize::<_, T>(&mut parser) {
                Err(tracked) if error.is_data() && tracked.path().iter().len() > 1 => {
                    refusal.at_path(tracked.path().to_string())
                }
                _ => refusal,
            }
        })
    }

    /// Points a diagnostic that has a `path`, such as `cells[2].position`, at that value of this
    /// JSON text, or at the nearest value above it that exists.
    pub fn locate_json(&self, diagnostic: Diagnostic) -> Diagnostic {
        Locator::new(self).locate(diagnostic)
    }

    /// As [`locate_json`](Self::locate_json), reading the text once however many there are.
    pub fn locate_each_json(&self, Diagnostics(problems): Diagnostics) -> Diagnostics {
        let mut locator = Locator::new(self);
        Diagnostics(problems.into_iter().map(|problem| locator.locate(problem)).collect())
    }

    fn misread_json(&self, error: &serde_json::Error) -> Diagnostic {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let end = (self.line_start(error.line()) + error.column()).min(self.text().len());
        let start = self.text().floor_char_boundary(end.saturating_sub(1));
        let refusal = self.misread(CODE, message, start..end);
        match self.text()[start..].chars().next() {
            _ if self.text().trim().is_empty() => {
                Diagnostic::error(CODE, "the file is empty").in_file(self.name())
            }
            _ if error.is_eof() => {
                refusal.with_hint("the file ends too early; it may have been cut off")
            }
            Some('/' | '#') if error.is_syntax() => {
                refusal.with_hint("JSON has no comments; remove this one")
            }
            Some('`') if error.is_syntax() => {
                refusal.with_hint("this is a Markdown fence; remove it")
            }
            Some('N' | 'I') if error.is_syntax() => refusal
                .with_hint("JSON has no None, NaN or Infinity, and its text stands in quotes"),
            Some('\'' | '“' | '”') if error.is_syntax() => {
                refusal.with_hint("JSON quotes text with a plain \"")
            }
            _ => refusal,
        }
    }
}

/// Follows paths through a JSON text.
struct Locator<'a> {
    source: &'a Source,
    /// The parts of each value that a path has gone into, by where that value starts.
    opened: BTreeMap<usize, Parts<'a>>,
}

enum Parts<'a> {
    Items(Vec<&'a RawValue>),
    Keys(BTreeMap<String, &'a RawValue>),
}

impl<'a> Locator<'a> {
    fn new(source: &'a Source) -> Self {
        Self { source, opened: BTreeMap::new() }
    }

    fn locate(&mut self, diagnostic: Diagnostic) -> Diagnostic {
        let Some(path) = diagnostic.path.as_deref().filter(|_| diagnostic.place.is_none()) else {
            return diagnostic.in_file(self.source.name());
        };
        let mut value = self.source.text().trim();
        for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            let Some(part) = self.part(value, step) else { break };
            value = part.get();
        }
        let start = self.start(value);
        diagnostic.at(self.source, start..start + value.len())
    }

    fn part(&mut self, value: &'a str, step: &str) -> Option<&'a RawValue> {
        let open = || match serde_json::from_str(value) {
            Ok(items) => Parts::Items(items),
            Err(_) => Parts::Keys(serde_json::from_str(value).unwrap_or_default()),
        };
        match self.opened.entry(self.start(value)).or_insert_with(open) {
            Parts::Items(items) => items.get(step.parse::<usize>().ok()?).copied(),
            Parts::Keys(keys) => keys.get(step).copied(),
        }
    }

    fn start(&self, value: &str) -> usize {
        value.as_ptr().addr() - self.source.text().as_ptr().addr()
    }
}

/// serde_json's own limit is fixed at 128 levels, and does not apply to values that are skipped.
fn first_too_deep(json: &str) -> Option<usize> {
    let mut depth = 0usize;
    for (at, byte) in outside_text(json) {
        match byte {
            b'[' | b'{' if depth == NESTING_MAX => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// Whether `json` has more keys and values than `most`. It builds nothing.
#[cfg(feature = "yaml")]
pub(crate) fn holds_more_than(json: &str, most: usize) -> bool {
    // One starts after each of these marks, unless a bracket closes there.
    let mut before = b',';
    let mut starts =
        outside_text(json).filter(|(_, byte)| !byte.is_ascii_whitespace()).filter(|&(_, byte)| {
            matches!(std::mem::replace(&mut before, byte), b',' | b':' | b'[' | b'{')
                && !matches!(byte, b']' | b'}')
        });
    json.len() > most && starts.nth(most).is_some()
}

/// Each byte and its place, with only the opening quote standing for a text.
fn outside_text(json: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut next) = (json.as_bytes(), 0);
    std::iter::from_fn(move || {
        let (at, byte) = (next, *bytes.get(next)?);
        next += 1;
        while byte == b'"'
            && let Some(&inside) = bytes.get(next)
        {
            next += if inside == b'\\' { 2 } else { 1 };
            if inside == b'"' {
                break;
            }
        }
        Some((at, byte))
    })
}
