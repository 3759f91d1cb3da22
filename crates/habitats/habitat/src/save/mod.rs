//! Pauses a habitat on disk, and resumes it with the very result of an unbroken run.
//!
//! A save holds a habitat, its faults, and the ticks that it was advanced to. It holds no state of
//! the world, so there is none to trust: each command of [`Saves`] replays the history once, checks
//! every advance on the way, and goes on from there in the same execution. What it finds is a
//! [`SaveStatus`].
//!
//! ```
//! use crewlab_experiment::*;
//! use crewlab_grade::Contract;
//! use crewlab_habitat::save::{Guard, Saves};
//! use crewlab_habitat::Habitat;
//!
//! let mut world = Experiment::new(3, 3, 10);
//! world.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! world.cells.push(Cell::new(CellId(1), Point::new(0, 0), Program::idle()));
//! let habitat = Habitat::new(world.validate(Limits::CREWLAB)?, Contract::default(), Names::default())?;
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (here, there) = (scratch.path().join("here"), scratch.path().join("there"));
//! let saves = Saves::default();
//! saves.init(&here, &habitat, &[])?;
//! saves.advance(&here, 4, &Guard::default())?;
//!
//! saves.import(&saves.export(&here)?, &there)?;
//! let end = saves.advance(&there, 10, &Guard::default())?;
//! assert_eq!(end.receipt, habitat.run_through(&[], &mut ())?.receipt());
//! assert_eq!(saves.status(&here)?.tick(), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod branch;
mod error;
mod exchange;
mod log;
mod platonik;
mod player;
mod save_status;
mod saves;
mod wire;

pub use crewlab_save::{Guard, RequestId};

pub use error::Error;
pub use log::LogEntry;
pub use platonik::PlatonikReport;
pub use save_status::{Pending, SaveStatus};
pub use saves::Saves;

/// What the journal of a habitat calls its kind.
pub const KIND: &str = "habitat/1";
