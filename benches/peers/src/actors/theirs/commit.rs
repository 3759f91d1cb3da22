//! See [`crate::actors::ours::commit`].

use std::borrow::Cow;
use std::collections::BTreeSet;

use stateright::Expectation;
use stateright::actor::{Actor, ActorModel, ActorModelState, Id, Network, Out};

use super::Manner;
use crate::actors::{Found, Size};

pub fn check(size: Size, manner: Manner, threads: usize) -> Found {
    fn has(state: &ActorModelState<Party>, commits: bool) -> bool {
        state.actor_states.iter().any(|party| **party == State::Over(commits))
    }
    let (shards, quorum) = (Id::vec_from(1..=size.servers), size.quorum);
    let model = ActorModel::new((), ())
        .actors(vec![Party { shards, quorum, consumes: manner.consumes }; size.servers + 1])
        .init_network(Network::new_unordered_nonduplicating([]))
        .property(Expectation::Always, "safe", |_, state| !(has(state, true) && has(state, false)))
        .property(Expectation::Sometimes, "done", |_, state| has(state, true) || has(state, false));
    super::check(model, manner, threads)
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Message {
    GiveUp,
    Prepare,
    Vote(bool),
    Decided(bool),
}

#[derive(Clone, Debug, PartialEq, Hash)]
enum State {
    Counting(BTreeSet<Id>),
    Decided,
    Working,
    Prepared,
    Over(bool),
}

/// The first is the coordinator.
#[derive(Clone)]
struct Party {
    shards: Vec<Id>,
    quorum: usize,
    consumes: bool,
}

impl Actor for Party {
    type Msg = Message;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, out: &mut Out<Self>) -> State {
        if id == Id::from(0) {
            out.broadcast(&self.shards, &Message::Prepare);
            return State::Counting(BTreeSet::new());
        }
        out.send(id, Message::GiveUp);
        State::Working
    }

    fn on_msg(
        &self,
        _: Id,
        state: &mut Cow<State>,
        from: Id,
        message: Message,
        out: &mut Out<Self>,
    ) {
        *state = Cow::Owned(match (&**state, message) {
            (State::Counting(ready), Message::Vote(true)) if ready.len() + 1 < self.quorum => {
                State::Counting(ready.iter().copied().chain([from]).collect())
            }
            (State::Counting(_), Message::Vote(commits)) => {
                out.broadcast(&self.shards, &Message::Decided(commits));
                State::Decided
            }
            (State::Working, Message::Prepare) => {
                out.send(Id::from(0), Message::Vote(true));
                State::Prepared
            }
            (State::Working, Message::GiveUp) => {
                out.send(Id::from(0), Message::Vote(false));
                State::Over(false)
            }
            (State::Working | State::Prepared, Message::Decided(commits)) => State::Over(commits),
            (same, _) if self.consumes => same.clone(),
            _ => return,
        });
    }
}
