//! A primary numbers invoices, and a standby carries on from there when the heartbeats stop.
//!
//! Silence does not tell a dead primary from a distant one. So the sound primary uses a number only
//! once the standby has agreed to leave it alone. The price is that it stalls if the standby dies.

use serde::{Deserialize, Serialize};

use crate::monitors::AtMostOnce;
use crate::{Context, Fact, Monitor, Node, System, Watch};

/// How many invoices the primary has to issue. Its heartbeats go on for ever.
const INVOICES: u8 = 2;

/// What a heartbeat says of the number that it carries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Heartbeat {
    AsksFirst,
    TellsAfter,
}

pub(super) fn system(heartbeat: Heartbeat) -> System {
    System::new("failover")
        .node("primary", Primary(heartbeat))
        .node("standby", Standby)
        .watchdog("standby", "silence", "primary")
        .monitor("unique", AtMostOnce::new("invoice"))
        .monitor("takes-over", TakesOver)
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Heartbeat(u8),
    Yours(u8),
}

struct Primary(Heartbeat);

impl Primary {
    fn issue(me: &mut Context<Self>, number: u8) {
        if number > *me.disk() {
            me.store(number);
            me.announce("invoice", number);
        }
    }
}

impl Node for Primary {
    type State = ();
    type Disk = u8; // The last number that it used.
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        me.set_timer("beat");
    }

    fn on_timer(&self, me: &mut Context<Self>, beat: &str) {
        let number = INVOICES.min(me.disk() + 1);
        if self.0 == Heartbeat::TellsAfter {
            Self::issue(me, number);
        }
        me.send("standby", Message::Heartbeat(number));
        me.set_timer(beat);
    }

    fn on_message(&self, me: &mut Context<Self>, _standby: &str, message: Message) {
        if let Message::Yours(number) = message {
            Self::issue(me, number);
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Role {
    /// The greatest number that the primary may have used.
    heard: u8,
    is_active: bool,
}

struct Standby;

impl Node for Standby {
    type State = ();
    type Disk = Role;
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        if !me.disk().is_active {
            me.set_timer("silence");
        }
    }

    fn on_message(&self, me: &mut Context<Self>, primary: &str, message: Message) {
        if let (Message::Heartbeat(number), Role { heard, is_active: false }) =
            (message, *me.disk())
        {
            me.store(Role { heard: heard.max(number), is_active: false });
            me.send(primary, Message::Yours(number));
        }
    }

    fn on_timer(&self, me: &mut Context<Self>, _silence: &str) {
        let heard = me.disk().heard;
        me.atomic(|me| {
            me.store(Role { heard, is_active: true });
            me.announce("invoice", heard + 1);
        });
    }
}

/// Once the primary is dead, the standby must issue an invoice.
struct TakesOver;

impl Monitor for TakesOver {
    type State = bool; // Whether it has.

    fn on_kill(&self, me: &mut Watch<Self>, node: &str) {
        if node == "primary" && !me.state {
            me.owe("an invoice from the standby");
        }
    }

    fn on_fact(&self, me: &mut Watch<Self>, fact: &Fact<'_>) {
        if fact.from == "standby" {
            me.state = true;
            me.settle();
        }
    }
}
