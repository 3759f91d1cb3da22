//! Raft's election among three servers, with empty logs.
//!
//! A term has at most one leader because a server has one vote in it, even if it crashes.

use serde::{Deserialize, Serialize};

use crate::monitors::Agreement;
use crate::{Context, Node, System};

const SERVERS: [&str; 3] = ["s1", "s2", "s3"];
const TERMS_MAX: u8 = 2;

/// Where a server keeps its vote. Its term is always on its disk.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Vote {
    OnDisk,
    InMemory,
}

pub(super) fn system(vote: Vote) -> System {
    (SERVERS.iter().fold(System::new("raft"), |system, name| system.node(name, Server(vote))))
        .interchangeable(SERVERS)
        .monitor("one-leader", Agreement::per_key("leader"))
}

/// Each carries its term.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    RequestVote(u8),
    Granted(u8),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Ballot {
    term: u8,
    voted_for: Option<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Memory {
    ballot: Ballot,
    is_candidate: bool,
}

struct Server(Vote);

impl Server {
    fn vote(&self, me: &mut Context<Self>, term: u8, candidate: &str) {
        let ballot = Ballot { term, voted_for: Some(candidate.to_owned()) };
        me.store(match self.0 {
            Vote::OnDisk => ballot.clone(),
            Vote::InMemory => Ballot { term, voted_for: None },
        });
        me.state = Memory { ballot, is_candidate: candidate == &*me.name() };
        me.set_timer("election");
    }
}

impl Node for Server {
    type State = Memory;
    type Disk = Ballot;
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        me.state.ballot = me.disk().clone();
        me.set_timer("election");
    }

    fn on_timer(&self, me: &mut Context<Self>, _election: &str) {
        let (name, term) = (me.name(), me.state.ballot.term + 1);
        if term > TERMS_MAX {
            return me.bound("a third term");
        }
        self.vote(me, term, &name);
        let others = SERVERS.into_iter().filter(|server| **server != *name);
        super::broadcast(me, others, Message::RequestVote(term));
    }

    fn on_message(&self, me: &mut Context<Self>, from: &str, message: Message) {
        let Ballot { term: current, voted_for } = &me.state.ballot;
        let is_free = voted_for.as_ref().is_none_or(|candidate| candidate == from);
        match message {
            Message::RequestVote(term) if term > *current || term == *current && is_free => {
                self.vote(me, term, from);
                me.send(from, Message::Granted(term));
            }
            // With its own, one vote is a majority of three.
            Message::Granted(term) if term == *current && me.state.is_candidate => {
                me.state.is_candidate = false;
                me.announce("leader", (term, me.name()));
                me.cancel_timer("election");
            }
            _ => {}
        }
    }
}
