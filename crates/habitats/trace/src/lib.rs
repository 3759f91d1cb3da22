//! What a habitat run reports, as plain data.
//!
//! Each tick logs [`Signal`]s and [`Activation`]s, and leaves a [`Snapshot`] and [`Costs`]. A
//! [`Frame`] holds all that for one tick, and a [`RunResult`] for a whole run. The engine produces
//! these records and the auditor checks them, and neither needs the other's code. They serialize
//! to Platonik's canonical JSON.
//!
//! ```
//! use crewlab_trace::{Category, Costs};
//!
//! let mut costs = Costs::default();
//! costs[Category::Loading] += 1472;
//! costs[Category::Checking] += 41;
//! assert_eq!((costs.checking, costs.work()), (41, 1513));
//! ```

mod costs;
mod frame;
mod hash;
mod log;
mod snapshot;

pub use costs::{Category, Costs};
pub use frame::{Frame, RunResult, Service, Status, protocol};
pub use hash::{Hash, ParseHashError};
pub use log::{Activation, Failure, Signal, SignalEntry, SignalOutcome};
pub use snapshot::{
    Assembly, BeaconState, Birth, CellState, ConstructionState, Delivery, Edit, Snapshot,
    StockState, Store, Switch,
};
