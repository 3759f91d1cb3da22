//! What crewlab asks of a protocol's program, and what it answers. These types are also the lines
//! of the wire, and the steps that proofs and receipts store.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use crate::Json;

/// The name of a node, a monitor or a timer.
pub type Name = Arc<str>;

/// The verdict that fails when a node raises an error.
pub const NO_ERROR: &str = "no-error";

/// The parts of a protocol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The version of the wire, which is 1.
    pub protocol: u32,
    /// What people call it.
    pub name: String,
    /// Whether messages keep their order.
    pub network: Network,
    /// The nodes, in the order that they start.
    #[serde(default)]
    pub nodes: Vec<Name>,
    /// The monitors. Each gives the verdict of its name.
    #[serde(default)]
    pub monitors: Vec<Name>,
    /// The timers that watch a peer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub watchdogs: Vec<Watchdog>,
    /// What a monitor must see in some run, or nothing is proved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sometimes: Vec<String>,
    /// What a dishonest party could send.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forgeries: Vec<Message>,
}

/// Which messages in flight may arrive next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Network {
    /// Any of them.
    Unordered,
    /// The oldest from each sender to each receiver.
    Fifo,
}

/// A timer that fires without a fault only when its peer is killed or cut off.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Watchdog {
    /// The node that sets it.
    pub node: Name,
    /// The timer.
    pub name: Name,
    /// The node that it watches.
    pub peer: Name,
}

/// A message with both its ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Message {
    /// The sender.
    pub src: Name,
    /// The receiver.
    pub dest: Name,
    /// What it says.
    pub body: Json,
}

/// Asks what one node or monitor does about one event.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Request {
    /// The node or monitor.
    pub who: Name,
    /// Its state, which is `null` at a start.
    #[serde(default)]
    pub state: Json,
    /// Its disk, which is `null` until it stores something.
    #[serde(default)]
    pub disk: Json,
    /// What happens to it.
    pub event: Event,
}

/// What happens to a node or a monitor.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", try_from = "FlatEvent")]
#[expect(missing_docs, reason = "the fields say what they are")]
pub enum Event {
    /// The run begins, or a node has crashed and starts again.
    Start,
    /// A message reaches a node.
    Message { src: Name, body: Json },
    /// A node's timer fires.
    Timer { name: Name },
    /// A monitor hears what a node announced.
    Fact { src: Name, body: Json },
    /// A monitor hears that a node crashed.
    Crash { node: Name },
    /// A monitor hears that a node stopped for good.
    Kill { node: Name },
}

/// What a node or a monitor does about an event. Each uses its own fields, and the default is to
/// do nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    /// The new state, unless it stays as it was.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub state: Option<Json>,
    /// A node's new disk, unless it stays as it was.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub disk: Option<Json>,
    /// What a node sends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub send: Vec<Outgoing>,
    /// The timers that a node clears, before it sets any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cancel: Vec<Name>,
    /// The timers that a node sets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set: Vec<Name>,
    /// What a node announces to the monitors.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<Json>,
    /// All that a node has stored, sent and announced at each point where it could crash.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<Reply>,
    /// The replies among which a node has a free choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub either: Option<Vec<Reply>>,
    /// Why this step would leave what is modelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<String>,
    /// What went wrong in the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Why a monitor's verdict fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail: Option<String>,
    /// What a monitor is owed from now on, unless that stays as it was.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub owes: Option<Option<String>>,
    /// What a monitor has seen, of [`Description::sometimes`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub seen: Vec<String>,
}

/// A message as its sender names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outgoing {
    /// The receiver.
    pub dest: Name,
    /// What it says.
    pub body: Json,
}

impl Description {
    /// The ids of the verdicts: one for each monitor, then [`NO_ERROR`].
    pub fn verdict_ids(&self) -> Vec<String> {
        self.monitors.iter().map(ToString::to_string).chain([NO_ERROR.to_owned()]).collect()
    }

    /// The place of a node among [`nodes`](Self::nodes).
    pub fn node(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| &**node == name)
    }
}

impl Request {
    /// The line that asks for the [`Description`].
    pub const DESCRIBE: &str = r#"{"op":"describe"}"#;
}

/// The line that asks for this step.
impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { who, state, disk, event } = self;
        let who = Json::of(who).map_err(|_| fmt::Error)?;
        let event = Json::of(event).map_err(|_| fmt::Error)?;
        write!(f, r#"{{"op":"step","who":{who},"state":{state},"disk":{disk},"event":{event}}}"#)
    }
}

impl Reply {
    /// The replies that it offers: itself, unless it is a choice.
    pub fn choices(&self) -> &[Self] {
        self.either.as_deref().unwrap_or(std::slice::from_ref(self))
    }
}

/// The line that gives this reply.
impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Json::of(self).map_err(|_| fmt::Error)?.fmt(f)
    }
}

/// Tells a field that is `null` from one that is left out.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

/// Serde cannot keep raw text inside a tagged enum, so an event is read flat.
#[derive(Deserialize)]
struct FlatEvent {
    kind: String,
    #[serde(alias = "src", alias = "node")]
    name: Option<Name>,
    #[serde(default)]
    body: Json,
}

impl TryFrom<FlatEvent> for Event {
    type Error = String;

    fn try_from(FlatEvent { kind, name, body }: FlatEvent) -> Result<Self, String> {
        Ok(match (kind.as_str(), name) {
            ("start", _) => Self::Start,
            ("message", Some(src)) => Self::Message { src, body },
            ("timer", Some(name)) => Self::Timer { name },
            ("fact", Some(src)) => Self::Fact { src, body },
            ("crash", Some(node)) => Self::Crash { node },
            ("kill", Some(node)) => Self::Kill { node },
            _ => return Err(format!("`{kind}` is no event, or lacks its `src`, `name` or `node`")),
        })
    }
}
