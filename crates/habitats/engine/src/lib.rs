//! Runs a habitat, one tick at a time.
//!
//! An [`Engine`] is an experiment made ready to run. It never changes during a run, so threads can
//! share it. A [`State`] is all that does change: flat, cheap to copy, and enough to stop and resume
//! at any tick. What happens goes to an [`Observer`], which costs nothing for the events that it
//! ignores, and a [`View`] reads a state. Faults strike between ticks, one at a time or from a
//! [`Schedule`].
//!
//! ```
//! use crewlab_engine::{Engine, Schedule};
//! use crewlab_experiment::*;
//! use crewlab_rules::{Action, Relative, Rule};
//!
//! let walker = Program::new([Rule::new([], Action::Move { direction: Relative::Forward })]);
//! let mut experiment = Experiment::new(9, 3, 5);
//! experiment.beacons.push(Beacon::new(BeaconId(1), Point::new(8, 2), true));
//! experiment.cells.push(Cell::new(CellId(1), Point::new(0, 0), walker));
//! let engine = Engine::new(&experiment.validate(Limits::CREWLAB)?);
//! let end = |schedule: &Schedule| {
//!     let state = engine.run(schedule, &mut ());
//!     engine.view(&state).cell(CellId(1)).map(|cell| cell.position().x)
//! };
//!
//! let edge = Edge::between(Point::new(1, 0), Point::new(2, 0));
//! let jam = Schedule::new(engine.experiment(), &[Fault::Block { edge, tick: 1, ticks: 2 }])?;
//! assert_eq!(end(&Schedule::NONE), Some(5));
//! assert_eq!(end(&jam), Some(3));
//! # Ok::<(), crewlab_source::Diagnostics>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod action;
mod activation;
mod crew;
mod decision;
mod driving;
mod engine;
mod faults;
mod observer;
mod order;
mod recorder;
mod rivals;
mod roster;
mod snapshot;
mod start;
mod state;
mod tick;
mod view;

pub use crewlab_construct::Edit;
pub use engine::Engine;
pub use faults::Schedule;
pub use observer::{Effect, Observer};
pub use order::{ActivationOrder, activation_key};
pub use recorder::Recorder;
pub use rivals::{Access, Rivals};
pub use state::State;
pub use view::{CellView, View};
