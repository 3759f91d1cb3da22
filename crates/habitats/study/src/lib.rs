//! Studies that a stranger can admit.
//!
//! A study compares submitted programs on frozen worlds, under a declared allowance of engine
//! executions. Its directory holds a protocol, `study.toml`, and nothing about it is written in Rust.
//! A [`Study`] takes [`Submission`]s, runs the stages, and leaves a record from which
//! [`Study::admit`] recomputes every claim. For a contest, each entrant gets a [`Study::kit`] and makes
//! [`Call`]s, and a [`Ranking`] compares them on cases that were hidden.
//!
//! ```
//! use std::path::Path;
//!
//! use crewlab_source::{Diagnose, Diagnostics, Source};
//! use crewlab_study::{Study, Submission};
//! use crewlab_habitat::Habitat;
//! use crewlab_worldfile::World;
//!
//! # let scratch = tempfile::tempdir()?;
//! # let directory = scratch.path();
//! std::fs::write(directory.join("study.toml"), r#"
//!     name = "rest"
//!     training = ["room"]
//!     transfer = []
//!     roles = ["walker"]
//!     slots = 1
//!     arms = [{ name = "open", editable = ["walker"] }]
//! "#)?;
//! let open_case = |_: &Path, _contract: Option<&str>| {
//!     let world = World::parse(&Source::new("room.toml", r#"
//!         map = "W.B"
//!         cells.walker = { at = "W", program = "do turn left" }
//!         beacons.lamp = { at = "B", accepts = 1 }
//!     "#))?;
//!     Habitat::new(world.experiment, world.contract, world.names).map_err(|error| Diagnostics(error.diagnostics()))
//! };
//!
//! let study = Study::open(directory, &open_case)?;
//! study.submit(None, Submission::new([("walker.rules".into(), "do wait".into())]))?;
//! let summary = study.run()?;
//! assert!(summary.arms[0].slots[0].training_work < summary.reference.training[0].work);
//! assert_eq!(study.admit()?.summary, summary);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod account;
mod admit;
mod answers;
mod brief;
mod budget;
mod capacity;
mod check;
mod cold;
mod declared;
mod directory;
mod edit;
mod entrant;
mod entry;
mod error;
mod findings;
mod forgery;
mod fork;
mod freeze;
mod handout;
mod hidden;
mod ledger;
mod page;
mod plan;
mod practice;
mod probe;
mod procedure;
mod proof;
mod protocol;
mod ranking;
mod record;
mod report;
mod roles;
mod seed;
mod selected;
mod study;
mod submission;
mod summary;
mod trajectory;
mod transcript;
mod witness;
mod worlds;

pub use admit::Admission;
pub use brief::Brief;
pub use capacity::CapacityResult;
pub use directory::OpenCase;
pub use entrant::Answer;
pub use entry::{Call, Exchange, Submission};
pub use error::Error;
pub use practice::{Practice, PracticeCase};
pub use ranking::{Ranking, Results, Score, Table};
pub use study::Study;
pub use summary::{
    ArmResult, CaseResult, Hidden, HiddenCase, Phase, Reference, Slot, SlotState, Summary,
    VariantResult,
};
pub use transcript::Transcript;
