//! The words that every crewlab model shares.
//!
//! A [`Model`] turns a schedule of faults into a [`Report`] of [`Verdict`]s, and writes what
//! happened into a [`Chain`] so that a replay can be compared with it. That is all that receipts,
//! sampling and shrinking need.
//!
//! ```
//! use crewlab_model::{Chain, Model, Outcome, Rejected, Report, Verdict};
//!
//! /// Sends one message three times. A fault loses one of the attempts.
//! struct Retry;
//!
//! impl Model for Retry {
//!     type Fault = u64;
//!
//!     fn verdict_ids(&self) -> Vec<String> {
//!         vec!["heard".into()]
//!     }
//!
//!     fn horizon(&self) -> u64 {
//!         3
//!     }
//!
//!     fn run(&self, lost: &[u64], chain: &mut Chain) -> Result<Report, Rejected> {
//!         let verdict = match (1..=3).find(|attempt| !lost.contains(attempt)) {
//!             Some(attempt) => {
//!                 chain.record(attempt, b"heard");
//!                 Verdict::pass("heard", format!("attempt {attempt} arrived"))
//!             }
//!             None => Verdict::fail("heard", "every attempt was lost").at(3),
//!         };
//!         Ok(Report::new(vec![verdict]))
//!     }
//! }
//!
//! assert_eq!(Retry.judge(&[1, 2])?, [Outcome::Pass]);
//! assert_eq!(Retry.judge(&[1, 2, 3])?, [Outcome::Fail]);
//! # Ok::<(), Rejected>(())
//! ```

mod chain;
mod digest;
mod model;
mod moment;
mod stepwise;
mod verdict;

pub use chain::{Chain, ChainPoint};
pub use digest::{Digest, ParseDigestError};
pub use model::{Model, Rejected, Report};
pub use moment::{Moment, TimeUnit};
pub use stepwise::{Key, Stepwise};
pub use verdict::{Outcome, Verdict};
