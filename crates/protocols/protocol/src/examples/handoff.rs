//! The handoff of the `ports` mission, three times in a row, and without its assumptions.
//!
//! A requester repeats an order until it is confirmed. A courier hands over one parcel for each
//! order, and confirms again without fetching again. Everything turns on how the courier tells a new
//! order from an old one.

use serde::{Deserialize, Serialize};

use crate::monitors::ExactlyOnce;
use crate::{Context, Node, System};

const ORDERS: u8 = 3;

/// The labels of an [arbitrary](Labels::Arbitrary) requester. They have no order.
const IDS: [u8; ORDERS as usize] = [17, 4, 99];

/// What both parties have agreed on.
#[derive(Clone, Copy)]
pub(super) struct Handoff {
    pub(super) labels: Labels,
    pub(super) notes: Notes,
    /// Whether each checks who wrote a message, as by a signature.
    pub(super) checks_author: bool,
}

/// How orders are labelled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Labels {
    /// All alike. The requester resets the courier after each, and waits to hear that it has.
    Alike,
    /// By a count that starts again at 0 when it comes to this.
    Modulo(u8),
    /// With any id that has not been used. The courier remembers this many of the latest.
    Arbitrary { remembered: usize },
}

/// How the courier keeps its notes of what it has served.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notes {
    InMemory,
    StoredAfterHandoff,
    StoredWithHandoff,
}

impl Handoff {
    /// Each order is a session with a number of its own.
    pub(super) const SOUND: Self = Self {
        labels: Labels::Modulo(u8::MAX),
        notes: Notes::StoredWithHandoff,
        checks_author: true,
    };

    pub(super) fn labelled(labels: Labels) -> System {
        Self { labels, ..Self::SOUND }.system()
    }

    pub(super) fn system(self) -> System {
        System::new("handoff")
            .node("requester", Requester(self))
            .node("courier", Courier(self))
            .monitor("custody", ExactlyOnce::new("ordered", "handed over"))
            .monitor("acknowledgment", ExactlyOnce::new("handed over", "confirmed"))
    }

    /// With a `liar`, who can make up any order or confirmation.
    pub(super) fn with_liar(self, liar: &str) -> System {
        (0..ORDERS).fold(self.system(), |system, label| {
            let system = system.forgery(liar, "courier", Message::Fetch(label));
            system.forgery(liar, "requester", Message::Confirm(label))
        })
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Fetch(u8),
    Confirm(u8),
    Reset,
    Ready,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Orders {
    labels: Vec<u8>,
    /// What it repeats until that is answered.
    asking: Option<Message>,
}

struct Requester(Handoff);

impl Requester {
    fn order(&self, me: &mut Context<Self>) {
        let mut labels = me.disk().labels.clone();
        let label = match self.0.labels {
            _ if labels.len() == usize::from(ORDERS) => {
                return me.store(Orders { labels, asking: None });
            }
            Labels::Alike => 0,
            Labels::Modulo(modulus) => labels.len() as u8 % modulus,
            Labels::Arbitrary { .. } => {
                me.choose(IDS.into_iter().filter(|id| !labels.contains(id)))
            }
        };
        labels.push(label);
        me.announce("ordered", labels.len());
        me.store(Orders { labels, asking: Some(Message::Fetch(label)) });
    }
}

impl Node for Requester {
    type State = ();
    type Disk = Orders;
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        if me.disk().labels.is_empty() {
            me.atomic(|me| self.order(me));
        }
        self.on_timer(me, "retry");
    }

    fn on_timer(&self, me: &mut Context<Self>, retry: &str) {
        let Some(asking) = me.disk().asking else { return me.cancel_timer(retry) };
        me.send("courier", asking);
        me.set_timer(retry);
    }

    fn on_message(&self, me: &mut Context<Self>, author: &str, message: Message) {
        let Orders { labels, asking } = me.disk().clone();
        match (asking, message) {
            _ if self.0.checks_author && author != "courier" => return,
            (Some(Message::Fetch(open)), Message::Confirm(label)) if label == open => {
                me.atomic(|me| {
                    me.announce("confirmed", labels.len());
                    match self.0.labels {
                        Labels::Alike => me.store(Orders { labels, asking: Some(Message::Reset) }),
                        Labels::Modulo(_) | Labels::Arbitrary { .. } => self.order(me),
                    }
                });
            }
            (Some(Message::Reset), Message::Ready) => me.atomic(|me| self.order(me)),
            _ => return,
        }
        self.on_timer(me, "retry");
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Depot {
    /// How many parcels have been handed over. They stay there, whatever the courier forgets.
    parcels: u8,
    notes: Vec<u8>,
}

struct Courier(Handoff);

impl Courier {
    fn is_new(&self, label: u8, served: &[u8]) -> bool {
        match self.0.labels {
            Labels::Alike => served.is_empty(),
            Labels::Modulo(modulus) => label == served.len() as u8 % modulus,
            Labels::Arbitrary { remembered } => {
                served.iter().rev().take(remembered).all(|old| *old != label)
            }
        }
    }

    fn store_notes(&self, me: &mut Context<Self>) {
        if self.0.notes != Notes::InMemory {
            me.store(Depot { notes: me.state.clone(), ..*me.disk() });
        }
    }
}

impl Node for Courier {
    type State = Vec<u8>; // The labels that it has served.
    type Disk = Depot;
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        me.state = me.disk().notes.clone();
    }

    fn on_message(&self, me: &mut Context<Self>, author: &str, message: Message) {
        match message {
            _ if self.0.checks_author && author != "requester" => {}
            Message::Fetch(label) if self.is_new(label, &me.state) => {
                me.state.push(label);
                me.atomic(|me| {
                    me.store(Depot { parcels: me.disk().parcels + 1, ..me.disk().clone() });
                    me.announce("handed over", me.disk().parcels);
                    if self.0.notes == Notes::StoredWithHandoff {
                        self.store_notes(me);
                    }
                });
                if self.0.notes == Notes::StoredAfterHandoff {
                    self.store_notes(me);
                }
                me.send("requester", Message::Confirm(label));
            }
            Message::Fetch(label) => me.send("requester", Message::Confirm(label)),
            Message::Reset => {
                me.state.clear();
                self.store_notes(me);
                me.send("requester", Message::Ready);
            }
            Message::Confirm(_) | Message::Ready => {}
        }
    }
}
