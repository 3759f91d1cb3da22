//! Monitors of how often things happen, and whether they agree.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::{CALL, RETURN};
use crate::{Fact, Json, Monitor, Watch};

/// What must be seen sometimes, for a monitor of the fact `name`.
fn announced(name: &str) -> String {
    format!("the fact `{name}`")
}

/// The value of `fact` if it is called `name`, which then counts as seen.
fn hear<M: Monitor>(me: &mut Watch<M>, fact: &Fact<'_>, name: &str) -> Option<Json> {
    fact.get(name).inspect(|_| me.saw(announced(name)))
}

/// Owes `fact` for each of `keys`, or nothing if there are none.
fn owe<'a, M: Monitor>(me: &mut Watch<M>, fact: &str, keys: impl Iterator<Item = &'a Json>) {
    match keys.unique().join(", ") {
        keys if keys.is_empty() => me.settle(),
        keys => me.owe(format!("`{fact}` for {keys}")),
    }
}

/// Fails when one fact is announced twice with the same value.
pub struct AtMostOnce {
    done: String,
}

impl AtMostOnce {
    /// Watches the facts called `done`.
    pub fn new(done: &str) -> Self {
        Self { done: done.to_owned() }
    }
}

impl Monitor for AtMostOnce {
    type State = BTreeSet<Json>;

    fn sometimes(&self) -> Vec<String> {
        vec![announced(&self.done)]
    }

    fn on_fact(&self, me: &mut Watch<Self>, fact: &Fact<'_>) {
        if let Some(key) = hear(me, fact, &self.done)
            && !me.state.insert(key.clone())
        {
            me.fail(format!("`{}` happened twice for {key}", self.done));
        }
    }
}

/// Each thing that is asked for is done, and done once. Asking again changes nothing.
pub struct ExactlyOnce {
    asked: String,
    done: String,
}

impl ExactlyOnce {
    /// Pairs the facts called `asked` and `done` by their values.
    pub fn new(asked: &str, done: &str) -> Self {
        Self { asked: asked.to_owned(), done: done.to_owned() }
    }
}

impl Monitor for ExactlyOnce {
    /// What is waiting, and what is done.
    type State = (BTreeSet<Json>, BTreeSet<Json>);

    fn sometimes(&self) -> Vec<String> {
        vec![announced(&self.done)]
    }

    fn on_fact(&self, me: &mut Watch<Self>, fact: &Fact<'_>) {
        let (mut waiting, mut done) = me.state.clone();
        if let Some(key) = fact.get::<Json>(&self.asked) {
            waiting.extend((!done.contains(&key)).then_some(key));
        } else if let Some(key) = hear(me, fact, &self.done) {
            if !done.insert(key.clone()) {
                me.fail(format!("`{}` happened twice for {key}", self.done));
            } else if !waiting.remove(&key) {
                me.fail(format!(
                    "`{}` happened for {key} with no `{}` before it",
                    self.done, self.asked
                ));
            }
        } else {
            return;
        }
        owe(me, &self.done, waiting.iter());
        me.state = (waiting, done);
    }
}

/// Every request can still be answered. One from a node that is killed is owed nothing.
pub struct Answered {
    asked: String,
    answered: String,
    is_by_node: bool,
}

impl Answered {
    /// Pairs the facts called `asked` and `answered` by their values.
    pub fn new(asked: &str, answered: &str) -> Self {
        Self { asked: asked.to_owned(), answered: answered.to_owned(), is_by_node: false }
    }

    /// Pairs each call of a [`Client`](super::Client) with its return.
    pub fn calls() -> Self {
        Self { is_by_node: true, ..Self::new(CALL, RETURN) }
    }

    fn keep(&self, me: &mut Watch<Self>, is_waiting: impl Fn(&(Json, String)) -> bool) {
        let waiting: BTreeSet<_> =
            std::mem::take(&mut me.state).into_iter().filter(is_waiting).collect();
        owe(me, &self.answered, waiting.iter().map(|(key, _)| key));
        me.state = waiting;
    }
}

impl Monitor for Answered {
    /// Each request that is waiting, and who made it.
    type State = BTreeSet<(Json, String)>;

    fn sometimes(&self) -> Vec<String> {
        vec![announced(&self.asked)]
    }

    fn on_fact(&self, me: &mut Watch<Self>, fact: &Fact<'_>) {
        let key =
            |value| if self.is_by_node { Json::of(fact.from).unwrap_or_default() } else { value };
        if let Some(asked) = hear(me, fact, &self.asked).map(key) {
            me.state.insert((asked, fact.from.to_owned()));
            self.keep(me, |_| true);
        } else if let Some(answered) = fact.get(&self.answered).map(key) {
            self.keep(me, |(asked, _)| *asked != answered);
        }
    }

    fn on_kill(&self, me: &mut Watch<Self>, node: &str) {
        self.keep(me, |(_, asker)| asker != node);
    }
}

/// Fails when one fact is announced with two different values.
pub struct Agreement {
    decided: String,
    is_keyed: bool,
}

impl Agreement {
    /// Watches the facts called `decided`.
    pub fn new(decided: &str) -> Self {
        Self { decided: decided.to_owned(), is_keyed: false }
    }

    /// Watches facts whose values are pairs, such as a term and its leader. Those with the same first
    /// part must have the same second.
    pub fn per_key(decided: &str) -> Self {
        Self { is_keyed: true, ..Self::new(decided) }
    }
}

impl Monitor for Agreement {
    /// Each key and its value.
    type State = BTreeSet<(Json, Json)>;

    fn sometimes(&self) -> Vec<String> {
        vec![announced(&self.decided)]
    }

    fn on_fact(&self, me: &mut Watch<Self>, fact: &Fact<'_>) {
        let Some(whole) = hear(me, fact, &self.decided) else { return };
        let (key, value) = if self.is_keyed {
            fact.get(&self.decided).unwrap_or_default()
        } else {
            (Json::default(), whole)
        };
        let decisions: BTreeMap<_, _> = me.state.iter().cloned().collect();
        if let Some(earlier) = decisions.get(&key).filter(|earlier| **earlier != value) {
            let about = if self.is_keyed { format!(" for {key}") } else { String::new() };
            me.fail(format!(
                "`{}`{about} was {earlier}, and {} now says {value}",
                self.decided, fact.from
            ));
        }
        me.state.insert((key, value));
    }
}
