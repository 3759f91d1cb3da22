//! A register replicated as Attiya, Bar-Noy and Dolev describe. The server that a client asks gets the
//! latest copy from a quorum, and then has a quorum hold that or the new one.

use std::collections::BTreeSet;

use crewlab_protocol::monitors::{Client, Linearizable, Register, RegisterOperation};
use crewlab_protocol::{Context, Node, System};
use serde::{Deserialize, Serialize};

use super::{names, tell_others};
use crate::actors::Size;

pub fn system(size: Size) -> System {
    let (servers, mut system) = (names("s", size.servers), System::new("register"));
    for (name, rank) in servers.iter().zip(0..) {
        system = system.node(name, Server { rank, servers: servers.clone(), quorum: size.quorum });
    }
    for (place, name) in names("c", size.clients).iter().enumerate() {
        let operation =
            |write: Option<u8>| write.map_or(RegisterOperation::Read, RegisterOperation::Write);
        system = system.node(name, Client::new(&servers[place], size.writes(place).map(operation)));
    }
    system.monitor("linearizable", Linearizable::new(Register::<u8>(None)))
}

/// A count of writes, the rank of the writer, and the value. The greatest is the latest.
type Version = (u8, u8, Option<u8>);

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Request { id: u32, operation: RegisterOperation<u8> },
    Response { id: u32, result: Option<u8> },
    Query(u32),
    Latest(u32, Version),
    Hold(u32, Version),
    Held(u32),
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Job {
    client: String,
    id: u32,
    operation: RegisterOperation<u8>,
    /// What a quorum is asked to hold, once the query is over.
    holding: Option<Version>,
    answered: BTreeSet<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct State {
    version: Version,
    job: Option<Job>,
}

struct Server {
    rank: u8,
    servers: Vec<String>,
    quorum: usize,
}

impl Server {
    /// Goes on to the next phase if a quorum, with this server, has answered in this one.
    fn advance(&self, me: &mut Context<Self>) {
        while let Some(job) = me.state.job.take_if(|job| job.answered.len() + 1 >= self.quorum) {
            if let Some((.., value)) = job.holding {
                let result = value.filter(|_| job.operation == RegisterOperation::Read);
                return me.send(&job.client, Message::Response { id: job.id, result });
            }
            if let RegisterOperation::Write(value) = job.operation {
                me.state.version = (me.state.version.0 + 1, self.rank, Some(value));
            }
            tell_others(me, &self.servers, Message::Hold(job.id, me.state.version));
            me.state.job =
                Some(Job { holding: Some(me.state.version), answered: BTreeSet::new(), ..job });
        }
    }
}

impl Node for Server {
    type State = State;
    type Disk = ();
    type Message = Message;

    fn on_message(&self, me: &mut Context<Self>, from: &str, message: Message) {
        match (&mut me.state.job, message) {
            (None, Message::Request { id, operation }) => {
                let (client, answered) = (from.to_owned(), BTreeSet::new());
                me.state.job = Some(Job { client, id, operation, holding: None, answered });
                tell_others(me, &self.servers, Message::Query(id));
            }
            (_, Message::Query(id)) => me.send(from, Message::Latest(id, me.state.version)),
            (_, Message::Hold(id, version)) => {
                me.state.version = me.state.version.max(version);
                me.send(from, Message::Held(id));
            }
            (Some(job), Message::Latest(id, version)) if id == job.id && job.holding.is_none() => {
                job.answered.insert(from.to_owned());
                me.state.version = me.state.version.max(version);
            }
            (Some(job), Message::Held(id)) if id == job.id => {
                job.answered.insert(from.to_owned());
            }
            _ => {}
        }
        self.advance(me);
    }
}
