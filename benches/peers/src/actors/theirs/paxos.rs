//! See [`crate::actors::ours::paxos`].

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use stateright::actor::{Actor, Id, Out, model_peers};
use stateright::semantics::SequentialSpec;

use self::Internal::{Accept, Accepted, Decided, Prepare, Promise};
use super::{Manner, service};
use crate::actors::{Found, Size};

pub fn check(size: Size, manner: Manner, threads: usize) -> Found {
    let server = |place| Server {
        ballot: place as u8 + 1,
        peers: model_peers(place, size.servers),
        quorum: size.quorum,
    };
    let client = |place| (Id::from(place % size.servers), vec![place as u8 + 1; size.operations]);
    let (servers, clients) = ((0..size.servers).map(server), (0..size.clients).map(client));
    service::check(Decree(None), servers, clients, (manner, threads))
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Decree(Option<u8>);

impl SequentialSpec for Decree {
    type Op = u8;
    type Ret = u8;

    fn invoke(&mut self, value: &u8) -> u8 {
        *self.0.get_or_insert(*value)
    }
}

type Vote = (u8, u8);
type Message = service::Message<u8, u8, Internal>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Internal {
    Prepare(u8),
    Promise(Option<Vote>),
    Accept(Vote),
    Accepted,
    Decided(u8),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Phase {
    #[default]
    Idle,
    Preparing {
        wish: u8,
        promises: BTreeMap<Id, Option<Vote>>,
    },
    Proposing {
        value: u8,
        accepts: BTreeSet<Id>,
    },
    Decided(u8),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct State {
    promised: u8,
    accepted: Option<Vote>,
    phase: Phase,
    waiting: BTreeMap<Id, u32>,
}

struct Server {
    ballot: u8,
    peers: Vec<Id>,
    quorum: usize,
}

impl Server {
    fn advance(&self, me: Id, state: &mut State, out: &mut Out<Self>) {
        if let Phase::Preparing { wish, promises } = &state.phase
            && promises.len() >= self.quorum
        {
            let value = promises.values().flatten().max().map_or(*wish, |(_, value)| *value);
            state.accepted = Some((self.ballot, value));
            state.phase = Phase::Proposing { value, accepts: [me].into() };
            out.broadcast(&self.peers, &Message::Internal(Accept((self.ballot, value))));
        }
        if let Phase::Proposing { value, ref accepts } = state.phase
            && accepts.len() >= self.quorum
        {
            out.broadcast(&self.peers, &Message::Internal(Decided(value)));
            *state = Self::decide(state, value, out);
        }
    }

    fn decide(state: &State, value: u8, out: &mut Out<Self>) -> State {
        state
            .waiting
            .iter()
            .for_each(|(client, id)| out.send(*client, Message::Response(*id, value)));
        State { phase: Phase::Decided(value), ..State::default() }
    }
}

impl Actor for Server {
    type Msg = Message;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, _: &mut Out<Self>) -> State {
        State::default()
    }

    fn on_msg(
        &self,
        me: Id,
        state: &mut Cow<State>,
        from: Id,
        message: Message,
        out: &mut Out<Self>,
    ) {
        match (&state.phase, message) {
            (Phase::Decided(value), Message::Request(id, _)) => {
                out.send(from, Message::Response(id, *value));
            }
            (Phase::Decided(_), _) => {}
            (_, Message::Request(id, wish)) => {
                let state = state.to_mut();
                state.waiting.insert(from, id);
                if self.ballot > state.promised {
                    state.promised = self.ballot;
                    state.phase =
                        Phase::Preparing { wish, promises: [(me, state.accepted)].into() };
                    out.broadcast(&self.peers, &Message::Internal(Prepare(self.ballot)));
                }
            }
            (_, Message::Internal(Prepare(ballot))) if ballot > state.promised => {
                let state = state.to_mut();
                (state.promised, state.phase) = (ballot, Phase::Idle);
                out.send(from, Message::Internal(Promise(state.accepted)));
            }
            (_, Message::Internal(Accept(vote @ (ballot, _)))) if ballot >= state.promised => {
                let state = state.to_mut();
                (state.promised, state.accepted, state.phase) = (ballot, Some(vote), Phase::Idle);
                out.send(from, Message::Internal(Accepted));
            }
            (Phase::Preparing { .. }, Message::Internal(Promise(vote))) => {
                if let Phase::Preparing { promises, .. } = &mut state.to_mut().phase {
                    promises.insert(from, vote);
                }
            }
            (Phase::Proposing { .. }, Message::Internal(Accepted)) => {
                if let Phase::Proposing { accepts, .. } = &mut state.to_mut().phase {
                    accepts.insert(from);
                }
            }
            (_, Message::Internal(Decided(value))) => {
                *state = Cow::Owned(Self::decide(state, value, out));
            }
            _ => {}
        }
        if let Cow::Owned(state) = state {
            self.advance(me, state, out);
        }
    }
}
