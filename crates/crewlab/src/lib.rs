//! Opens any crewlab file as its model.
//!
//! A [`Crewlab`] is the [`Registry`] of crewlab's own families, with the files to find their inputs in. It
//! opens a path as a [`Subject`], which is used in the same way whatever its model, and it verifies
//! receipts and saves from anyone. [`Crewlab::with`] adds a family of your own.
//!
//! This crate re-exports all of `crewlab-family`. What only one model can do is in that model's crate.
//!
//! ```
//! use crewlab::{Crewlab, Outcome, Schedule};
//!
//! let lab = Crewlab::default();
//! let crew = lab.open("example:ports-calm", &lab.options())?;
//! assert_eq!(crew.run(&Schedule::none())?.outcome(), Outcome::Pass);
//!
//! let lost_report = Schedule::from_json(r#"[{"kind": "drop", "link": 44, "tick": 9}]"#)?;
//! let broken = crew.run(&lost_report)?;
//! assert_eq!(broken.report.verdict("acknowledgment").unwrap().result, Outcome::Fail);
//!
//! // The receipt alone is enough to see the same thing.
//! assert_eq!(lab.registry().replay(&broken.receipt, &lab.options())?.run.report, broken.report);
//! # Ok::<(), crewlab::Error>(())
//! ```

mod check;
mod examples;
mod files;
mod identify;
mod open;
mod page;
mod stored;
pub mod study;

use crewlab_colony::family::Colonies;
use crewlab_family::gate::Task;
pub use crewlab_family::*;
use crewlab_habitat::family::Habitats;
use crewlab_protocol::family::Protocols;
use crewlab_scenario::family::{Scenarios, check_genome};

pub use self::check::Checked;
pub use self::open::Crewlab;
pub use self::page::title;
pub use self::stored::Verified;

/// The families that come with crewlab.
impl Default for Crewlab {
    fn default() -> Self {
        let families = Registry::default().with(Habitats).with(Scenarios).with(Colonies);
        Self(
            families
                .with(Protocols::new(crewlab_host::python()))
                .with_worker(Task::Challenge, check_genome)
                .with_worker(Task::Study, study::admit),
        )
    }
}
