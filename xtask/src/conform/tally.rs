//! Counting rows and fields that match.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

#[derive(Debug, Default)]
pub(super) struct Tally {
    /// Whether each row has matched so far.
    rows: BTreeMap<String, bool>,
    fields: usize,
    mismatches: Vec<String>,
}

impl Tally {
    /// Compares one field of one row, as JSON.
    pub(super) fn field(
        &mut self,
        row: &str,
        field: &str,
        recorded: &impl Serialize,
        ours: &impl Serialize,
    ) {
        let (recorded, ours) = (json(recorded), json(ours));
        self.fields += leaves(&recorded);
        *self.rows.entry(row.to_owned()).or_insert(true) &= recorded == ours;
        if recorded != ours {
            self.mismatches.push(format!("{row}: {field}: recorded {recorded}, ours {ours}"));
        }
    }

    /// Whether something was compared and all of it matched.
    pub(super) fn conforms(&self) -> bool {
        !self.rows.is_empty() && self.mismatches.is_empty()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let matched = self.rows.values().filter(|&&matches| matches).count();
        write!(f, "{matched} of {} rows match ({} values)", self.rows.len(), self.fields)?;
        self.mismatches.iter().take(20).try_for_each(|mismatch| write!(f, "\n  {mismatch:.600}"))
    }
}

fn json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("results have a JSON form")
}

fn leaves(value: &Value) -> usize {
    match value {
        Value::Array(items) if !items.is_empty() => items.iter().map(leaves).sum(),
        Value::Object(fields) if !fields.is_empty() => fields.values().map(leaves).sum(),
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    #[test]
    fn one_wrong_field_fails_its_row_and_nothing_compared_fails_too() {
        let mut tally = Tally::default();
        assert!(!tally.conforms());
        tally.field("a", "work", &[1, 2], &[1, 2]);
        assert!(tally.conforms());
        tally.field("b", "work", &1, &2);
        tally.field("b", "tick", &1, &1);
        assert!(!tally.conforms());
        assert_eq!(
            tally.to_string(),
            "1 of 2 rows match (4 values)\n  b: work: recorded 1, ours 2"
        );
    }
}
