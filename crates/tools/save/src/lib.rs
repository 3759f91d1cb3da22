//! A crash-safe journal of an input and the requests made of it.
//!
//! A save is a directory that holds one [`History`]: an input, then requests. Each request commits
//! twice, its *intent* before anything runs and its *completion* after, so a killed process leaves
//! a request either absent, pending or done, and repeating it is always safe. A [`Journal`] keeps a
//! history on disk; a bundle is the same history as a few bytes.
//!
//! Inputs, commands and outcomes are opaque bytes. This crate checks their order and their digest
//! chain, which catches damage. Anyone can recompute a digest, so a [`Driver`] replays the
//! history into the model that owns it, to learn whether it is true.
//!
//! ```
//! use crewlab_save::{Admission, Guard, History, Journal};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let directory = scratch.path().join("counter");
//! let mut journal = Journal::create(&directory, History::new("counter", vec![40]))?;
//!
//! let guard = Guard::new(Some("add-two".parse()?), Some(0));
//! if let Admission::New(id) = journal.history().admit(&guard, &[2])? {
//!     journal.begin(id, vec![2])?;
//!     journal.complete(vec![42])?;
//! }
//!
//! // A retry, even from another process, finds the first answer and adds nothing.
//! let journal = Journal::open(&directory, "counter")?;
//! let history = journal.history();
//! assert_eq!(history.admit(&guard, &[2])?, Admission::Completed(0));
//! assert_eq!(history.requests()[0].outcome(), Some(&[42][..]));
//! assert_eq!(history.revision(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bundle;
mod database;
mod directory;
mod driver;
mod envelope;
mod error;
mod history;
mod journal;
mod request;

pub use bundle::is_bundle;
pub use driver::{Driver, Player};
pub use envelope::{Envelope, bundle_in};
pub use error::SaveError;
pub use history::{Admission, History};
pub use journal::Journal;
pub use request::{Guard, Request, RequestId};
