//! World files: a habitat, its names and its contract, in TOML that people write.
//!
//! [`World::load`] reads one, and [`World::to_toml`] writes any valid experiment as one that reads
//! back to the same canonical bytes. The crate opens no file itself: a world that extends another
//! or names a `.rules` file asks the caller's loader for it.
//!
//! ```
//! use crewlab_source::Source;
//! use crewlab_worldfile::{World, beside};
//!
//! let text = r#"
//! map = "A B"
//!
//! [cells]
//! caller = { at = "A", program = "every 4 ticks do send 1 to 0" }
//! hearer = { at = "B", program = "when message from 0 do take 0 into m0" }
//!
//! [links]
//! call = { from = "caller.0", to = "hearer.0", delay = 2 }
//!
//! [promises]
//! heard = "eventually hearer.m0 is 1 by tick 3"
//! "#;
//! let from_disk = |from: &Source, name: &str| Source::read(&beside(from, name));
//! let world = World::load(&Source::new("call.toml", text), from_disk)?;
//! assert_eq!(world.names.of(world.experiment.links[0].to_cell), "hearer");
//!
//! let again = World::load(&Source::new("again.toml", world.to_toml()), from_disk)?;
//! assert_eq!((again.experiment, again.contract), (world.experiment, world.contract));
//! # Ok::<(), crewlab_source::Diagnostics>(())
//! ```

mod document;
mod read;
mod review;
mod submission;
mod world;
mod write;

pub use document::{beside, standalone};
pub use review::{Expansion, ProgramReport};
pub use world::World;

/// A map whose order is that of insertion, so that results never depend on hashes.
type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type Set<K> = indexmap::IndexSet<K, foldhash::fast::RandomState>;
