//! Gives each distinct state, message and fact a small number, and keeps each step in those numbers.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::inboxes::{Edit, Inboxes, Packet};
use crate::{Description, Event, Hasher, Json, Message, Name, Network, Set};

/// A state of the whole system is a row of numbers. These are its first columns; then each node has
/// one for its [`Local`] and one for its inbox.
pub(crate) mod column {
    /// A [`Phase`](super::Phase).
    pub(crate) const PHASE: usize = 0;
    /// The set of nodes that is cut off, which never holds the last node; 0 if none is.
    pub(crate) const PARTITION: usize = 1;
    /// The states of all the monitors.
    pub(crate) const MONITORS: usize = 2;

    pub(crate) const fn local(node: usize) -> usize {
        3 + 2 * node
    }

    pub(crate) const fn inbox(node: usize) -> usize {
        4 + 2 * node
    }

    /// The node that a column belongs to.
    pub(crate) const fn node(column: usize) -> usize {
        (column - 3) / 2
    }
}

/// What may happen next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Only that the monitors start.
    Beginning,
    /// Anything.
    Running,
    /// Only that this node starts.
    Starting(usize),
    /// Only that this node, which was interrupted, crashes or is killed.
    Falling(usize),
}

impl Phase {
    #[inline]
    pub(crate) fn of(row: &[u32]) -> Self {
        match row[column::PHASE] as usize {
            0 => Self::Beginning,
            1 => Self::Running,
            number if number % 2 == 0 => Self::Starting(number / 2 - 1),
            number => Self::Falling(number / 2 - 1),
        }
    }

    pub(crate) fn number(self) -> u32 {
        match self {
            Self::Beginning => 0,
            Self::Running => 1,
            Self::Starting(node) => 2 + 2 * node as u32,
            Self::Falling(node) => 3 + 2 * node as u32,
        }
    }

    /// Whether every node has started.
    pub(crate) fn has_begun(self) -> bool {
        matches!(self, Self::Running | Self::Falling(_))
    }
}

/// All that one node holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Local {
    pub(crate) state: Json,
    pub(crate) disk: Json,
    /// The numbers of the timers that are set, sorted.
    pub(crate) timers: SmallVec<[u32; 4]>,
    pub(crate) is_killed: bool,
}

/// The number of the [`Local`] of a node that was killed.
pub(crate) const KILLED: u32 = 1;

/// What makes a node's handler run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Trigger {
    Start,
    Message(u32),
    Timer(u32),
}

impl Trigger {
    #[inline]
    pub(crate) fn key(self, local: u32) -> u64 {
        let trigger = match self {
            Self::Start => 0,
            Self::Message(message) => 2 * message + 1,
            Self::Timer(timer) => 2 * timer + 2,
        };
        u64::from(local) << 32 | u64::from(trigger)
    }
}

/// Why a run goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum End {
    /// This set of verdicts fails.
    Failure(u64),
    Bound,
}

/// One reply of a node, or a cut of one, in numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Effect {
    pub(crate) end: Option<End>,
    pub(crate) local: u32,
    /// Each receiver and what it is sent.
    pub(crate) sends: SmallVec<[(u32, Packet); 2]>,
    /// Places in [`Numbers::news`].
    pub(crate) facts: Box<[u32]>,
    pub(crate) cuts: Box<[Effect]>,
}

/// What is known of one node.
pub(crate) struct NodeNumbers {
    pub(crate) locals: Set<Local>,
    pub(crate) inboxes: Inboxes,
    /// Its choices, by [`Trigger::key`].
    pub(crate) steps: HashMap<u64, SmallVec<[Effect; 1]>, Hasher>,
    /// The number of each of its watchdogs, and the node watched.
    pub(crate) watchdogs: Vec<(u32, usize)>,
}

/// The state of each monitor, and the set of those that are owed something.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Monitors {
    pub(crate) states: Box<[Json]>,
    pub(crate) owed: u32,
}

/// Something that a move needs, and that has not been worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gap {
    Step { node: usize, local: u32, trigger: Trigger },
    Inbox { node: usize, inbox: u32, edit: Edit },
    Monitors { monitors: u32, news: u32 },
}

/// What has happened in some run, for telling whether a proof means anything.
#[derive(Default)]
pub(crate) struct Observed {
    pub(crate) bounds: Set<String>,
    pub(crate) seen: Set<String>,
    /// Nodes and timers, by number.
    pub(crate) timers_set: Set<(usize, u32)>,
    pub(crate) timers_fired: Set<(usize, u32)>,
    pub(crate) any_fact: bool,
    pub(crate) any_cut: bool,
    /// The set of monitors that have done something about a fact.
    pub(crate) moved: u32,
}

/// A protocol in numbers, as far as it has been needed.
pub(crate) struct Numbers {
    pub(crate) description: Arc<Description>,
    pub(crate) nodes: Vec<NodeNumbers>,
    /// The nodes, and then the senders of forgeries that are not nodes.
    senders: Set<Name>,
    pub(crate) messages: Set<Message>,
    pub(crate) timers: Set<Name>,
    /// What monitors are told: the start, then the crash and the kill of each node, then facts.
    pub(crate) news: Set<Event>,
    pub(crate) monitors: Set<Monitors>,
    /// What each of `monitors` becomes on each of `news`.
    pub(crate) reactions: HashMap<(u32, u32), Result<u32, End>, Hasher>,
    pub(crate) forgeries: Vec<(u32, Packet)>,
    pub(crate) observed: Observed,
}

impl Numbers {
    pub(crate) fn new(description: Arc<Description>) -> Self {
        let node = |_| NodeNumbers {
            locals: [false, true]
                .map(|is_killed| Local { is_killed, ..Local::default() })
                .into_iter()
                .collect(),
            inboxes: Inboxes::new(description.network == Network::Fifo),
            steps: HashMap::default(),
            watchdogs: Vec::new(),
        };
        let falls =
            |node: &Name| [Event::Crash { node: node.clone() }, Event::Kill { node: node.clone() }];
        let states = vec![Json::default(); description.monitors.len()].into();
        let mut numbers = Self {
            nodes: description.nodes.iter().map(node).collect(),
            senders: description.nodes.iter().cloned().collect(),
            messages: Set::default(),
            timers: Set::default(),
            news: [Event::Start]
                .into_iter()
                .chain(description.nodes.iter().flat_map(falls))
                .collect(),
            monitors: [Monitors { states, owed: 0 }].into_iter().collect(),
            reactions: HashMap::default(),
            forgeries: Vec::new(),
            observed: Observed::default(),
            description: Arc::clone(&description),
        };
        for dog in &description.watchdogs {
            let watch = (numbers.timer(&dog.name), numbers.sender(&dog.peer));
            let node = numbers.sender(&dog.node);
            numbers.nodes[node].watchdogs.push(watch);
        }
        numbers.forgeries =
            description.forgeries.iter().map(|forged| numbers.packet(forged.clone())).collect();
        numbers
    }

    /// The state before anything has started.
    pub(crate) fn first_row(&self) -> Vec<u32> {
        vec![0; self.columns()]
    }

    pub(crate) fn columns(&self) -> usize {
        column::local(self.nodes.len())
    }

    /// How many numbers the column `at` can hold so far.
    pub(crate) fn count(&self, at: usize, has_partitions: bool) -> usize {
        let last = self.nodes.len() - 1;
        match at {
            column::PHASE => Phase::Falling(last).number() as usize + 1,
            column::PARTITION if has_partitions => 1 << last,
            column::PARTITION => 1,
            column::MONITORS => self.monitors.len(),
            _ if at == column::local(column::node(at)) => self.nodes[column::node(at)].locals.len(),
            _ => self.nodes[column::node(at)].inboxes.len(),
        }
    }

    /// The set of all nodes.
    pub(crate) fn everyone(&self) -> u32 {
        u32::MAX >> (32 - self.nodes.len())
    }

    pub(crate) fn local(&self, row: &[u32], node: usize) -> &Local {
        &self.nodes[node].locals[row[column::local(node)] as usize]
    }

    /// The set of monitors that are owed something.
    pub(crate) fn owed(&self, row: &[u32]) -> u32 {
        self.monitors[row[column::MONITORS] as usize].owed
    }

    /// Whether every message in flight is late.
    pub(crate) fn is_quiet(&self, row: &[u32]) -> bool {
        self.nodes.iter().enumerate().all(|(place, node)| {
            node.inboxes.packets(row[column::inbox(place)]).iter().all(|packet| packet.is_late())
        })
    }

    pub(crate) fn has_timer(&self, row: &[u32]) -> bool {
        !self.timers.is_empty()
            && (0..self.nodes.len()).any(|node| !self.local(row, node).timers.is_empty())
    }

    /// Whether `gap` has been filled.
    pub(crate) fn knows(&self, gap: Gap) -> bool {
        match gap {
            Gap::Step { node, local, trigger } => {
                self.nodes[node].steps.contains_key(&trigger.key(local))
            }
            Gap::Inbox { node, inbox, edit } => {
                self.nodes[node].inboxes.edited(inbox, edit).is_some()
            }
            Gap::Monitors { monitors, news } => self.reactions.contains_key(&(monitors, news)),
        }
    }

    /// About how much memory it holds.
    pub(crate) fn bytes(&self) -> usize {
        let node = |node: &NodeNumbers| {
            112 * node.locals.len() + 176 * node.steps.len() + node.inboxes.bytes()
        };
        self.nodes.iter().map(node).sum::<usize>()
            + 80 * (self.messages.len() + self.news.len())
            + (64 + 16 * self.description.monitors.len()) * self.monitors.len()
            + 48 * self.reactions.len()
    }

    pub(crate) fn timer(&mut self, name: &Name) -> u32 {
        self.timers.insert_full(name.clone()).0 as u32
    }

    /// The receiver of `message`, and the message as it travels.
    pub(crate) fn packet(&mut self, message: Message) -> (u32, Packet) {
        let (sender, receiver) = (self.sender(&message.src), self.sender(&message.dest));
        (receiver as u32, Packet::new(sender, self.messages.insert_full(message).0))
    }

    fn sender(&mut self, name: &Name) -> usize {
        self.senders.get_index_of(name).unwrap_or_else(|| self.senders.insert_full(name.clone()).0)
    }
}
