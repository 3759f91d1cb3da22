//! What a kind of model provides so that every crewlab command serves it. It does no I/O.
//!
//! A [`Family`] opens an [`Input`] or a receipt as a [`Subject`], which can be run, explored, shrunk
//! and drawn. A [`Registry`] finds the family of a file. Files are read and programs are started by
//! the [`Host`] in the [`Options`].
//!
//! [`ModelFamily`] is a whole family for any [`Model`] whose settings serde can read and write.
//! Implement the two traits yourself for a file format, flags, a search or a page of your own.
//!
//! ```
//! use crewlab_family::*;
//!
//! /// Sends one message this many times. A fault loses one attempt.
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Retry {
//!     attempts: u64,
//! }
//!
//! impl Model for Retry {
//!     type Fault = u64;
//! #   fn verdict_ids(&self) -> Vec<String> { vec!["heard".into()] }
//! #   fn horizon(&self) -> u64 { self.attempts }
//!     fn run(&self, lost: &[u64], _: &mut Chain) -> Result<Report, Rejected> {
//!         let heard = (1..=self.attempts).any(|attempt| !lost.contains(&attempt));
//!         Ok(Report::new(vec![Verdict::new("heard", Outcome::of(heard), "one must arrive")]))
//!     }
//!
//!     fn faults(&self, lost: &[u64]) -> Vec<u64> {
//!         (lost.last().map_or(1, |last| last + 1)..=self.attempts).collect()
//!     }
//! }
//!
//! let registry = Registry::default().with(ModelFamily::<Retry>::new("retry"));
//! let input = Input::new("twice.yaml", "{kind: retry, attempts: 2}");
//! let subject = registry.open(&input, &Options::default())?;
//!
//! let found = subject.explore(&Query::default(), &Limits::default())?;
//! let run = subject.run(&Schedule::of(&found.counterexamples[0].schedule)?)?;
//! assert_eq!(registry.replay(&run.receipt, &Options::default())?.run.outcome(), Outcome::Fail);
//! # Ok::<(), Error>(())
//! ```

mod case;
mod choices;
mod compare;
mod diff;
mod error;
mod exploration;
mod family;
mod file_kind;
pub mod gate;
mod host;
mod input;
mod kind;
mod model_family;
mod options;
mod query;
mod registry;
mod run;
mod saved;
mod schedule;
mod so_far;
mod subject;

pub use crewlab_explore::Limits;
pub use crewlab_model::{
    Chain, Key, Model, Moment, Outcome, Rejected, Report, Stepwise, TimeUnit, Verdict,
};
pub use crewlab_receipt::Receipt;
pub use crewlab_source::Diagnostic;
pub use crewlab_view::{FaultMap, Page, Parting, Replay, Span};

pub use case::Case;
pub use choices::{Choice, Choices};
pub use compare::{Comparison, Shift, compare};
pub use diff::{Change, Diff, Side, diff};
pub use error::{Error, Result};
pub use exploration::{Counterexample, Exploration, Shrunk, explored, shrink};
pub use family::{Example, Family, PROOF_MAGIC, Proof, Save};
pub use file_kind::FileKind;
pub use host::{Host, Process, Program};
pub use input::{COMMAND_PREFIX, EXAMPLE_PREFIX, Input, Origin, command_of, example_name};
pub use kind::{Flag, Kind, Scope, Takes};
pub use model_family::ModelFamily;
pub use options::Options;
pub use query::{Query, Strategy};
pub use registry::{Registry, unknown_extension};
pub use run::Run;
pub use saved::{SavedExploration, exploration_page};
pub use schedule::Schedule;
pub use so_far::{Progress, RunSoFar};
pub use subject::{Subject, Timeline};
