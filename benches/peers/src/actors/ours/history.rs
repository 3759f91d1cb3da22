//! A monitor that judges nothing, and remembers what Stateright's `LinearizabilityTester` does.
//!
//! Our `Linearizable` keeps only what the past still has to say, and so merges states that Stateright
//! tells apart. With this beside it, the two must count the same.

use std::collections::BTreeMap;

use crewlab_protocol::monitors::{CALL, RETURN};
use crewlab_protocol::{Fact, Json, Monitor, Watch};
use serde::{Deserialize, Serialize};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Past {
    /// Each operation, and how many each client had finished when it began.
    calls: Vec<(Json, BTreeMap<String, usize>)>,
    results: Vec<Json>,
}

pub struct WholeHistory;

impl Monitor for WholeHistory {
    type State = BTreeMap<String, Past>;

    fn on_fact(&self, me: &mut Watch<Self>, fact: &Fact<'_>) {
        let finished = me.state.iter().map(|(client, past)| (client.clone(), past.results.len()));
        let finished = finished.filter(|(_, count)| *count > 0).collect();
        if let Some(operation) = fact.get(CALL) {
            me.state.entry(fact.from.to_owned()).or_default().calls.push((operation, finished));
        } else if let Some(result) = fact.get(RETURN) {
            me.state.entry(fact.from.to_owned()).or_default().results.push(result);
        }
    }
}
