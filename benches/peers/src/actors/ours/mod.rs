//! The protocols as crewlab's guide would write them.

pub mod commit;
pub mod history;
pub mod paxos;
pub mod register;

use crewlab_protocol::{Context, Node};
use serde::Serialize;

fn names(prefix: &str, count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("{prefix}{number}")).collect()
}

fn tell_others<N: Node>(me: &mut Context<N>, everyone: &[String], message: impl Serialize) {
    let name = me.name();
    everyone.iter().filter(|other| ***other != *name).for_each(|other| me.send(other, &message));
}
