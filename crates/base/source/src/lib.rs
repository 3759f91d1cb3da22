//! Reads what people type, and says where it is wrong.
//!
//! A [`Source`] is the text of one input file, with its byte order mark and line ends made plain.
//! Its parsers hold every file to the same limits and report a [`Diagnostic`]: the file, the place
//! and the fix. Every refusal of input implements [`Diagnose`], so all are shown alike.
//!
//! The features `toml` and `yaml` add those parsers, `canonical` adds canonical JSON and its hashes,
//! and `write` the writing of a file whole or not at all.
//!
//! ```
//! use crewlab_source::Source;
//!
//! #[derive(Debug, serde::Deserialize)]
//! #[serde(deny_unknown_fields)]
//! struct Budget {
//!     fuel: u64,
//! }
//!
//! let refusal = Source::new("budget.json", "{\r\n  \"feul\": 9\r\n}").json::<Budget>().unwrap_err();
//! assert_eq!(refusal.to_string(), "budget.json:2:3: unknown key `feul` (did you mean `fuel`?)");
//! ```

#[cfg(feature = "canonical")]
pub mod canonical;
mod diagnostic;
#[cfg(feature = "yaml")]
pub mod document;
mod file;
mod json;
mod misread;
mod numbers;
mod source;
mod streamed;
mod text;
#[cfg(feature = "toml")]
mod toml;
mod words;
#[cfg(feature = "write")]
mod write;
#[cfg(feature = "yaml")]
mod yaml;

pub use diagnostic::{Details, Diagnose, Diagnostic, Diagnostics, Place, Severity};
pub use file::{display_name, read};
pub use numbers::{counted, grouped};
pub use source::Source;
pub use streamed::streamed;
pub use text::{cell, nearest, plain, suggest};
pub use words::{Word, Words, is_name};
#[cfg(feature = "write")]
pub use write::{create, replace};

/// The size of the largest input file of any kind.
pub const INPUT_BYTES_MAX: u64 = 256 * 1024 * 1024;

/// How deep lists, tables and expressions may nest in any input.
pub const NESTING_MAX: usize = 64;

/// The longest run, in activations, that is replayed for a stranger without being asked twice.
pub const ACTIVATIONS_MAX: u64 = 1_000_000_000;
