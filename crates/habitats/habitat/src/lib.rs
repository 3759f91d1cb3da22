//! A habitat with its contract, as a model: run it under faults, grade it, and prove that you did.
//!
//! A [`Habitat`] joins an experiment, a contract and the names that explanations use. A [`HabitatRun`] of it
//! can pause at any tick and be graded there, and ends in a receipt of a few kibibytes. [`verify`]
//! replays a receipt once, with an independent auditor watching. In a [`Drive`], some cells are
//! told what to do from outside. The feature `save` adds saves on disk.
//!
//! ```
//! use crewlab_experiment::*;
//! use crewlab_grade::Contract;
//! use crewlab_model::Outcome;
//! use crewlab_receipt::Receipt;
//! use crewlab_habitat::{Habitat, verify};
//!
//! let mut world = Experiment::new(3, 3, 10);
//! world.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! world.cells.push(Cell::new(CellId(1), Point::new(0, 0), Program::idle()));
//! let habitat = Habitat::new(world.validate(Limits::CREWLAB)?, Contract::default(), Names::default())?;
//!
//! let mut run = habitat.start_run(&[Fault::Crash { cell: CellId(1), tick: 2 }], &mut ())?;
//! run.advance(4, &mut ());
//! assert_eq!(run.outcomes(), [Outcome::Unknown]);
//! run.advance(10, &mut ());
//! let bytes = run.receipt().expect("the run is over").to_bytes();
//!
//! assert_eq!(verify(&Receipt::from_bytes(&bytes)?)?.outcomes(), [Outcome::Pass]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chain_writer;
mod drive;
mod driven_cell;
mod error;
mod executions;
mod explore;
#[cfg(feature = "family")]
pub mod family;
mod habitat;
mod run;
#[cfg(feature = "save")]
pub mod save;
mod submission;
mod verify;
mod wire;

pub use drive::Drive;
pub use driven_cell::{DrivenCell, Sense};
pub use error::Error;
pub use executions::executions;
pub use explore::{Bounded, Bounds};
pub use habitat::Habitat;
pub use run::HabitatRun;
pub use submission::Submission;
pub use verify::verify;
