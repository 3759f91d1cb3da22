//! Reading JSON, and finding a value's place from its path.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Diagnostic, NESTING_MAX, Source};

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
        match diagnostic.path.as_deref() {
            Some(path) if diagnostic.place.is_none() => {
                let bytes = self.json_span(path);
                diagnostic.at(self, bytes)
            }
            _ => diagnostic.in_file(self.name()),
        }
    }

    fn json_span(&self, path: &str) -> Range<usize> {
        let mut value = self.text().trim();
        for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            let Some(inner) = child(value, step) else { break };
            value = inner.get();
        }
        let start = value.as_ptr().addr() - self.text().as_ptr().addr();
        start..start + value.len()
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
            Some('\'' | '“' | '”') if error.is_syntax() => {
                refusal.with_hint("JSON quotes text with a plain \"")
            }
            _ => refusal,
        }
    }
}

fn child<'a>(json: &'a str, step: &str) -> Option<&'a RawValue> {
    match step.parse::<usize>() {
        Ok(index) => serde_json::from_str::<Vec<&RawValue>>(json).ok()?.get(index).copied(),
        Err(_) => serde_json::from_str::<BTreeMap<String, &RawValue>>(json).ok()?.remove(step),
    }
}

/// serde_json's own limit is fixed at 128 levels, and does not apply to values that are skipped.
fn first_too_deep(json: &str) -> Option<usize> {
    let (mut depth, mut in_string) = (0usize, false);
    let mut bytes = json.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => drop(bytes.next()),
            (b'[' | b'{', false) if depth == NESTING_MAX => return Some(at),
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
