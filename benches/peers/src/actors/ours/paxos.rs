//! Single-decree Paxos. Each server is an acceptor, and proposes once, in the ballot of its own rank.
//! Each client proposes its own number to its own server, and is told the number that was chosen.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_protocol::monitors::{Client, Linearizable, Sequential};
use crewlab_protocol::{Context, Node, System};
use serde::{Deserialize, Serialize};

use super::{names, tell_others};
use crate::actors::Size;

pub fn system(size: Size) -> System {
    let (servers, mut system) = (names("s", size.servers), System::new("paxos"));
    for (name, ballot) in servers.iter().zip(1..) {
        system =
            system.node(name, Server { ballot, servers: servers.clone(), quorum: size.quorum });
    }
    for (place, name) in names("c", size.clients).iter().enumerate() {
        let proposals = vec![place as u8 + 1; size.operations];
        system = system.node(name, Client::new(&servers[place % size.servers], proposals));
    }
    system.monitor("linearizable", Linearizable::new(Decree(None)))
}

/// Keeps the first value that is proposed, and answers every proposal with it.
#[derive(PartialEq, Serialize, Deserialize)]
struct Decree(Option<u8>);

impl Sequential for Decree {
    type Operation = u8;
    type Output = u8;

    fn apply(&mut self, value: u8) -> u8 {
        *self.0.get_or_insert(value)
    }
}

/// A ballot, and the value that was accepted in it.
type Vote = (u8, u8);

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Request { id: u32, operation: u8 },
    Response { id: u32, result: u8 },
    Prepare(u8),
    Promise(Option<Vote>),
    Accept(Vote),
    Accepted,
    Decided(u8),
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Idle,
    Preparing {
        wish: u8,
        promises: BTreeMap<String, Option<Vote>>,
    },
    Proposing {
        value: u8,
        accepts: BTreeSet<String>,
    },
    Decided(u8),
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct State {
    promised: u8,
    accepted: Option<Vote>,
    phase: Phase,
    /// Each client that waits, and the id of its request.
    waiting: BTreeMap<String, u32>,
}

struct Server {
    ballot: u8,
    servers: Vec<String>,
    quorum: usize,
}

impl Server {
    /// Goes on to the next phase if a quorum has answered in this one.
    fn advance(&self, me: &mut Context<Self>) {
        if let Phase::Preparing { wish, promises } = &me.state.phase
            && promises.len() >= self.quorum
        {
            let value = promises.values().flatten().max().map_or(*wish, |(_, value)| *value);
            me.state.accepted = Some((self.ballot, value));
            me.state.phase = Phase::Proposing { value, accepts: [me.name().to_string()].into() };
            tell_others(me, &self.servers, Message::Accept((self.ballot, value)));
        }
        if let Phase::Proposing { value, ref accepts } = me.state.phase
            && accepts.len() >= self.quorum
        {
            tell_others(me, &self.servers, Message::Decided(value));
            Self::decide(me, value);
        }
    }

    fn decide(me: &mut Context<Self>, result: u8) {
        let decided = State { phase: Phase::Decided(result), ..State::default() };
        for (client, id) in std::mem::replace(&mut me.state, decided).waiting {
            me.send(&client, Message::Response { id, result });
        }
    }
}

impl Node for Server {
    type State = State;
    type Disk = ();
    type Message = Message;

    fn on_message(&self, me: &mut Context<Self>, from: &str, message: Message) {
        let State { promised, accepted, .. } = me.state;
        match (&mut me.state.phase, message) {
            (&mut Phase::Decided(result), Message::Request { id, .. }) => {
                me.send(from, Message::Response { id, result });
            }
            (Phase::Decided(_), _) => {}
            (_, Message::Request { id, operation: wish }) => {
                me.state.waiting.insert(from.to_owned(), id);
                if self.ballot > promised {
                    let promises = [(me.name().to_string(), accepted)].into();
                    me.state.promised = self.ballot;
                    me.state.phase = Phase::Preparing { wish, promises };
                    tell_others(me, &self.servers, Message::Prepare(self.ballot));
                }
            }
            (_, Message::Prepare(ballot)) if ballot > promised => {
                (me.state.promised, me.state.phase) = (ballot, Phase::Idle);
                me.send(from, Message::Promise(accepted));
            }
            (_, Message::Accept(vote @ (ballot, _))) if ballot >= promised => {
                (me.state.promised, me.state.phase) = (ballot, Phase::Idle);
                me.state.accepted = Some(vote);
                me.send(from, Message::Accepted);
            }
            (Phase::Preparing { promises, .. }, Message::Promise(vote)) => {
                promises.insert(from.to_owned(), vote);
            }
            (Phase::Proposing { accepts, .. }, Message::Accepted) => {
                accepts.insert(from.to_owned());
            }
            (_, Message::Decided(value)) => Self::decide(me, value),
            _ => {}
        }
        self.advance(me);
    }
}
