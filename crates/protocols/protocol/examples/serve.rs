//! Serves a protocol to the command line: build this, and run `crewlab explore exec:PATH`.

use crewlab_protocol::monitors::AtMostOnce;
use crewlab_protocol::{Context, Node, System, serve};

struct Shop;

impl Node for Shop {
    type State = ();
    type Disk = ();
    type Message = ();

    fn on_start(&self, me: &mut Context<Self>) {
        me.send("bank", 7);
    }

    fn on_message(&self, _: &mut Context<Self>, _: &str, (): ()) {}
}

/// It charges an order as often as it hears of it.
struct Bank;

impl Node for Bank {
    type State = ();
    type Disk = ();
    type Message = u32;

    fn on_message(&self, me: &mut Context<Self>, _: &str, order: u32) {
        me.announce("charged", order);
    }
}

fn main() -> std::io::Result<()> {
    let nodes = System::new("payment").node("shop", Shop).node("bank", Bank);
    serve(&nodes.monitor("once", AtMostOnce::new("charged")))
}
