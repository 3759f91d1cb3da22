//! A checkout charges a card through a gateway that honours idempotency keys.
//!
//! The gateway is flawless, so the card is charged once as long as every retry has the same key.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::monitors::{Answered, ExactlyOnce};
use crate::{Context, Node, System};

const ORDER: &str = "order 41";

/// Stands for a random key. Two are enough to tell the same key from another.
const KEYS: [char; 2] = ['k', 'q'];

/// Where the checkout keeps the key that it drew.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    OnDisk,
    InMemory,
}

pub(super) fn system(key: Key) -> System {
    System::new("payment")
        .node("checkout", Checkout(key))
        .node("gateway", Gateway)
        .monitor("charged-once", ExactlyOnce::new("ordered", "charged"))
        .monitor("shipped", Answered::new("ordered", "shipped"))
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Charge { key: char },
    Paid,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Order {
    key: Option<char>,
    is_shipped: bool,
}

struct Checkout(Key);

impl Node for Checkout {
    type State = Order;
    type Disk = Order;
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        me.state = *me.disk();
        if !me.state.is_shipped {
            me.announce("ordered", ORDER);
            self.on_timer(me, "retry");
        }
    }

    fn on_timer(&self, me: &mut Context<Self>, retry: &str) {
        let key = me.state.key.unwrap_or_else(|| me.choose(KEYS));
        me.state.key = Some(key);
        if self.0 == Key::OnDisk {
            me.store(me.state);
        }
        me.send("gateway", Message::Charge { key });
        me.set_timer(retry);
    }

    fn on_message(&self, me: &mut Context<Self>, _gateway: &str, _paid: Message) {
        me.announce("shipped", ORDER);
        me.state = Order { key: None, is_shipped: true };
        me.store(me.state);
        me.cancel_timer("retry");
    }
}

struct Gateway;

impl Node for Gateway {
    type State = ();
    type Disk = BTreeSet<char>;
    type Message = Message;

    fn on_message(&self, me: &mut Context<Self>, checkout: &str, message: Message) {
        let mut keys = me.disk().clone();
        if matches!(message, Message::Charge { key } if keys.insert(key)) {
            me.atomic(|me| {
                me.store(keys);
                me.announce("charged", ORDER);
            });
        }
        me.send(checkout, Message::Paid);
    }
}
