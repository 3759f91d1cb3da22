//! Cells building cells: stocks of material, assemblies, edits and births.
//!
//! A [`Catalog`] is what never changes, and a [`Workshop`] is what does. As in the physical world,
//! a change is planned, then paid for by the caller, then committed. Stocks, blueprints and cells
//! are addressed by their position in the experiment's lists.
//!
//! ```
//! use crewlab_construct::{Catalog, Workshop};
//! use crewlab_experiment::*;
//! use crewlab_rules::Stage;
//! use crewlab_world::{Layout, Physics};
//!
//! let home = Point::new(0, 0);
//! let child = Cell::new(CellId(2), Point::new(1, 0), Program::idle());
//! let mut experiment = Experiment::new(3, 3, 9);
//! experiment.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! experiment.cells.push(Cell::new(CellId(1), home, Program::idle()));
//! experiment.construction = Some(Construction {
//!     stocks: vec![Stock { id: StockId(1), position: home, units: vec![TokenId(5)] }],
//!     blueprints: vec![Blueprint { id: BlueprintId(1), body: Body { cell: child, links: vec![] } }],
//! });
//! let experiment = experiment.validate(Limits::CREWLAB)?;
//! let (layout, catalog) = (Layout::new(&experiment), Catalog::new(&experiment));
//! let (mut world, mut workshop) = (Physics::new(&layout), Workshop::new(&experiment));
//!
//! let gathering = workshop.plan_gather(&layout, &world, 0, 0)?;
//! workshop.gather(&mut world, gathering);
//! while let Ok(labour) = workshop.plan_build(&catalog, &layout, &world, 0, 0) {
//!     workshop.build(&catalog, &layout, &mut world, labour);
//! }
//! assert_eq!(workshop.stage(&catalog, 0), Stage::Ready);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod catalog;
mod edits;
mod workshop;

pub use catalog::Catalog;
pub use edits::{Edit, Request, Variant};
pub use workshop::{Gathering, Labour, Progress, Task, Workshop};

/// The most bytes of a body that one `build` copies.
pub const CHUNK_BYTES: u64 = 32;
