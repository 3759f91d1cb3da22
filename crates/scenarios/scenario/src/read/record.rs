//! Takes typed values out of a document, noting every problem on the way.

use std::cell::RefCell;

use crewlab_source::{Diagnostic, suggest};
use serde_json::{Map, Value};

use crate::duration::{self, FORMS};

/// A file with more problems of one weight than this has one cause behind most of them.
const PROBLEMS_MAX: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weight {
    /// The scenario cannot be run.
    Fatal,
    /// It runs, as it does in WORLDLINE, but fails a check.
    Wrong,
    /// It is probably not what was meant.
    Odd,
}

#[derive(Default)]
pub(crate) struct Problems([RefCell<Vec<Diagnostic>>; 3]);

impl Problems {
    /// `make` runs only while there is room, because a hint can cost a pass over every event.
    pub(crate) fn note(&self, weight: Weight, make: impl FnOnce() -> Diagnostic) {
        let mut noted = self.0[weight as usize].borrow_mut();
        if noted.len() < PROBLEMS_MAX {
            noted.push(make());
        }
    }

    pub(crate) fn take(&self, weight: Weight) -> Vec<Diagnostic> {
        self.0[weight as usize].take()
    }
}

/// One mapping of a document. A value that is missing or wrong is noted and read as a default.
pub(crate) struct Record<'a> {
    map: Option<&'a Map<String, Value>>,
    pub(crate) path: String,
    pub(crate) problems: &'a Problems,
}

impl<'a> Record<'a> {
    pub(crate) fn new(value: Option<&'a Value>, path: String, problems: &'a Problems) -> Self {
        let record = Self { map: value.and_then(Value::as_object), path, problems };
        if let (Some(value), None) = (value, record.map) {
            record.mistyped("", "keys and values", value);
        }
        record
    }

    /// Its place alone, to note problems at once its values are gone.
    pub(crate) fn place<'b>(self, problems: &'b Problems) -> Record<'b> {
        Record { map: None, path: self.path, problems }
    }

    pub(crate) fn note(
        &self,
        weight: Weight,
        key: &str,
        code: &'static str,
        message: impl Into<String>,
        hint: impl FnOnce() -> String,
    ) {
        self.problems.note(weight, || {
            let problem = Diagnostic::error(code, message).with_hint(hint());
            match self.path_to(key) {
                path if path.is_empty() => problem,
                path => problem.at_path(path),
            }
        });
    }

    pub(crate) fn path_to(&self, key: &str) -> String {
        let dot = if self.path.is_empty() || key.is_empty() { "" } else { "." };
        format!("{}{dot}{key}", self.path)
    }

    /// Notes each `required` key that is missing, and each key that is in neither list.
    pub(crate) fn expect(&self, required: &[&str], optional: &[&str], unknown: Weight) {
        let Some(map) = self.map else { return };
        for key in required.iter().filter(|key| self.get(key).is_none()) {
            let message = format!("the key `{key}` is missing");
            self.note(Weight::Fatal, "", "missing_key", message, || "add it".into());
        }
        let known = || required.iter().chain(optional).copied();
        let is_free = |key: &str| self.path.is_empty() && key.starts_with("x-");
        for key in map.keys().filter(|key| !is_free(key) && !known().any(|known| known == *key)) {
            let message = format!("unknown key `{key}`");
            self.note(unknown, key, "unknown_key", message, || suggest(key, known()));
        }
    }

    /// A key that is null counts as absent.
    pub(crate) fn get(&self, key: &str) -> Option<&'a Value> {
        self.map?.get(key).filter(|value| !value.is_null())
    }

    pub(crate) fn read<T>(
        &self,
        key: &str,
        wanted: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Option<T> {
        let value = self.get(key)?;
        let converted = convert(value);
        if converted.is_none() {
            self.mistyped(key, wanted, value);
        }
        converted
    }

    fn mistyped(&self, key: &str, wanted: &str, value: &Value) {
        let found = match value {
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "keys and values".to_owned(),
            scalar => scalar.to_string(),
        };
        let message = format!("expected {wanted}, found {found}");
        self.note(Weight::Fatal, key, "invalid_value", message, || match (wanted, value) {
            ("a duration", _) => FORMS.into(),
            ("text", Value::Bool(_)) => {
                "quote it: YAML reads yes, no, on and off as booleans".into()
            }
            _ => format!("write {wanted} here"),
        });
    }

    pub(crate) fn text(&self, key: &str) -> Option<String> {
        if let Some(Value::Number(number)) = self.get(key) {
            let message = format!("expected text, found the number {number}");
            self.note(Weight::Wrong, key, "invalid_value", message, || "quote it".into());
            return Some(number.to_string());
        }
        let text = self.read(key, "text", Value::as_str)?;
        if text.trim().is_empty() {
            self.note(Weight::Wrong, key, "empty_name", "this is empty", || "name it".into());
        }
        Some(text.to_owned())
    }

    pub(crate) fn name(&self, key: &str) -> String {
        self.text(key).unwrap_or_default()
    }

    pub(crate) fn names(&self, key: &str) -> Vec<String> {
        let names = |list: &Value| {
            list.as_array()?.iter().map(|name| name.as_str().map(str::to_owned)).collect()
        };
        self.read(key, "a list of names", names).unwrap_or_default()
    }

    pub(crate) fn duration(&self, key: &str) -> Option<i64> {
        self.read(key, "a duration", duration::from_value)
    }

    /// A duration that should not be negative; 0 if it is absent.
    pub(crate) fn time(&self, key: &str, if_negative: Weight) -> i64 {
        let time = self.duration(key).unwrap_or(0);
        if time < 0 {
            let message = format!("`{key}` is negative");
            self.note(if_negative, key, "negative_time", message, || "use 0 or more".into());
        }
        time
    }

    pub(crate) fn table(&self, key: &str) -> Option<&'a Map<String, Value>> {
        self.read(key, "keys and values", Value::as_object)
    }

    pub(crate) fn list(&self, key: &str) -> &'a [Value] {
        self.read(key, "a list", Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn record(&self, key: &str) -> Self {
        Self::new(self.get(key), self.path_to(key), self.problems)
    }

    pub(crate) fn records(&self, key: &str) -> Vec<Self> {
        let path = self.path_to(key);
        let record = |(at, item)| Self::new(Some(item), format!("{path}[{at}]"), self.problems);
        self.list(key).iter().enumerate().map(record).collect()
    }
}
