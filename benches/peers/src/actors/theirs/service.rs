//! Servers with clients and a linearizability tester, built as Stateright's `RegisterActor` is.
//!
//! That one begins each operation at once. These begin each in a step of its own, as ours do.

use std::borrow::Cow;
use std::fmt::Debug;
use std::hash::Hash;

use stateright::Expectation;
use stateright::actor::{Actor, ActorModel, Id, Network, Out};
use stateright::semantics::{ConsistencyTester, LinearizabilityTester, SequentialSpec};

use super::Manner;
use crate::actors::Found;

pub trait Value: Clone + Debug + Ord + Hash + Send + Sync + 'static {}

impl<T: Clone + Debug + Ord + Hash + Send + Sync + 'static> Value for T {}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Message<Operation, Output, Internal> {
    Begin,
    Request(u32, Operation),
    Response(u32, Output),
    Internal(Internal),
}

/// Checks `servers` against `model`. Each client has its server and its operations.
pub fn check<A, M, I>(
    model: M,
    servers: impl IntoIterator<Item = A>,
    clients: impl IntoIterator<Item = (Id, Vec<M::Op>)>,
    (manner, threads): (Manner, usize),
) -> Found
where
    A: Actor<Msg = Message<M::Op, M::Ret, I>, State: Value, Timer = (), Random = (), Storage = ()>,
    A: Send + Sync + 'static,
    M: SequentialSpec<Op: Value, Ret: Value> + Value,
    I: Value,
{
    let party = |role| Party { role, consumes: manner.consumes };
    let clients = clients.into_iter().map(|(server, operations)| Role::Client(server, operations));
    let model = ActorModel::new((), LinearizabilityTester::<Id, M>::new(model))
        .actors(servers.into_iter().map(Role::Server).chain(clients).map(party))
        .init_network(Network::new_unordered_nonduplicating([]))
        .property(Expectation::Always, "safe", |_, state| state.history.is_consistent())
        .property(Expectation::Sometimes, "done", |_, state| {
            state.actor_states.iter().any(|party| matches!(**party, State::Client { id: 1.., .. }))
        })
        .record_msg_out(|_, history, sent| {
            let Message::Request(_, operation) = sent.msg else { return None };
            let mut history = history.clone();
            _ = history.on_invoke(sent.src, operation.clone());
            Some(history)
        })
        .record_msg_in(|_, history, got| {
            let Message::Response(_, output) = got.msg else { return None };
            let mut history = history.clone();
            _ = history.on_return(got.dst, output.clone());
            Some(history)
        });
    super::check(model, manner, threads)
}

struct Party<A, Operation> {
    role: Role<A, Operation>,
    consumes: bool,
}

enum Role<A, Operation> {
    Server(A),
    Client(Id, Vec<Operation>),
}

#[derive(Clone, Debug, PartialEq, Hash)]
enum State<S> {
    Server(S),
    Client { id: u32, is_open: bool },
}

impl<A, Operation: Value, Output: Value, I: Value> Actor for Party<A, Operation>
where
    A: Actor<Msg = Message<Operation, Output, I>, Timer = (), Random = (), Storage = ()>,
{
    type Msg = A::Msg;
    type State = State<A::State>;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, me: Id, _: &Option<()>, out: &mut Out<Self>) -> Self::State {
        match &self.role {
            Role::Server(server) => State::Server(server.on_start(me, &None, &mut Out::new())),
            Role::Client(..) => {
                out.send(me, Message::Begin);
                State::Client { id: 0, is_open: false }
            }
        }
    }

    fn on_msg(
        &self,
        me: Id,
        state: &mut Cow<Self::State>,
        from: Id,
        message: A::Msg,
        out: &mut Out<Self>,
    ) {
        match (&self.role, &**state, message) {
            (Role::Server(server), State::Server(inner), message) => {
                let (mut inner, mut sent) = (Cow::Borrowed(inner), Out::new());
                server.on_msg(me, &mut inner, from, message, &mut sent);
                if self.consumes && sent.is_empty() || matches!(inner, Cow::Owned(_)) {
                    *state = Cow::Owned(State::Server(inner.into_owned()));
                }
                out.append(&mut sent);
            }
            (Role::Client(server, operations), &State::Client { id, .. }, Message::Begin) => {
                out.send(*server, Message::Request(id, operations[id as usize].clone()));
                *state = Cow::Owned(State::Client { id, is_open: true });
            }
            (Role::Client(_, operations), _, Message::Response(id, _)) => {
                if id as usize + 1 < operations.len() {
                    out.send(me, Message::Begin);
                }
                *state = Cow::Owned(State::Client { id: id + 1, is_open: false });
            }
            _ => {}
        }
    }
}
