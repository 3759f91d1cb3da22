//! Tells a habitat's run in words.
//!
//! A [`Story`] is an experiment, its names and a schedule of faults. Each question put to it runs
//! the engine again with an observer, so nothing is stored for each tick: the
//! [`timeline`](Story::timeline), the [`picture`](Story::picture) at a tick, one cell's
//! [`turns`](Story::turns), [`why`](Story::why) it chose a rule, and where the
//! [`work`](Story::work) went. Rules are numbered from 1.
//!
//! ```
//! use crewlab_experiment::{Beacon, BeaconId, Cell, CellId, Experiment, Limits, Names, Point};
//! use crewlab_story::Story;
//!
//! let program = "when blocked forward do turn back\notherwise move forward".parse()?;
//! let mut experiment = Experiment::new(3, 3, 4);
//! experiment.beacons.push(Beacon::new(BeaconId(1), Point::new(2, 2), true));
//! experiment.cells.push(Cell::new(CellId(1), Point::new(0, 0), program));
//! let story = Story::new(&experiment.validate(Limits::CREWLAB)?, &Names::default(), &[])?;
//!
//! let first = story.timeline().next().unwrap();
//! assert_eq!((&*first.who, &*first.detail), ("cell 1", "moves east to (1, 0)"));
//! let why = story.why(story.find_cell("1")?, 1)?;
//! assert_eq!(why.passed_over[0].because, "the way forward is open");
//! # Ok::<(), crewlab_source::Diagnostics>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod picture;
mod recorder;
mod sensed;
mod story;
mod timeline;
mod turns;
mod words;
mod work;

pub use picture::{Marker, Picture};
pub use recorder::SenseRecorder;
pub use sensed::Sensed;
pub use story::Story;
pub use turns::{PassedOver, Stretch, Turn, Why};
pub use work::{Spending, Work};
