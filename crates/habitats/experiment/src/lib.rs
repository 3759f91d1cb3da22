//! A habitat as it is declared, before anything runs.
//!
//! An [`Experiment`] is plain data: a grid, its cells and stations, the links between them and a
//! budget. [`Experiment::validate`] reports all that is wrong with one, or gives a
//! [`ValidExperiment`], which is what the engine takes. A [`Fault`] is something that goes wrong
//! during a run. Records serialize to canonical JSON, whose length a run pays for.
//!
//! ```
//! use crewlab_experiment::{Beacon, BeaconId, Cell, CellId, Experiment, Limits, Point, Program};
//!
//! let mut experiment = Experiment::new(3, 3, 10);
//! experiment.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! experiment.cells.push(Cell::new(CellId(1), Point::new(3, 0), Program::idle()));
//!
//! let refusal = experiment.clone().validate(Limits::CREWLAB).unwrap_err();
//! assert_eq!(refusal.0[0].path.as_deref(), Some("cells[0].position"));
//!
//! experiment.cells[0].position.x = 2;
//! let valid = experiment.validate(Limits::CREWLAB)?;
//! assert_eq!(valid.canonical_len(), valid.canonical_bytes().len() as u64);
//! # Ok::<(), crewlab_source::Diagnostics>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod check;
mod fault;
mod geometry;
mod ids;
mod index;
mod limits;
mod names;
mod read;
mod records;
mod valid;

pub use check::check_version;
pub use crewlab_rules::{
    BlueprintId, Heading, Port, Program, Slot, StockId, ValveId, canonical_bytes, canonical_len,
};
pub use fault::{Fault, FaultKind};
pub use geometry::{Edge, Point};
pub use ids::{BeaconId, CellId, DepotId, Kind, LinkId, Named, SourceId, SparkId, TokenId};
pub use index::Index;
pub use limits::Limits;
pub use names::Names;
pub use records::{
    Beacon, Blueprint, Body, Cell, Construction, Depot, Endpoint, Event, EventBody, Experiment,
    Link, Source, Spark, Stock, Valve,
};
pub use valid::ValidExperiment;

/// A moment of a run. Tick 0 is the world as loaded, and cells first act in tick 1.
pub type Tick = u32;

/// The newest version of the format that can be read.
pub const VERSION_MAX: u32 = 4;

/// The version of an experiment that does not say, and in which no cell edits a child.
pub const VERSION_DEFAULT: u32 = 3;

/// How many signals may be pending when an experiment does not say.
pub const QUEUE_CAPACITY_DEFAULT: u32 = 128;
