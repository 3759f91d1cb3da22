//! Checks that a habitat's trace obeys the laws of its world, without the engine's code.
//!
//! Replaying a receipt shows that the engine agrees with itself. An [`Auditor`] is the second
//! opinion. It keeps a shadow of the world, moves it by what each tick logs and by the schedule's
//! faults, and reports the first [`Violation`] of a [`Law`]: a step through a wall, a spark from
//! nowhere, a signal that no link carried. Its memory follows the size of the world, and its time
//! what happens there.
//!
//! It does not choose rules or price them. That a cell took its *first* matching rule, and was
//! charged the exact amount, is what the replay shows.
//!
//! A [`Watcher`] audits a run as it happens, and [`audit_result`] a recorded trace.
//!
//! ```
//! use crewlab_audit::{Law, Watcher, audit_result};
//! use crewlab_engine::{Engine, Schedule};
//! use crewlab_experiment::{Beacon, BeaconId, Cell, CellId, Experiment, Limits, Point, Program};
//!
//! let mut experiment = Experiment::new(3, 3, 10);
//! experiment.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! experiment.cells.push(Cell::new(CellId(1), Point::new(0, 0), Program::idle()));
//! let experiment = experiment.validate(Limits::CREWLAB)?;
//! let engine = Engine::new(&experiment);
//!
//! let mut watcher = Watcher::new(&experiment, &[]);
//! let end = engine.run(&Schedule::NONE, &mut watcher);
//! watcher.check(engine.view(&end))?;
//!
//! let mut forged = engine.record(&Schedule::NONE);
//! forged.frames[4].state.cells[0].position.x = 1;
//! let violation = audit_result(&experiment, &[], &forged).unwrap_err();
//! assert_eq!((violation.law, violation.tick), (Law::Space, 4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod auditor;
mod law;
mod log;
mod shadow;
mod turns;
mod watcher;
mod work;

pub use auditor::{Auditor, audit_result};
pub use law::{Law, Violation};
pub use watcher::Watcher;
