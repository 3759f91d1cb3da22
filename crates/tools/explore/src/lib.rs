//! Finds the smallest set of faults that breaks a model, or proves that there is none.
//!
//! An [`Explorer`] searches in one of three ways, and each gives an [`Exploration`]:
//!
//! | Search | Needs | Can prove |
//! |---|---|---|
//! | [`merge_states`](Explorer::merge_states) follows every schedule at once | [`Stepwise`] | yes |
//! | [`enumerate`](Explorer::enumerate) runs every set of the faults in a list, and [`enumerate_open`](Explorer::enumerate_open) every schedule that the model offers | [`Model`] | yes |
//! | [`sample`](Explorer::sample) runs seeded draws | [`Model::faults`] | no |
//!
//! Every [`Counterexample`] has been shrunk, and confirmed by an ordinary run. Unless a clock or a
//! cancellation stops it, a search gives the same result on any number of threads.
//!
//! # Checking a protocol of your own
//!
//! This test file checks two-phase commit. The traits come with this crate; faults also need `serde`.
//!
#![doc = concat!("```test_harness\n", include_str!("../tests/it/two_phase_commit.rs"), "```")]

mod causes;
mod collector;
mod count;
mod counterexample;
mod dice;
mod enumerate;
mod error;
mod exploration;
mod explorer;
mod limits;
mod merged;
mod sample;
mod shards;
mod shrink;
mod space;
mod unsettled;

pub use count::Count;
pub use counterexample::Counterexample;
pub use crewlab_model::{Chain, Key, Model, Outcome, Rejected, Report, Stepwise, Verdict};
pub use dice::Dice;
pub use error::Error;
pub use exploration::{Conclusion, Exploration, Method, SingleFault, Tolerance, VerdictTally};
pub use explorer::Explorer;
pub use limits::{Limits, Progress, Stop};
pub use sample::Sampling;
pub use shrink::{Shrunk, is_minimal};
pub use space::{MaxFaults, Shard, Space};
pub use unsettled::Unsettled;
