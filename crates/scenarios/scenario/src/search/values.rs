//! The values of each field that a check can tell apart.
//!
//! A check tells values apart only by comparing them with its literals, or by following them to
//! other events. So a value on and beside each literal, and a few ids of each sort, stand for all.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Map, Number, Value, json};

use super::role_check::RoleCheck;
use crate::field::{Field, Scalar};
use crate::rule::Filter;

/// One corruption can replace a whole mapping, and with it every tested field inside.
const MAPPINGS_MAX: usize = 4096;

/// What one check's tests can tell apart.
#[derive(Default)]
pub(super) struct TestedValues {
    /// For each field, as a schedule names it, a value for each way in which its tests can go.
    pub(super) fields: Vec<(String, Vec<Value>)>,
    /// `None` is the default quality, 0.
    pub(super) qualities: Vec<Option<Value>>,
    /// Whether some were left out for their number.
    pub(super) is_cut: bool,
}

impl TestedValues {
    pub(super) fn of(check: &RoleCheck<'_>) -> Self {
        let mut tested = Self::default();
        let mut paths: BTreeSet<&str> = check.links.iter().copied().collect();
        for test in &check.tests {
            if let Field::Payload(path) = &test.field {
                paths.extend(path.match_indices('.').map(|(dot, _)| &path[..dot]).chain([&**path]));
            }
        }
        for path in &paths {
            let values = tested.values_at(path, &paths, &check.tests);
            tested.fields.push((format!("payload.{path}"), values));
        }
        for (name, field) in &Field::NAMED {
            let tests: Vec<_> = check.tests.iter().filter(|test| test.field == *field).collect();
            let mut values = around(tests.iter().map(|test| &test.literal));
            match field {
                Field::Kind | Field::Source | Field::Id => values.retain(Value::is_string),
                Field::EventTime | Field::Priority => values.retain(Value::is_i64),
                Field::Quality => values.insert(0, 0.0.into()),
                _ => {}
            }
            if *field != Field::EventTime {
                values = values.into_iter().unique_by(|value| results(&tests, value)).collect();
            }
            match field {
                Field::Quality => {
                    tested.qualities =
                        [None].into_iter().chain(values.drain(1..).map(Some)).collect();
                }
                Field::ReceivedTime => {}
                _ => tested.fields.push(((*name).to_owned(), values)),
            }
        }
        tested
            .fields
            .push(("policy_labels".into(), check.labels.iter().map(|set| json!(set)).collect()));
        tested
    }

    /// Plain values for `path`, and then a mapping for each choice of values for the paths inside.
    fn values_at(&mut self, path: &str, paths: &BTreeSet<&str>, tests: &[Filter]) -> Vec<Value> {
        let is_here = |test: &&Filter| matches!(&test.field, Field::Payload(at) if at == path);
        let own: Vec<_> = tests.iter().filter(is_here).collect();
        let plain = around(own.iter().map(|test| &test.literal)).into_iter();
        let mut values: Vec<_> = plain.unique_by(|value| results(&own, value)).collect();
        let mut mappings = vec![Map::new()];
        for inner in paths {
            let Some((_, key)) = inner.rsplit_once('.').filter(|(outer, _)| *outer == path) else {
                continue;
            };
            let pairs = mappings.into_iter().cartesian_product(self.values_at(inner, paths, tests));
            let with = |(mut mapping, value): (Map<_, _>, _)| {
                mapping.insert(key.to_owned(), value);
                mapping
            };
            mappings = pairs.take(MAPPINGS_MAX + 1).map(with).collect();
            self.is_cut |= mappings.len() > MAPPINGS_MAX;
        }
        values
            .extend(mappings.into_iter().filter(|mapping| !mapping.is_empty()).map(Value::Object));
        values
    }
}

pub(super) fn results(tests: &[&Filter], value: &Value) -> Vec<bool> {
    tests.iter().map(|test| test.comparator.holds(value.into(), (&test.literal).into())).collect()
}

/// Each literal, a value in each gap between them, and one of each type. Plain ones come first.
pub(super) fn around<'v>(literals: impl Iterator<Item = &'v Value> + Clone) -> Vec<Value> {
    let mut values = vec![json!("CORRUPT"), json!(0)];
    values.extend(literals.clone().cloned());
    let mut close = Vec::new();
    for literal in literals {
        match Scalar::from(literal) {
            Scalar::Text(text) => {
                values.push(format!("{text}!").into());
                close.push(format!("{text}\0").into());
            }
            Scalar::Integer(_) | Scalar::Float(_) => {
                let x = literal.as_f64().unwrap_or(0.0);
                let n = literal.as_number().and_then(Number::as_i128).unwrap_or(x.floor() as i128);
                let whole = [n.saturating_sub(1), n, n.saturating_add(1)].map(Number::from_i128);
                values.extend(whole.into_iter().flatten().map(Value::Number));
                close.extend([x + 0.5, x, x.next_up(), x.next_down()].map(Value::from));
            }
            _ => {}
        }
    }
    [values, vec![json!(""), Value::Null, json!(true), json!(false), json!([])], close].concat()
}
