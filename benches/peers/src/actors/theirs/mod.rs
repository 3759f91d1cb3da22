//! The same protocols, in Stateright's actor interface.

pub mod commit;
pub mod paxos;
pub mod register;
mod service;

use std::fmt::Debug;
use std::hash::Hash;

use stateright::{Checker, Model};

use super::Found;

/// How Stateright searches.
#[derive(Clone, Copy, PartialEq)]
pub struct Manner {
    pub is_depth_first: bool,
    /// Stateright leaves a message in the network if its handler touches nothing. With this the
    /// handlers always touch their state, so that each message arrives once, as ours do.
    pub consumes: bool,
}

fn check<M>(model: M, manner: Manner, threads: usize) -> Found
where
    M: Model + Send + Sync + 'static,
    M::State: Clone + Debug + Hash + PartialEq + Send + Sync,
    M::Action: Clone + PartialEq,
{
    fn found<M: Model<State: Clone + PartialEq, Action: Clone + PartialEq>>(
        checker: impl Checker<M>,
    ) -> Found {
        let is_proved = checker.discovery("safe").is_none() && checker.discovery("done").is_some();
        Found { is_proved, states: checker.unique_state_count() as u64 }
    }
    let checker = model.checker().threads(threads);
    match manner.is_depth_first {
        true => found(checker.spawn_dfs().join()),
        false => found(checker.spawn_bfs().join()),
    }
}
