//! Finds text in a field that is mostly numbers, which no rule could compare with them.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::row::Fields;
use crate::rule::tally::account;

/// A log that uses ids as keys has any number of fields, so only the first are watched.
const FIELDS_MAX: usize = 10_000;

/// For each dotted path, how many rows have a number there, and where those with text start.
#[derive(Default)]
pub(super) struct FieldTypes(IndexMap<String, (usize, Vec<usize>)>);

impl FieldTypes {
    /// Counts the row at `start`. `path` is that of `fields`, and is left as it was.
    pub(super) fn add(&mut self, fields: &Fields, path: &mut String, start: usize) {
        let above = path.len();
        for (key, value) in fields {
            path.extend([".", key]);
            match value {
                Value::Object(inner) => self.add(inner, path, start),
                _ if self.0.len() >= FIELDS_MAX && !self.0.contains_key(path) => {}
                Value::Number(_) => account(&mut self.0, path).0 += 1,
                Value::String(_) => account(&mut self.0, path).1.push(start),
                _ => {}
            }
            path.truncate(above);
        }
    }

    /// Where each row starts that has text in a field with as many numbers, or more.
    pub(super) fn odd_rows(self) -> BTreeSet<usize> {
        let odd = self.0.into_values().filter(|(numbers, texts)| *numbers >= texts.len());
        odd.flat_map(|(_, texts)| texts).collect()
    }
}
