//! Shorthand for writing worlds in Rust. A port or slot above 3 panics.

use crewlab_experiment::{
    Beacon, BeaconId, Cell, CellId, Endpoint, Link, LinkId, Point, Port, Program, Slot, Source,
    SourceId, Spark, SparkId,
};
use crewlab_rules::{Action, BitSource, Condition, Relative, Rule};

/// Steps forward.
pub const FORWARD: Action = Action::Move { direction: Relative::Forward };

/// A port, by number.
pub const fn port(number: usize) -> Port {
    Port::ALL[number]
}

/// A slot, by number.
pub const fn slot(number: usize) -> Slot {
    Slot::ALL[number]
}

/// The program that always does `action`.
pub fn always(action: Action) -> Program {
    Program::new([Rule::new([], action)])
}

/// The condition that a slot holds `value`.
pub const fn remembers(number: usize, value: u8) -> Condition {
    Condition::Memory { slot: slot(number), value }
}

/// The condition that a message waits at a port.
pub const fn hears(number: usize) -> Condition {
    Condition::HasMessage { port: port(number), value: true }
}

/// Sends `value` on port 0.
pub const fn say(value: bool) -> Action {
    Action::Send { port: port(0), bit: BitSource::Constant { value } }
}

/// Passes on each message of port 0.
pub fn relay() -> Program {
    let forward = Action::Send { port: port(0), bit: BitSource::Message { port: port(0) } };
    Program::new([Rule::new([hears(0)], forward)])
}

/// Takes each message of port 0 into slot 0.
pub fn listener() -> Program {
    Program::new([Rule::new([hears(0)], Action::TakeMessage { port: port(0), slot: slot(0) })])
}

/// Walks to and fro, carrying sparks from any source to any receiver on its way.
pub fn courier() -> Program {
    let carrying = |value| Condition::Carrying { value };
    let blocked = Condition::Blocked { direction: Relative::Forward, value: true };
    Program::new([
        Rule::new([carrying(false), Condition::AtSource { value: true }], Action::Pickup),
        Rule::new([carrying(true), Condition::AtReceiver { value: true }], Action::Drop),
        Rule::new([blocked], Action::Move { direction: Relative::Back }),
        Rule::new([], FORWARD),
    ])
}

/// A mobile cell that faces east.
pub fn cell(id: u16, (x, y): (u16, u16), program: Program) -> Cell {
    Cell::new(CellId(id), Point::new(x, y), program)
}

/// A beacon that asks for nothing.
pub fn beacon(id: u16, (x, y): (u16, u16), accepts: bool) -> Beacon {
    Beacon::new(BeaconId(id), Point::new(x, y), accepts)
}

/// A source of sparks with these bits, and ids that count up from `first`.
pub fn source(
    id: u16,
    (x, y): (u16, u16),
    first: u32,
    bits: impl IntoIterator<Item = bool>,
) -> Source {
    let sparks = (first..).zip(bits).map(|(id, bit)| Spark { id: SparkId(id), bit }).collect();
    Source { id: SourceId(id), position: Point::new(x, y), sparks }
}

/// A link from port 0 of one cell to port 0 of another, with a delay of one tick.
pub fn link(id: u16, from: u16, to: u16) -> Link {
    Link::new(LinkId(id), Endpoint::Cell { id: CellId(from), port: port(0) }, CellId(to), port(0))
}
