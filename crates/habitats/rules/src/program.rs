//! A list of rules that many cells can share.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::{Action, Condition, Rule, Slot, canonical_len};

/// What a cell runs. Clones share their rules.
///
/// Limits on size, and the ids that rules name, are checked with the experiment that holds it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Program(Arc<Shared>);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Program", deny_unknown_fields)]
struct Shared {
    rules: Vec<Rule>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    durable: Vec<Slot>,
    #[serde(skip)]
    canonical_len: OnceLock<u64>,
}

impl Program {
    /// A program of these rules, tried in this order.
    pub fn new(rules: impl Into<Vec<Rule>>) -> Self {
        Self::with_durable(rules, [])
    }

    /// As [`new`](Self::new), with slots that a crash leaves alone.
    pub fn with_durable(rules: impl Into<Vec<Rule>>, durable: impl Into<Vec<Slot>>) -> Self {
        let (rules, durable) = (rules.into(), durable.into());
        Self(Arc::new(Shared { rules, durable, canonical_len: OnceLock::new() }))
    }

    /// Other rules, with the same durable slots.
    #[must_use]
    pub fn with_rules(&self, rules: impl Into<Vec<Rule>>) -> Self {
        Self::with_durable(rules, self.durable())
    }

    /// The slots that a crash leaves alone.
    pub fn durable(&self) -> &[Slot] {
        &self.0.durable
    }

    /// The slots that a crash clears.
    pub fn volatile(&self) -> impl Iterator<Item = Slot> {
        Slot::ALL.into_iter().filter(|slot| !self.durable().contains(slot))
    }

    /// The program that only waits.
    pub fn idle() -> Self {
        Self::new([Rule::new([], Action::Wait)])
    }

    /// The rules, in the order they are tried.
    #[inline]
    pub fn rules(&self) -> &[Rule] {
        &self.0.rules
    }

    /// Whether it edits a child or counts edits, which needs version 4.
    pub fn edits(&self) -> bool {
        self.rules().iter().any(|rule| {
            matches!(rule.action, Action::EditDirection { .. })
                || rule.when.iter().any(|test| matches!(test, Condition::AssemblyEdits { .. }))
        })
    }

    /// The length of its canonical JSON, which a run pays for when it loads.
    pub fn canonical_len(&self) -> u64 {
        *self.0.canonical_len.get_or_init(|| canonical_len(self))
    }

    /// Whether both are the same stored rules, and not merely equal ones.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.is_shared_with(other)
            || (self.rules(), self.durable()) == (other.rules(), other.durable())
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.rules().hash(hasher);
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.rules()).finish()
    }
}
