//! A small protocol for the tests of runs, stories and proofs.

use crewlab_protocol::monitors::ExactlyOnce;
use crewlab_protocol::{Context, Node, Step, System};

/// Asks for one job, and asks again until it is done.
struct Boss;

impl Node for Boss {
    type State = ();
    type Disk = bool;
    type Message = u8;

    fn on_start(&self, me: &mut Context<Self>) {
        if !me.disk() {
            me.announce("asked", 1);
            self.on_timer(me, "again");
        }
    }

    fn on_timer(&self, me: &mut Context<Self>, timer: &str) {
        me.send("worker", 1);
        me.set_timer(timer);
    }

    fn on_message(&self, me: &mut Context<Self>, _: &str, _: u8) {
        me.store(true);
        me.cancel_timer("again");
    }
}

struct Worker {
    uses_disk: bool,
}

impl Node for Worker {
    type State = bool;
    type Disk = bool;
    type Message = u8;

    fn on_message(&self, me: &mut Context<Self>, boss: &str, job: u8) {
        if !std::mem::replace(&mut me.state, true) && !me.disk() {
            me.atomic(|me| {
                me.announce("done", job);
                me.store(self.uses_disk);
            });
        }
        me.send(boss, job);
    }
}

/// It is sound if the worker remembers its job on its disk, and not only in memory.
pub(crate) fn relay(uses_disk: bool) -> System {
    unwatched(uses_disk).monitor("once", ExactlyOnce::new("asked", "done"))
}

pub(crate) fn unwatched(uses_disk: bool) -> System {
    System::new("relay").node("boss", Boss).node("worker", Worker { uses_disk })
}

pub(crate) fn schedule(steps: serde_json::Value) -> Vec<Step> {
    serde_json::from_value(steps).unwrap()
}
