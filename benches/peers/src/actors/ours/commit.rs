//! Two-phase commit. A shard may give up at any time before it votes.

use std::collections::BTreeSet;

use crewlab_protocol::monitors::Agreement;
use crewlab_protocol::{Context, Node, System};
use serde::{Deserialize, Serialize};

use super::{names, tell_others};
use crate::actors::Size;

pub fn system(size: Size) -> System {
    let shards = names("s", size.servers);
    let coordinator = Coordinator { shards: shards.clone(), quorum: size.quorum };
    let system = System::new("two-phase commit").node("coordinator", coordinator);
    (shards.iter().fold(system, |system, name| system.node(name, Shard)))
        .interchangeable(shards)
        .monitor("agreement", Agreement::new("committed"))
}

#[derive(PartialEq, Serialize, Deserialize)]
enum Message {
    GiveUp,
    Prepare,
    Vote(bool),
    Decided(bool),
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Tally {
    ready: BTreeSet<String>,
    is_decided: bool,
}

struct Coordinator {
    shards: Vec<String>,
    quorum: usize,
}

impl Node for Coordinator {
    type State = Tally;
    type Disk = ();
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        tell_others(me, &self.shards, Message::Prepare);
    }

    fn on_message(&self, me: &mut Context<Self>, shard: &str, message: Message) {
        let (Message::Vote(is_ready), false) = (message, me.state.is_decided) else { return };
        me.state.ready.insert(shard.to_owned());
        if !is_ready || me.state.ready.len() == self.quorum {
            me.state = Tally { ready: BTreeSet::new(), is_decided: true };
            tell_others(me, &self.shards, Message::Decided(is_ready));
        }
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Working,
    Prepared,
    Over(bool),
}

struct Shard;

impl Node for Shard {
    type State = Phase;
    type Disk = ();
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        me.send(&me.name(), Message::GiveUp);
    }

    fn on_message(&self, me: &mut Context<Self>, _: &str, message: Message) {
        match (&me.state, message) {
            (Phase::Working, Message::Prepare) => {
                me.state = Phase::Prepared;
                me.send("coordinator", Message::Vote(true));
            }
            (Phase::Working, Message::GiveUp) => {
                me.state = Phase::Over(false);
                me.announce("committed", false);
                me.send("coordinator", Message::Vote(false));
            }
            (Phase::Working | Phase::Prepared, Message::Decided(commits)) => {
                me.state = Phase::Over(commits);
                me.announce("committed", commits);
            }
            _ => {}
        }
    }
}
