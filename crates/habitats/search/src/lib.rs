//! Finds cheaper programs for a crew, and proves them against faults.
//!
//! A [`Task`] names the cases that a crew must win and the roles whose programs may change. A
//! [`Search`] edits those programs for least work. Before it believes a candidate, it tries it on
//! [variations](Variation) of the cases and, if its [`Plan`] demands a tolerance, has the explorer
//! prove it; whatever breaks the candidate joins the training set. A [`Checkpoint`] holds the
//! [`Findings`], and all that is needed to go on. A [`Sweep`] runs one world over ranges of
//! parameters.
//!
//! ```
//! use crewlab_experiment::*;
//! use crewlab_search::{Budget, Plan, Search, Task};
//! use crewlab_habitat::Habitat;
//!
//! // Nothing is asked of this cell, yet it paces up and down.
//! let pacing = "when blocked forward do turn back\ndo move forward".parse()?;
//! let mut world = Experiment::new(3, 3, 10);
//! world.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! world.cells.push(Cell::new(CellId(1), Point::new(0, 0), pacing));
//! let case = Habitat::new(world.validate(Limits::CREWLAB)?, Default::default(), Names::default())?;
//!
//! let task = Task::new(vec![("yard".to_owned(), case)], &["1"])?;
//! let mut search = Search::new(task, Plan::default(), None)?;
//! search.run(&Budget::default().evaluations(1_000), |_| {})?;
//!
//! let findings = search.checkpoint().findings();
//! assert_eq!(findings.rows[0].programs[0].program, Program::idle());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod budget;
mod checkpoint;
mod dice;
mod edit;
mod error;
mod findings;
mod island;
mod judge;
mod page;
mod plan;
mod review;
mod search;
mod setup;
mod shards;
mod state;
mod submission;
mod sweep;
mod task;
mod vary;
mod walk;

pub use budget::Budget;
pub use checkpoint::Checkpoint;
pub use error::Error;
pub use findings::{Findings, Improvement, Row};
pub use plan::{Plan, Variation};
pub use search::Search;
pub use sweep::{Axis, Sweep};
pub use task::{RoleProgram, Task};
