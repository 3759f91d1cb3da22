//! Opens any crewlab file as its model.
//!
//! [`open`] gives a [`Subject`]: a habitat, a scenario or a colony, all used in the same way.
//! Running one under a [`Schedule`] gives a [`Run`], with verdicts and a receipt, and [`verify`]
//! replays a receipt or a save from anyone. This crate does the I/O that the simulating crates leave out.
//!
//! It re-exports the types that its own functions take and give. To name those further inside them,
//! depend on the crate that defines them.
//!
//! ```
//! use crewlab::{Case, Options, Outcome, Schedule};
//!
//! let crew = crewlab::open("example:ports-calm", &Options::default())?;
//! assert_eq!(crew.run(&Schedule::none())?.outcome(), Outcome::Pass);
//!
//! let lost_report = Schedule::from_json(r#"[{"kind": "drop", "link": 44, "tick": 9}]"#)?;
//! let broken = crew.run(&lost_report)?;
//! assert_eq!(broken.report.verdict("acknowledgment").unwrap().result, Outcome::Fail);
//!
//! // The receipt alone is enough to see the same thing.
//! assert_eq!(Case::replay(&broken.receipt, &Options::default())?.run.report, broken.report);
//! # Ok::<(), crewlab::Error>(())
//! ```

mod check;
pub mod colony;
mod diff;
mod error;
pub mod evidence;
mod examples;
pub mod explore;
mod family;
mod form;
pub mod habitat;
mod input;
mod kind;
mod options;
mod output;
mod replay;
mod run;
mod saves;
pub mod scenario;
mod schedule;
pub mod search;
pub mod study;
mod subject;
pub mod view;

pub use crewlab_model::{Moment, Outcome, Report, Verdict};
pub use crewlab_receipt::Receipt;
pub use crewlab_save::{Guard, RequestId};
pub use crewlab_source::Diagnostic;

pub use check::{Checked, check};
pub use diff::{Change, Diff, Side, diff};
pub use error::{Error, Result};
pub use examples::{Example, example, examples, starter};
pub use kind::Kind;
pub use options::Options;
pub use output::{Output, create_file, write_file};
pub use replay::{Verified, play, verify};
pub use run::{Case, Run};
pub use saves::Envelope;
pub use schedule::Schedule;
pub use subject::{Subject, open};
