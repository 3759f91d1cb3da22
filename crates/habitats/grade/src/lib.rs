//! Says whether a crew kept its word, and if not, what went wrong, where and when.
//!
//! A [`Contract`] is data: a built-in [`Mission`] with its roles, and any [`Promise`]s. A [`Grader`]
//! binds one to a world and folds a run's events into a [`Monitor`], which is small enough to copy
//! at every step of a search. What only explanations need goes into an optional [`Record`].
//!
//! ```
//! use crewlab_engine::{Engine, Schedule};
//! use crewlab_experiment::*;
//! use crewlab_grade::{Claim, Contract, Fact, Grader, Promise};
//!
//! let mut world = Experiment::new(9, 3, 5);
//! world.beacons.push(Beacon::new(BeaconId(1), Point::new(8, 2), true));
//! world.cells.push(Cell::new(CellId(1), Point::new(0, 0), "do move forward".parse()?));
//! let world = world.validate(Limits::CREWLAB)?;
//!
//! let trespass = Fact::At { cell: CellId(1), position: Point::new(3, 0) };
//! let contract = Contract::default().with_promises([Promise::new("keeps-out", Claim::Never(trespass))]);
//! let (engine, grader) = (Engine::new(&world), Grader::new(&contract, &world, Names::default())?);
//!
//! let (mut monitor, mut record) = (grader.monitor(), grader.record());
//! let end = engine.run(&Schedule::NONE, &mut grader.watch(&mut monitor, Some(&mut record)));
//! let verdicts = grader.verdicts(&monitor, &record, engine.view(&end));
//! assert_eq!(verdicts[1].explanation, "broken at tick 3: cell 1 is at (3, 0)");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod ark;
mod bloom;
mod builtin;
mod check_state;
mod construction;
mod contract;
mod grader;
mod mentions;
mod mission;
mod missions;
mod ports;
mod promise;
mod promises;
mod service;
mod table;
mod tags;
mod watch;
mod words;

pub use answer::{AnswerRecord, Milestone};
pub use ark::{ArkRecord, Decision, SumBit};
pub use bloom::{BloomRecord, Candidate, Selection, Trip};
pub use check_state::CheckState;
pub use construction::ConstructionRecord;
pub use contract::{AnswerRoles, ArkRoles, BloomRoles, ConstructionRoles, Contract, Lane, Mission};
pub use grader::{Grader, Monitor, Record};
pub use mentions::Mention;
pub use mission::Heard;
pub use ports::LaneRecord;
pub use promise::{Act, Claim, Comparison, Fact, Number, Promise, Sparks, Station, Trigger};
pub use watch::Watch;
