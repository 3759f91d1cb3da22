//! The space of faults that a search covers.

use std::collections::BTreeSet;

use crewlab_source::{Diagnostic, suggest};
use serde_json::Value;

use crate::duration::show_duration;
use crate::fault::Op;
use crate::scenario::Scenario;

/// The most copies that one explored duplicate makes.
pub(crate) const COPIES_MAX: u32 = 3;

/// Which faults a search covers. The default is every single fault.
///
/// Within a schedule, a delivery is delayed once and duplicated once at most, a field is corrupted
/// once, a source is skewed once and a role is revoked once. A revocation or a skew is not aimed at
/// one event, so it is in the space only if all that it could touch is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// The most faults in one schedule: up to 3.
    pub max_faults: u32,
    /// The operations; all of them if empty.
    pub ops: Vec<Op>,
    /// The kinds of event that faults may touch; all of them if empty.
    pub event_kinds: Vec<String>,
    /// The roles whose deliveries faults may touch; all of them if empty.
    pub roles: Vec<String>,
    /// The longest delay, reordering or skew; any length if `None`.
    pub max_delay_ns: Option<i64>,
}

impl Default for Bounds {
    fn default() -> Self {
        let (ops, event_kinds, roles) = Default::default();
        Self { max_faults: 1, ops, event_kinds, roles, max_delay_ns: None }
    }
}

impl Bounds {
    /// Beyond this many faults, the cuts are not known to reach every distinct schedule.
    const FAULTS_MAX: u32 = 3;

    pub(crate) fn allows(&self, op: Op) -> bool {
        self.ops.is_empty() || self.ops.contains(&op)
    }

    pub(crate) fn reaches(&self, role: &String, kind: &String) -> bool {
        (self.roles.is_empty() || self.roles.contains(role))
            && (self.event_kinds.is_empty() || self.event_kinds.contains(kind))
    }

    /// A misspelt name would shrink the space to nothing, and so prove anything.
    pub(crate) fn check(&self, scenario: &Scenario) -> Result<(), Diagnostic> {
        let refuse = |message: String| Diagnostic::error("invalid_bounds", message);
        if self.max_faults > Self::FAULTS_MAX {
            let most = Self::FAULTS_MAX;
            return Err(refuse(format!(
                "a scenario is explored with at most {most} faults at once"
            ))
            .with_hint("ask for 1, 2 or 3"));
        }
        if self.max_delay_ns.is_some_and(|most| most < 0) {
            return Err(refuse("the longest delay is negative".into()).with_hint("use 0 or more"));
        }
        let roles: BTreeSet<&str> = scenario.roles.iter().map(|role| &*role.id).collect();
        let kinds: BTreeSet<&str> = scenario.truth.iter().map(|event| &*event.kind).collect();
        for (noun, asked, known) in
            [("role", &self.roles, roles), ("event kind", &self.event_kinds, kinds)]
        {
            if let Some(name) = asked.iter().find(|name| !known.contains(name.as_str())) {
                return Err(
                    refuse(format!("there is no {noun} `{name}`")).with_hint(suggest(name, known))
                );
            }
        }
        Ok(())
    }

    /// Each bound by name, for a result to state.
    pub(crate) fn stated(&self) -> Vec<(&'static str, String)> {
        let ops = Op::ALL.iter().filter(|op| self.allows(**op)).map(|op| op.name());
        let or_all =
            |names: &[String]| if names.is_empty() { "all".into() } else { names.join(", ") };
        let mut stated = vec![
            ("kinds", ops.collect::<Vec<_>>().join(", ")),
            ("events", or_all(&self.event_kinds)),
            ("roles", or_all(&self.roles)),
            ("max_delay", self.max_delay_ns.map_or("any".into(), show_duration)),
        ];
        // A schedule file can ask for more of these two than a search covers.
        if self.allows(Op::Duplicate) {
            stated.push(("copies", format!("1 to {COPIES_MAX}, arriving with the original")));
        }
        if self.allows(Op::Corrupt) {
            stated.push(("corruptions", "of payloads, to up to 4 standard values a field".into()));
        }
        stated
    }
}

/// What an explored corruption can turn `value` into. The list and its order are WORLDLINE's.
pub(crate) fn corruptions(value: &Value) -> Vec<Value> {
    let integers = |n: i128| [0, -n, 10 * n, n + 1].map(serde_json::Number::from_i128);
    match value {
        Value::Bool(flag) => vec![(!flag).into()],
        Value::String(text) => {
            vec!["".into(), "CORRUPT".into(), text.chars().rev().collect::<String>().into()]
        }
        Value::Number(number) => match (number.as_i128(), number.as_f64()) {
            (Some(n), _) => integers(n).into_iter().flatten().map(Value::Number).collect(),
            (_, Some(x @ 0.0..=1.0)) => {
                [0.0, -x, (2.0 * x).min(1.0), 1.0 - x].map(Value::from).into()
            }
            (_, Some(x)) => [0.0, -x, 10.0 * x, x / 2.0].map(Value::from).into(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}
