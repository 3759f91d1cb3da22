//! Reads what people type, and says where it is wrong.
//!
//! A [`Source`] is the text of one input file, with its byte order mark and line ends made plain.
//! Its parsers hold every file to the same limits and report a [`Diagnostic`]: the file, the place
//! and the fix. Every error type in crewlab implements [`Diagnose`], so all are shown alike.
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

mod diagnostic;
mod file;
mod json;
mod misread;
mod numbers;
mod source;
mod text;
#[cfg(feature = "toml")]
mod toml;
mod words;

pub use diagnostic::{Details, Diagnose, Diagnostic, Diagnostics, Place, Severity};
pub use file::{display_name, read};
pub use numbers::{counted, grouped};
pub use source::Source;
pub use text::{cell, nearest, plain, suggest};
pub use words::{Word, Words, is_name};

/// The size of the largest input file of any kind.
pub const INPUT_BYTES_MAX: u64 = 256 * 1024 * 1024;

/// How deep lists, tables and expressions may nest in any input.
pub const NESTING_MAX: usize = 64;
