//! Platonik's full JSON traces, byte for byte.
//!
//! crewlab's own receipts are small claims to be replayed. Platonik's hold every frame, under
//! SHA-256 [`Hash`](struct@Hash)es. This crate writes them on request, and reads those that
//! others wrote: a [`Receipt`] for a finished run, which it verifies and gives a [`Grade`], and a
//! [`Bundle`] of the [`Evidence`] at each pause of a save. They hold no faults, and their size is the
//! world's times its ticks.
//!
//! ```
//! use crewlab_experiment::{Beacon, BeaconId, Cell, CellId, Experiment, Limits, Point, Program};
//! use crewlab_platonik::{Hash, Receipt};
//!
//! let mut experiment = Experiment::new(3, 3, 4);
//! experiment.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! experiment.cells.push(Cell::new(CellId(1), Point::new(0, 0), Program::idle()));
//! let mut receipt = Receipt::issue(&experiment.validate(Limits::PLATONIK)?);
//! assert!(receipt.verify(Limits::PLATONIK)?.passed);
//!
//! // A hash is not a signature, so a forger can recompute it. A fresh run still disagrees.
//! receipt.result.frames[2].state.cells[0].memory[0] = 1;
//! receipt.result_hash = Hash::of(&receipt.result);
//! assert!(receipt.verify(Limits::PLATONIK).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bundle;
mod checkpoint;
mod claim;
mod error;
mod grades;
mod receipt;
mod recording;

pub use bundle::{Bundle, Leg};
pub use checkpoint::{Checkpoint, Evidence};
pub use claim::Claim;
pub use crewlab_trace::Hash;
pub use error::Refusal;
pub use grades::{Grade, GradeHeader};
pub use receipt::{Receipt, Verification};
pub use recording::Recording;

/// The size of the largest receipt or checkpoint that Platonik reads or writes.
pub const TRACE_BYTES_MAX: u64 = 32 * 1024 * 1024;
