//! Ready-made monitors, and a client to go with them.
//!
//! Each monitor watches facts by name, and demands that some run announce one: a misspelt name
//! leaves the result undecided, and never proved.

mod client;
mod counting;
mod linearizable;

pub use self::client::{Client, ClientMessage};
pub use self::counting::{Agreement, Answered, AtMostOnce, ExactlyOnce};
pub use self::linearizable::{Linearizable, Register, RegisterOperation, Sequential};

/// The fact that a client announces when it begins an operation, with the operation.
pub const CALL: &str = "call";

/// The fact that a client announces when its operation ends, with the result.
pub const RETURN: &str = "return";
