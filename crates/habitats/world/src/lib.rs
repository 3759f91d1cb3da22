//! The physical side of a habitat: the grid, the cells on it, sparks, stations and the work meter.
//!
//! A [`Layout`] is what never changes, and a [`Physics`] is what does. Nothing here knows a program
//! or a message. A change is two calls: one finds whether it is possible and gives a token, and the
//! other takes the token and commits. Between them the caller pays the [`Meter`], so nothing ever
//! needs to be undone. Things are addressed by their position in the experiment's lists.
//!
//! ```
//! use crewlab_experiment::{Beacon, BeaconId, Cell, CellId, Experiment, Heading, Limits, Point, Program};
//! use crewlab_world::{Layout, Physics};
//!
//! let mut experiment = Experiment::new(3, 3, 1);
//! experiment.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! experiment.cells.push(Cell::new(CellId(1), Point::new(0, 0), Program::idle()));
//! let layout = Layout::new(&experiment.validate(Limits::CREWLAB)?);
//! let mut world = Physics::new(&layout);
//!
//! assert!(world.plan_step(&layout, 0, Heading::North).is_err());
//! let step = world.plan_step(&layout, 0, Heading::South)?;
//! world.step(&layout, step);
//! assert_eq!(world.cell(0).position(), Point::new(0, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod barriers;
mod bits;
mod cell;
mod grid;
mod holding;
mod layout;
mod meter;
mod physics;
mod prefetch;
mod sparks;
mod stations;

pub use barriers::Barriers;
pub use cell::LiveCell;
pub use layout::Layout;
pub use meter::{Allowance, Bill, Meter, Selection, Tab};
pub use physics::{Physics, Step};
pub use sparks::{Handover, Transfer};
pub use stations::Stations;

/// Implements `Clone` so that `clone_from` reuses each field's allocation, as a derived one does
/// not. A search copies states millions of times.
#[doc(hidden)]
#[macro_export]
macro_rules! clone_in_place {
    ($name:ident { $($field:ident),* $(,)? }) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
