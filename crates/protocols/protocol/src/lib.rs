//! Checks nodes written as ordinary code against every order of their messages and every fault.
//!
//! Write each party as a [`Node`], put them in a [`System`] with the [`Monitor`]s that state the
//! promise, and call [`assert_proved`] from a test. If the promise can be broken, the test fails
//! with the story of a short run that breaks it with the fewest faults.
//!
#![doc = concat!("```test_harness\n", include_str!("../tests/it/payment.rs"), "```")]
//!
//! [`Search`] chooses the faults and the budgets, [`Play`] makes a single run, and [`monitors`] has
//! the usual promises ready-made. The code is asked about each step only once; after that a search
//! walks over rows of numbers, so any [`Program`] in any language is checked at about the same speed.

mod arrows;
mod conclude;
mod error;
#[cfg(feature = "examples")]
pub mod examples;
mod explore;
#[cfg(feature = "family")]
pub mod family;
mod json;
mod machine;
mod mermaid;
pub mod monitors;
mod play;
mod player;
mod program;
mod proof;
mod run;
mod rust;
mod sample;
mod search;
mod shrink;
mod space;
mod step;
mod stored_steps;
mod story;
mod summary;
mod table;
mod threads;
mod validate;
mod wire;

pub use arrows::{Arrow, Fate};
pub use conclude::Exploration;
pub use crewlab_explore::{Conclusion, Limits, MaxFaults};
pub use crewlab_model::{Outcome, Verdict};
pub use error::Error;
pub use explore::{Search, assert_proved};
pub use json::Json;
pub use play::Play;
pub use program::{Part, Program};
pub use proof::Proof;
pub use run::{ProtocolRun, Remark, Says, Turn};
pub use rust::{Context, Data, Fact, Monitor, Node, System, Watch, serve};
pub use space::{Reduction, Space};
pub use step::{Action, FaultKind, InFlight, Step, count_faults};
pub use stored_steps::StoredSteps;
pub use summary::summary;
use threads::{has_threads, on_threads};
pub use wire::{
    Description, Event, Message, NO_ERROR, Name, Network, Outgoing, Reply, Request, Watchdog,
};

/// Only places entries. Nothing is read out in the order of a hash.
type Hasher = foldhash::fast::FixedState;
type Map<K, V> = indexmap::IndexMap<K, V, Hasher>;
type Set<T> = indexmap::IndexSet<T, Hasher>;
