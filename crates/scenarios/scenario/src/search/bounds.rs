//! The space of faults that a search covers.

use std::collections::BTreeSet;

use crewlab_source::{Diagnostic, suggest};

use crate::duration::show_duration;
use crate::fault::Op;
use crate::field::Field;
use crate::scenario::Scenario;

/// Which faults a search covers. The default is every single fault.
///
/// A fault may have any parameters that a run accepts of it alone. It is aimed at one event and its
/// copies, unless it is a revocation or a skew. Those are in the space only if all that they could
/// touch is.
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
    /// The fields that may be corrupted, each with all that is inside it, such as `payload` or
    /// `kind`; all of them if empty.
    pub fields: Vec<String>,
    /// The furthest that one fault moves an arrival or sends a copy, either way; any if `None`.
    pub max_delay_ns: Option<i64>,
}

impl Default for Bounds {
    fn default() -> Self {
        let (ops, event_kinds, roles, fields) = Default::default();
        Self { max_faults: 1, ops, event_kinds, roles, fields, max_delay_ns: None }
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

    pub(crate) fn may_corrupt(&self, field: &str) -> bool {
        let holds = |outer: &String| {
            field.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.fields.is_empty() || self.fields.iter().any(holds)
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
        let mut paths = BTreeSet::new();
        for event in scenario.truth.iter().take_while(|_| !self.fields.is_empty()) {
            for path in event.leaves().into_iter().map(|(path, _)| format!("payload.{path}")) {
                paths.extend(path.match_indices('.').map(|(dot, _)| path[..dot].to_owned()));
                paths.insert(path);
            }
        }
        let named = Field::NAMED.iter().map(|(name, _)| *name).chain(["payload", "policy_labels"]);
        let fields = named.chain(paths.iter().map(String::as_str)).collect();
        for (noun, asked, known) in [
            ("role", &self.roles, roles),
            ("event kind", &self.event_kinds, kinds),
            ("field", &self.fields, fields),
        ] {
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
        if self.allows(Op::Duplicate) {
            let last =
                self.max_delay_ns.map(|most| format!(", the last within {}", show_duration(most)));
            stated
                .push(("copies", format!("any number at any spacing{}", last.unwrap_or_default())));
        }
        if self.allows(Op::Corrupt) {
            let fields =
                if self.fields.is_empty() { "any field".into() } else { self.fields.join(", ") };
            stated.push(("corruptions", format!("of {fields} to any value")));
        }
        if Op::ALL.iter().any(|&op| self.allows(op) && !matches!(op, Op::Revoke | Op::ClockSkew)) {
            stated.push(("targets", "one event a fault".into()));
        }
        if self.max_faults > 1 {
            stated.push(("combinations", "of faults that `run` accepts one by one".into()));
        }
        stated
    }
}
