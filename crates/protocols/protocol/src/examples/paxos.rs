//! Single-decree Paxos: two proposers want different meals, and three acceptors settle on one.
//!
//! Each proposer has one ballot, and repeats it until it wins. The higher ballot always can, so a
//! choice is always within reach.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::monitors::Agreement;
use crate::{Context, Fact, Monitor, Node, System, Watch};

const ACCEPTORS: [&str; 3] = ["a1", "a2", "a3"];

/// Where an acceptor keeps its promise. What it has accepted is always on its disk.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Promise {
    OnDisk,
    InMemory,
}

pub(super) fn system(promise: Promise) -> System {
    let system = System::new("paxos")
        .node("p1", Proposer { ballot: 1, wish: Meal::Soup })
        .node("p2", Proposer { ballot: 2, wish: Meal::Fish });
    (ACCEPTORS.iter().fold(system, |system, name| system.node(name, Acceptor(promise))))
        .interchangeable(ACCEPTORS)
        .monitor("agreement", Agreement::new("chosen"))
        .monitor("progress", Progress)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Meal {
    Soup,
    Fish,
}

/// A ballot, and what was accepted in it.
type Vote = (u8, Meal);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Prepare(u8),
    Promised { accepted: Option<Vote> },
    Accept(Vote),
    Accepted,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    #[default]
    Preparing,
    Proposing(Meal),
    Won,
}

struct Proposer {
    ballot: u8,
    wish: Meal,
}

impl Node for Proposer {
    type State = BTreeMap<String, Option<Vote>>; // The answers in this phase.
    type Disk = Phase; // So that not even a crash puts two meals in one ballot.
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        let message = match *me.disk() {
            Phase::Preparing => Message::Prepare(self.ballot),
            Phase::Proposing(meal) => Message::Accept((self.ballot, meal)),
            Phase::Won => return me.cancel_timer("retry"),
        };
        super::broadcast(me, ACCEPTORS, message);
        me.set_timer("retry");
    }

    fn on_timer(&self, me: &mut Context<Self>, _retry: &str) {
        self.on_start(me);
    }

    fn on_message(&self, me: &mut Context<Self>, acceptor: &str, message: Message) {
        let phase = *me.disk();
        match (phase, message) {
            (Phase::Preparing, Message::Promised { accepted }) => {
                me.state.insert(acceptor.to_owned(), accepted)
            }
            (Phase::Proposing(_), Message::Accepted) => me.state.insert(acceptor.to_owned(), None),
            _ => return,
        };
        if 2 * me.state.len() > ACCEPTORS.len() {
            let latest = std::mem::take(&mut me.state).into_values().max().flatten();
            if let Phase::Proposing(meal) = phase {
                me.announce("chosen", meal);
                me.store(Phase::Won);
            } else {
                me.store(Phase::Proposing(latest.map_or(self.wish, |(_, meal)| meal)));
            }
            self.on_start(me);
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Ledger {
    promised: u8,
    accepted: Option<Vote>,
}

struct Acceptor(Promise);

impl Node for Acceptor {
    type State = Ledger;
    type Disk = Ledger;
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        me.state = *me.disk();
    }

    fn on_message(&self, me: &mut Context<Self>, proposer: &str, message: Message) {
        match message {
            Message::Prepare(ballot) if ballot >= me.state.promised => {
                me.state.promised = ballot;
                if self.0 == Promise::OnDisk {
                    me.store(me.state);
                }
                me.send(proposer, Message::Promised { accepted: me.state.accepted });
            }
            Message::Accept(vote @ (ballot, _)) if ballot >= me.state.promised => {
                me.state = Ledger { promised: ballot, accepted: Some(vote) };
                me.store(me.state);
                me.send(proposer, Message::Accepted);
            }
            _ => {}
        }
    }
}

/// Some meal must be chosen.
struct Progress;

impl Monitor for Progress {
    type State = ();

    fn on_start(&self, me: &mut Watch<Self>) {
        me.owe("a choice");
    }

    fn on_fact(&self, me: &mut Watch<Self>, _chosen: &Fact<'_>) {
        me.settle();
    }
}
