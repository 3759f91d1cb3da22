//! Deciders outside the scenario, and the record of what they replied.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crewlab_source::canonical;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::event::{Event, Received};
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
    pub(crate) rules: BTreeSet<String>,
    pub(crate) kinds: BTreeSet<String>,
    /// By the hash of the question.
    replies: BTreeMap<String, Result<bool, String>>,
}

/// Puts each question to a decider once, and keeps the replies.
#[derive(Debug)]
pub(crate) struct Recorder {
    decider: Arc<dyn Decider>,
    transcript: Mutex<Transcript>,
    /// The questions that were answered, while there is room, and how many events they hold.
    answered: Mutex<(Vec<Answered>, usize)>,
}

#[derive(Debug)]
struct Answered {
    rule: Rule,
    /// Each event, when it came, and its origin.
    known: Vec<(Event, i64, usize)>,
    holds: bool,
}

/// Questions are kept to be put again until they hold this many events.
const KEPT_EVENTS_MAX: usize = 100_000;

impl Recorder {
    pub(crate) fn new(decider: Arc<dyn Decider>) -> Self {
        Self { decider, transcript: Mutex::default(), answered: Mutex::default() }
    }

    /// Holding this while asking also keeps two threads from talking over each other.
    pub(crate) fn transcript(&self) -> MutexGuard<'_, Transcript> {
        self.transcript.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn ask_again(&self, rounds: impl FnOnce(usize) -> usize) -> Result<(), String> {
        let _turn = self.transcript();
        let (answered, _) = &*self.answered.lock().unwrap_or_else(PoisonError::into_inner);
        let again = std::iter::repeat_n(answered, rounds(answered.len().max(1))).flatten();
        for Answered { rule, known, holds } in again {
            let known =
                known.iter().map(|&(ref event, at_ns, origin)| Received { event, at_ns, origin });
            let later = match self.decider.decide(rule, &Vec::from_iter(known)) {
                Ok(again) if again == *holds => continue,
                Ok(again) => rule.option(again).to_owned(),
                Err(why) => format!("nothing: {why}"),
            };
            let first = rule.option(*holds);
            return Err(format!("on the same events, {} chose {first} and later {later}", rule.id));
        }
        Ok(())
    }

    fn ask(&self, rule: &Rule, known: &[Received<'_>]) -> Result<bool, String> {
        let holds = self.decider.decide(rule, known)?;
        let (answered, events) = &mut *self.answered.lock().unwrap_or_else(PoisonError::into_inner);
        if *events < KEPT_EVENTS_MAX {
            *events += known.len();
            let known =
                known.iter().map(|got| (got.event.clone(), got.at_ns, got.origin)).collect();
            answered.push(Answered { rule: rule.clone(), known, holds });
        }
        Ok(holds)
    }
}

impl Decider for Recorder {
    fn decides(&self, rule: &Rule) -> bool {
        self.decider.decides(rule)
    }

    fn reads(&self, kind: &str) -> bool {
        self.decider.reads(kind)
    }

    fn decide(&self, rule: &Rule, known: &[Received<'_>]) -> Result<bool, String> {
        let mut transcript = self.transcript();
        transcript.kinds.extend(known.iter().map(|got| got.event.kind.clone()));
        let reply = transcript.replies.entry(question(rule, known));
        reply.or_insert_with(|| self.ask(rule, known)).clone()
    }
}

impl Decider for Transcript {
    fn decides(&self, rule: &Rule) -> bool {
        self.rules.contains(&rule.id)
    }

    fn reads(&self, kind: &str) -> bool {
        self.kinds.contains(kind)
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
