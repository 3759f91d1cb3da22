//! Whether concurrent operations can be explained by one order.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{CALL, RETURN};
use crate::{Data, Fact, Json, Monitor, Watch};

/// If every operation overlaps every other, any order is allowed, and a stale read passes.
const IN_SEQUENCE: &str = "an operation that begins after another client's has ended";

/// What an object does when its operations come one at a time.
pub trait Sequential: Data + Send + Sync + 'static {
    /// What a client can ask.
    type Operation: DeserializeOwned;
    /// What it is told.
    type Output: Serialize;

    /// Does one operation.
    fn apply(&mut self, operation: Self::Operation) -> Self::Output;
}

/// Holds one value. A read gives it, and a write gives `null`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Register<T>(pub Option<T>);

/// What can be asked of a [`Register`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RegisterOperation<T> {
    /// Gives the value.
    Read,
    /// Replaces it.
    Write(T),
}

impl<T: Data + Clone + Send + Sync + 'static> Sequential for Register<T> {
    type Operation = RegisterOperation<T>;
    type Output = Option<T>;

    fn apply(&mut self, operation: Self::Operation) -> Option<T> {
        match operation {
            RegisterOperation::Read => self.0.clone(),
            RegisterOperation::Write(value) => {
                self.0 = Some(value);
                None
            }
        }
    }
}

/// Fails when no order of the operations, each placed between its call and its return, gives the
/// results that the clients saw. It watches the facts [`CALL`] and [`RETURN`].
///
/// A client that calls again before a return has given up: that operation may still take effect at
/// any later time, or never.
pub struct Linearizable<S> {
    initial: S,
}

impl<S: Sequential> Linearizable<S> {
    /// Compares with `initial`, and what the operations make of it.
    pub fn new(initial: S) -> Self {
        Self { initial }
    }
}

/// All that the past still has to say. It does not grow with the length of a run.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The operation that each client waits for.
    open: BTreeMap<String, Json>,
    explanations: BTreeSet<Explanation>,
    ended: Ended,
}

/// One order of the operations that fits so far.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Explanation {
    object: Json,
    /// The results of the open operations that it has already placed.
    placed: BTreeMap<String, Json>,
    /// The operations that were given up, and that it has not placed.
    abandoned: Vec<Json>,
}

/// Whose operations have ended.
#[derive(Default, PartialEq, Serialize, Deserialize)]
enum Ended {
    #[default]
    Nobody,
    Only(String),
    Several,
}

impl<S: Sequential> Monitor for Linearizable<S> {
    type State = History;

    fn sometimes(&self) -> Vec<String> {
        vec![IN_SEQUENCE.to_owned()]
    }

    fn on_start(&self, me: &mut Watch<Self>) {
        let first = Explanation {
            object: json(&self.initial),
            placed: BTreeMap::new(),
            abandoned: Vec::new(),
        };
        me.state.explanations.insert(first);
    }

    fn on_fact(&self, me: &mut Watch<Self>, fact: &Fact<'_>) {
        let client = fact.from;
        let follows_another = match &me.state.ended {
            Ended::Nobody => false,
            Ended::Only(one) => one != client,
            Ended::Several => true,
        };
        if let Some(operation) = fact.get(CALL) {
            if follows_another {
                me.saw(IN_SEQUENCE);
            }
            me.state.call(client, operation);
        } else if let Some(result) = fact.get(RETURN) {
            me.state.ended =
                if follows_another { Ended::Several } else { Ended::Only(client.to_owned()) };
            if let Err(why) = me.state.finish::<S>(client, &result) {
                me.fail(why);
            }
        }
    }
}

impl History {
    fn call(&mut self, client: &str, operation: Json) {
        let Some(given_up) = self.open.insert(client.to_owned(), operation) else { return };
        let abandon = |mut explanation: Explanation| {
            if explanation.placed.remove(client).is_none() {
                explanation.abandoned.push(given_up.clone());
                explanation.abandoned.sort();
            }
            explanation
        };
        self.explanations =
            std::mem::take(&mut self.explanations).into_iter().map(abandon).collect();
    }

    /// Places open operations, as late as can be: only until the client's own is placed.
    fn finish<S: Sequential>(&mut self, client: &str, result: &Json) -> Result<(), String> {
        let operation = self
            .open
            .get(client)
            .cloned()
            .ok_or_else(|| format!("{client} got {result} with no call open"))?;
        let mut tried = std::mem::take(&mut self.explanations);
        let (mut waiting, mut possible) = (Vec::from_iter(tried.clone()), BTreeSet::new());
        while let Some(mut explanation) = waiting.pop() {
            if let Some(given) = explanation.placed.remove(client) {
                self.explanations.extend((given == *result).then_some(explanation));
                possible.insert(given);
                continue;
            }
            let open =
                self.open.iter().filter(|(other, _)| !explanation.placed.contains_key(*other)).map(
                    |(other, operation)| {
                        let (mut next, given) = explanation.after::<S>(operation);
                        next.placed.insert(other.clone(), given);
                        next
                    },
                );
            let abandoned = explanation.abandoned.iter().enumerate().map(|(place, operation)| {
                let (mut next, _) = explanation.after::<S>(operation);
                next.abandoned.remove(place);
                next
            });
            waiting.extend(open.chain(abandoned).filter(|next| tried.insert(next.clone())));
        }
        self.open.remove(client);
        match self.explanations.is_empty() {
            true => Err(format!(
                "{client}'s {operation} gave {result}, but any one order of the operations gives {}",
                possible.iter().join(" or ")
            )),
            false => Ok(()),
        }
    }
}

impl Explanation {
    fn after<S: Sequential>(&self, operation: &Json) -> (Self, Json) {
        let mut object: S =
            self.object.read().expect("the sequential model reads back as it was written");
        let parsed = operation.read().unwrap_or_else(|error| {
            panic!("{operation} is no operation of the sequential model: {error}")
        });
        let result = json(&object.apply(parsed));
        (Self { object: json(&object), ..self.clone() }, result)
    }
}

fn json(value: &impl Serialize) -> Json {
    Json::of(value)
        .and_then(|json| json.canonical())
        .expect("the sequential model and its results have a JSON form")
}
