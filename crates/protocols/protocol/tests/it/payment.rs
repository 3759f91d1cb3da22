use std::collections::BTreeSet;

use crewlab_protocol::monitors::{Answered, AtMostOnce};
use crewlab_protocol::{Context, Node, System, assert_proved};

const ORDER: u32 = 7;

/// Asks for its order to be charged until it hears that it was.
struct Shop;

impl Node for Shop {
    type State = ();
    type Disk = bool; // Whether the order is paid.
    type Message = u32;

    fn on_start(&self, me: &mut Context<Self>) {
        if !me.disk() {
            me.announce("ordered", ORDER);
            self.on_timer(me, "retry");
        }
    }

    fn on_timer(&self, me: &mut Context<Self>, timer: &str) {
        me.send("bank", ORDER);
        me.set_timer(timer);
    }

    fn on_message(&self, me: &mut Context<Self>, _bank: &str, order: u32) {
        me.announce("paid", order);
        me.store(true);
        me.cancel_timer("retry");
    }
}

/// Uses the number of an order as its idempotency key.
struct Bank;

impl Node for Bank {
    type State = ();
    type Disk = BTreeSet<u32>;
    type Message = u32;

    fn on_message(&self, me: &mut Context<Self>, shop: &str, order: u32) {
        let mut charged = me.disk().clone();
        if charged.insert(order) {
            // Without `atomic`, a crash between these two charges the order twice.
            me.atomic(|me| {
                me.announce("charged", order);
                me.store(charged);
            });
        }
        me.send(shop, order);
    }
}

#[test]
fn an_order_is_charged_once() {
    let payment = System::new("payment").node("shop", Shop).node("bank", Bank);
    let payment = payment.monitor("once", AtMostOnce::new("charged"));
    assert_proved(&payment.monitor("answered", Answered::new("ordered", "paid")));
}
