//! Deciders outside the scenario, and the record of what they replied.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::canonical;
use crate::event::Received;
use crate::rule::Rule;

/// Something that makes a rule's decision in place of its condition, such as a real service.
pub trait Decider: Debug + Send + Sync {
    /// Whether it stands in for `rule`.
    fn decides(&self, rule: &Rule) -> bool;

    /// Whether it is told of events of this kind.
    fn reads(&self, kind: &str) -> bool;

    /// Starts afresh, takes in `known` in order, and says whether it chooses the rule's `then`.
    ///
    /// # Errors
    /// Why there is no answer. Every verdict that needs one is then `unknown`.
    fn decide(&self, rule: &Rule, known: &[Received<'_>]) -> Result<bool, String>;
}

/// What a [`Decider`] replied. As a decider itself it gives the same replies, and has none for a
/// question that was never put, so a receipt can be replayed without the service.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transcript {
    rules: BTreeSet<String>,
    kinds: BTreeSet<String>,
    /// By the hash of the question.
    replies: BTreeMap<String, Result<bool, String>>,
}

impl Transcript {
    /// An empty record of a decider for these rule ids that reads these kinds; `*` is every kind.
    pub fn new(
        rules: impl IntoIterator<Item = String>,
        kinds: impl IntoIterator<Item = String>,
    ) -> Self {
        let (rules, kinds) = (rules.into_iter().collect(), kinds.into_iter().collect());
        Self { rules, kinds, replies: BTreeMap::new() }
    }

    /// The recorded reply to this question; if there is none, records what `ask` gives.
    pub fn reply_or(
        &mut self,
        rule: &Rule,
        known: &[Received<'_>],
        ask: impl FnOnce() -> Result<bool, String>,
    ) -> &Result<bool, String> {
        self.replies.entry(question(rule, known)).or_insert_with(ask)
    }

    /// Why each question that got no answer got none.
    pub fn silences(&self) -> impl Iterator<Item = &str> {
        self.replies.values().filter_map(|reply| reply.as_ref().err()).map(String::as_str)
    }
}

impl Decider for Transcript {
    fn decides(&self, rule: &Rule) -> bool {
        self.rules.contains(&rule.id)
    }

    fn reads(&self, kind: &str) -> bool {
        self.kinds.contains(kind) || self.kinds.contains("*")
    }

    fn decide(&self, rule: &Rule, known: &[Received<'_>]) -> Result<bool, String> {
        let recorded = self.replies.get(&question(rule, known)).cloned();
        recorded.unwrap_or_else(|| Err("no reply to this was recorded".into()))
    }
}

/// Receipts are keyed by this, so it must never change.
fn question(rule: &Rule, known: &[Received<'_>]) -> String {
    let events: Value = known.iter().map(|got| got.event.to_json("", Some(got.at_ns))).collect();
    canonical::hash(&json!([rule.decision_id(), events]))
}
