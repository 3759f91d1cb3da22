//! A receipt is a claim about a run, small enough to pass around and checked by running it again.
//!
//! A [`Receipt`] holds a model's input, a schedule, the verdicts and costs that they gave, and up to
//! 32 points of a hash chain over the events. It holds no trace. [`Receipt::replay`] runs the model
//! again and names the first stretch of time that differs.
//!
//! ```
//! use crewlab_model::{Chain, Model, Outcome, Rejected, Report, Verdict};
//! use crewlab_receipt::Receipt;
//!
//! /// Sends a message this many times. A fault loses one attempt.
//! struct Retry(u8);
//!
//! impl Model for Retry {
//!     type Fault = u8;
//! #   fn verdict_ids(&self) -> Vec<String> { vec!["heard".into()] }
//! #   fn horizon(&self) -> u64 { self.0.into() }
//!     fn run(&self, lost: &[u8], chain: &mut Chain) -> Result<Report, Rejected> {
//!         let heard = (1..=self.0).find(|attempt| !lost.contains(attempt));
//!         heard.inspect(|&attempt| chain.record(attempt.into(), b"heard"));
//!         Ok(Report::new(vec![Verdict::new("heard", Outcome::of(heard.is_some()), "")]))
//!     }
//! }
//!
//! let (receipt, _) = Receipt::issue("retry", vec![3], &Retry(3), &[1])?;
//! let bytes = receipt.to_bytes();
//!
//! // Someone else rebuilds the model from the receipt alone.
//! let claim = Receipt::from_bytes(&bytes)?;
//! assert_eq!(claim.replay(&Retry(claim.input()[0]))?.outcome(), Outcome::Pass);
//! assert!(claim.replay(&Retry(1)).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod receipt;
mod wire;

pub use error::Error;
pub use receipt::Receipt;
