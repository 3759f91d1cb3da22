//! Nodes and monitors, put together as one protocol.

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::{Monitor, Node, monitor, node, rewrite};
use crate::{
    Description, Error, Json, Map, Message, Name, Network, Part, Program, Reply, Request, Watchdog,
};

/// How many requests are worth handing to another thread.
const REQUESTS_PER_THREAD: usize = 16;

/// A protocol whose nodes and monitors are written in Rust.
pub struct System {
    description: Description,
    members: Map<Name, Member>,
    interchangeable: Vec<Vec<Name>>,
}

/// A node or a monitor, without its types.
struct Member {
    answer: Box<Answer>,
    rewrite: fn(Part, &Json) -> Option<Json>,
}

type Answer = dyn Fn(&Request, bool) -> Result<Reply, String> + Send + Sync;

impl System {
    /// A protocol with no nodes yet, on a network where any message may overtake another.
    pub fn new(name: &str) -> Self {
        let description = Description {
            protocol: 1,
            name: name.to_owned(),
            network: Network::Unordered,
            nodes: Vec::new(),
            monitors: Vec::new(),
            watchdogs: Vec::new(),
            sometimes: Vec::new(),
            forgeries: Vec::new(),
        };
        Self { description, members: Map::default(), interchangeable: Vec::new() }
    }

    /// Keeps the order of the messages from each sender to each receiver.
    #[must_use]
    pub fn fifo(mut self) -> Self {
        self.description.network = Network::Fifo;
        self
    }

    /// Adds a node. Nodes start in the order that they are added.
    #[must_use]
    pub fn node<N: Node>(mut self, name: &str, node: N) -> Self {
        let answer =
            Box::new(move |request: &Request, is_checked| node::answer(&node, request, is_checked));
        let rewrite = |part, value: &Json| match part {
            Part::State => rewrite::<N::State>(value),
            Part::Disk => rewrite::<N::Disk>(value),
            Part::Message => rewrite::<N::Message>(value),
        };
        self.description.nodes.push(name.into());
        self.members.insert(name.into(), Member { answer, rewrite });
        self
    }

    /// Adds a monitor, which gives the verdict `name`.
    #[must_use]
    pub fn monitor<M: Monitor>(mut self, name: &str, monitor: M) -> Self {
        let sometimes = &mut self.description.sometimes;
        *sometimes = sometimes.drain(..).chain(monitor.sometimes()).unique().collect();
        let answer = Box::new(move |request: &Request, is_checked| {
            monitor::answer(&monitor, request, is_checked)
        });
        self.description.monitors.push(name.into());
        self.members
            .insert(name.into(), Member { answer, rewrite: |_, value| rewrite::<M::State>(value) });
        self
    }

    /// Makes the `timer` of `node` watch `peer`, as the deadline for a heartbeat does. It then fires
    /// without a fault only when that peer is killed or cut off.
    #[must_use]
    pub fn watchdog(mut self, node: &str, timer: &str, peer: &str) -> Self {
        self.description.watchdogs.push(Watchdog {
            node: node.into(),
            name: timer.into(),
            peer: peer.into(),
        });
        self
    }

    /// Declares a message that a dishonest party could send, as the fault `forge`.
    ///
    /// # Panics
    /// If the message has no JSON form.
    #[must_use]
    pub fn forgery(mut self, from: &str, to: &str, message: impl Serialize) -> Self {
        let body = Json::of(&message).expect("a forgery needs a JSON form");
        self.description.forgeries.push(Message { src: from.into(), dest: to.into(), body });
        self
    }

    /// Declares that these nodes differ only in their names, so that a search need not try each in
    /// every role. The search checks the claim on every step that it uses; if it is false, the result
    /// says why and is found without it.
    #[must_use]
    pub fn interchangeable<S: AsRef<str>>(mut self, nodes: impl IntoIterator<Item = S>) -> Self {
        let group: Vec<Name> =
            nodes.into_iter().map(|node| node.as_ref().into()).unique().collect();
        self.interchangeable.extend((group.len() > 1).then_some(group));
        self
    }

    fn answer_all(&self, requests: &[&Request], is_checked: bool) -> Result<Vec<Reply>, Error> {
        let answer = |request: &&Request| {
            let member = self
                .members
                .get(&request.who)
                .ok_or_else(|| format!("there is no `{}`", request.who));
            member
                .and_then(|member| (member.answer)(request, is_checked))
                .map_err(|problem| Error::program(problem, request))
        };
        if !crate::has_threads() {
            return requests.iter().map(answer).collect();
        }
        let replies: Vec<_> =
            requests.par_iter().with_min_len(REQUESTS_PER_THREAD).map(answer).collect();
        replies.into_iter().collect()
    }
}

impl Program for System {
    fn description(&self) -> &Description {
        &self.description
    }

    fn answer(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        self.answer_all(requests, false)
    }

    fn answer_again(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        self.answer_all(requests, true)
    }

    fn interchangeable(&self) -> &[Vec<Name>] {
        &self.interchangeable
    }

    fn rewrite(&self, who: &str, part: Part, value: Json) -> Option<Json> {
        (self.members.get(who)?.rewrite)(part, &value)
    }
}
