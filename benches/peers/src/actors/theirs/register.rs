//! See [`crate::actors::ours::register`].

use std::borrow::Cow;
use std::collections::BTreeSet;

use stateright::actor::{Actor, Id, Out, model_peers};
use stateright::semantics::SequentialSpec;

use self::Internal::{Held, Hold, Latest, Query};
use super::{Manner, service};
use crate::actors::{Found, Size};

pub fn check(size: Size, manner: Manner, threads: usize) -> Found {
    let server = |place| Server {
        rank: place as u8,
        peers: model_peers(place, size.servers),
        quorum: size.quorum,
    };
    let client = |place| (Id::from(place), size.writes(place).collect());
    let (servers, clients) = ((0..size.servers).map(server), (0..size.clients).map(client));
    service::check(Register(None), servers, clients, (manner, threads))
}

/// An operation is the value to write, or nothing for a read. Stateright's own register cannot go
/// in a message, since its operations have no order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Register(Option<u8>);

impl SequentialSpec for Register {
    type Op = Option<u8>;
    type Ret = Option<u8>;

    fn invoke(&mut self, write: &Option<u8>) -> Option<u8> {
        self.0 = write.or(self.0);
        self.0.filter(|_| write.is_none())
    }
}

type Version = (u8, u8, Option<u8>);
type Message = service::Message<Option<u8>, Option<u8>, Internal>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Internal {
    Query(u32),
    Latest(u32, Version),
    Hold(u32, Version),
    Held(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Job {
    client: Id,
    id: u32,
    write: Option<u8>,
    holding: Option<Version>,
    answered: BTreeSet<Id>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct State {
    version: Version,
    job: Option<Job>,
}

struct Server {
    rank: u8,
    peers: Vec<Id>,
    quorum: usize,
}

impl Server {
    fn advance(&self, state: &mut State, out: &mut Out<Self>) {
        while let Some(job) = state.job.take_if(|job| job.answered.len() + 1 >= self.quorum) {
            if let Some((.., value)) = job.holding {
                let result = value.filter(|_| job.write.is_none());
                return out.send(job.client, Message::Response(job.id, result));
            }
            if job.write.is_some() {
                state.version = (state.version.0 + 1, self.rank, job.write);
            }
            out.broadcast(&self.peers, &Message::Internal(Hold(job.id, state.version)));
            state.job =
                Some(Job { holding: Some(state.version), answered: BTreeSet::new(), ..job });
        }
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
        _: Id,
        state: &mut Cow<State>,
        from: Id,
        message: Message,
        out: &mut Out<Self>,
    ) {
        let count = |state: &mut State| state.job.as_mut().map(|job| job.answered.insert(from));
        match (&state.job, message) {
            (None, Message::Request(id, write)) => {
                let job = Job { client: from, id, write, holding: None, answered: BTreeSet::new() };
                state.to_mut().job = Some(job);
                out.broadcast(&self.peers, &Message::Internal(Query(id)));
            }
            (_, Message::Internal(Query(id))) => {
                out.send(from, Message::Internal(Latest(id, state.version)));
            }
            (_, Message::Internal(Hold(id, version))) => {
                if version > state.version {
                    state.to_mut().version = version;
                }
                out.send(from, Message::Internal(Held(id)));
            }
            (Some(job), Message::Internal(Latest(id, version)))
                if id == job.id && job.holding.is_none() =>
            {
                count(state.to_mut());
                state.to_mut().version = state.version.max(version);
            }
            (Some(job), Message::Internal(Held(id))) if id == job.id => _ = count(state.to_mut()),
            _ => {}
        }
        if let Cow::Owned(state) = state {
            self.advance(state, out);
        }
    }
}
