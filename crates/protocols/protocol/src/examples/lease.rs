//! Two clerks each take the next ticket from a counter, under a lock whose lease can run out.
//!
//! A clerk cannot know that it still holds the lock, so only the counter can turn a late one away.

use serde::{Deserialize, Serialize};

use crate::monitors::Agreement;
use crate::{Context, Node, System};

const LEASES_MAX: u8 = 3;

/// What the counter refuses to a clerk whose token is older than one that it has seen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fence {
    Nothing,
    Writes,
    ReadsAndWrites,
}

pub(super) fn system(fence: Fence) -> System {
    System::new("lease")
        .node("lock", Lock)
        .node("counter", Counter(fence))
        .node("ann", Clerk)
        .node("bob", Clerk)
        .interchangeable(["ann", "bob"])
        .monitor("one-owner", Agreement::per_key("ticket"))
}

/// Each lease has a token, which is greater than that of any lease before it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Acquire,
    Granted { token: u8 },
    Read { token: u8 },
    Value { token: u8, value: u8 },
    Write { token: u8, value: u8 },
    Written { token: u8, value: u8 },
    Release { token: u8 },
}

struct Lock;

impl Node for Lock {
    type State = bool; // Whether it is held.
    type Disk = u8; // The latest token.
    type Message = Message;

    fn on_message(&self, me: &mut Context<Self>, clerk: &str, message: Message) {
        let latest = *me.disk();
        match message {
            Message::Acquire if me.state => {}
            Message::Acquire if latest == LEASES_MAX => me.bound("a fourth lease"),
            Message::Acquire => {
                me.state = true;
                me.store(latest + 1);
                me.send(clerk, Message::Granted { token: latest + 1 });
                me.set_timer("expiry");
            }
            Message::Release { token } if token == latest => {
                me.state = false;
                me.cancel_timer("expiry");
            }
            _ => {}
        }
    }

    fn on_timer(&self, me: &mut Context<Self>, _expiry: &str) {
        me.state = false;
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Count {
    value: u8,
    /// The least token that is still good. Each is good for one write.
    fence: u8,
}

struct Counter(Fence);

impl Node for Counter {
    type State = ();
    type Disk = Count;
    type Message = Message;

    fn on_message(&self, me: &mut Context<Self>, clerk: &str, message: Message) {
        let Count { value, fence } = *me.disk();
        match message {
            Message::Read { token } if self.0 != Fence::ReadsAndWrites => {
                me.send(clerk, Message::Value { token, value });
            }
            Message::Read { token } if token >= fence => {
                me.store(Count { value, fence: token });
                me.send(clerk, Message::Value { token, value });
            }
            Message::Write { token, value } if self.0 == Fence::Nothing || token >= fence => {
                me.store(Count { value, fence: token + 1 });
                me.send(clerk, Message::Written { token, value });
            }
            _ => {}
        }
    }
}

struct Clerk;

impl Node for Clerk {
    type State = ();
    type Disk = bool; // Whether it has its ticket.
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        if !me.disk() {
            me.send("lock", Message::Acquire);
            me.set_timer("retry");
        }
    }

    fn on_timer(&self, me: &mut Context<Self>, _retry: &str) {
        self.on_start(me);
    }

    fn on_message(&self, me: &mut Context<Self>, _: &str, message: Message) {
        match message {
            Message::Granted { token } => me.send("counter", Message::Read { token }),
            Message::Value { token, value } => {
                me.send("counter", Message::Write { token, value: value + 1 });
            }
            Message::Written { token, value } => {
                me.announce("ticket", (value, me.name()));
                me.store(true);
                me.send("lock", Message::Release { token });
                me.cancel_timer("retry");
            }
            _ => {}
        }
    }
}
