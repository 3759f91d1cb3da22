//! Two-phase commit: a booking takes a flight and a hotel, or neither.
//!
//! A shard that has voted yes holds its lock until it hears the outcome. If the coordinator is killed
//! it holds it for ever; and if it gives up waiting, it may abort what the other has committed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::monitors::{Agreement, Answered};
use crate::{Context, Node, System};

const SHARDS: [&str; 2] = ["flights", "hotels"];

/// What a shard does when it has voted yes and hears nothing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum InDoubt {
    AsksAgain,
    Aborts,
}

pub(super) fn system(in_doubt: InDoubt) -> System {
    let system = System::new("two-phase commit").node("coordinator", Coordinator);
    (SHARDS.iter().fold(system, |system, name| system.node(name, Shard(in_doubt))))
        .monitor("all-or-nothing", Agreement::new("outcome"))
        .monitor("unlocked", Answered::new("locked", "unlocked"))
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Commit,
    Abort,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Prepare,
    Yes,
    No,
    Decided(Outcome),
}

struct Coordinator;

impl Coordinator {
    fn decide(me: &mut Context<Self>, outcome: Outcome) {
        me.store(Some(outcome));
        SHARDS.iter().for_each(|shard| me.send(shard, Message::Decided(outcome)));
        me.state.clear();
        me.cancel_timer("deadline");
    }
}

impl Node for Coordinator {
    type State = BTreeSet<String>; // Who has voted yes.
    type Disk = Option<Outcome>;
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        if me.disk().is_none() {
            SHARDS.iter().for_each(|shard| me.send(shard, Message::Prepare));
            me.set_timer("deadline");
        }
    }

    fn on_message(&self, me: &mut Context<Self>, shard: &str, vote: Message) {
        match (*me.disk(), vote) {
            (Some(outcome), Message::Yes) => me.send(shard, Message::Decided(outcome)),
            (None, Message::Yes) => {
                me.state.insert(shard.to_owned());
                if me.state.len() == SHARDS.len() {
                    Self::decide(me, Outcome::Commit);
                }
            }
            (None, Message::No) => Self::decide(me, Outcome::Abort),
            _ => {}
        }
    }

    fn on_timer(&self, me: &mut Context<Self>, _deadline: &str) {
        Self::decide(me, Outcome::Abort);
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Booking {
    #[default]
    Unknown,
    Locked,
    Over,
}

struct Shard(InDoubt);

impl Shard {
    fn finish(me: &mut Context<Self>, outcome: Outcome) {
        me.atomic(|me| {
            me.store(Booking::Over);
            me.announce("outcome", outcome);
            me.announce("unlocked", me.name());
        });
        me.cancel_timer("doubt");
    }
}

impl Node for Shard {
    type State = ();
    type Disk = Booking;
    type Message = Message;

    fn on_start(&self, me: &mut Context<Self>) {
        if *me.disk() == Booking::Locked {
            me.send("coordinator", Message::Yes);
            me.set_timer("doubt");
        }
    }

    fn on_message(&self, me: &mut Context<Self>, coordinator: &str, message: Message) {
        match (*me.disk(), message) {
            (Booking::Unknown, Message::Prepare) if me.choose([true, false]) => {
                me.atomic(|me| {
                    me.store(Booking::Locked);
                    me.announce("locked", me.name());
                });
                self.on_start(me);
            }
            (Booking::Unknown, Message::Prepare) => {
                Self::finish(me, Outcome::Abort);
                me.send(coordinator, Message::No);
            }
            (Booking::Unknown | Booking::Locked, Message::Decided(outcome)) => {
                Self::finish(me, outcome);
            }
            _ => {}
        }
    }

    fn on_timer(&self, me: &mut Context<Self>, _doubt: &str) {
        match self.0 {
            InDoubt::AsksAgain => self.on_start(me),
            InDoubt::Aborts => Self::finish(me, Outcome::Abort),
        }
    }
}
