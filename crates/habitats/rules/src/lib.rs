//! The language that cells run.
//!
//! A [`Program`] is a list of [`Rule`]s. Once a tick, a cell takes the [`Action`] of the first rule
//! whose [`Condition`]s all hold of its [`Senses`]. Nothing here knows about a grid, so a program
//! can be tried with no world around it. Every syntax type serializes to its canonical JSON.
//!
//! People write programs in a text form, which a [`Script`] reads and a [`Printer`] writes.
//!
//! ```
//! use crewlab_rules::{Action, Program, Relative, Senses};
//!
//! let walker: Program = "when blocked forward do turn back\notherwise move forward".parse()?;
//!
//! let at_a_wall = Senses::default().with_blocked(Relative::Forward, true);
//! assert_eq!(walker.decide(at_a_wall), Action::Turn { direction: Relative::Back });
//! assert_eq!(walker.decide(Senses::default()), Action::Move { direction: Relative::Forward });
//! assert_eq!(walker.to_string(), "when blocked forward do turn back\ndo move forward\n");
//! # Ok::<(), crewlab_source::Diagnostics>(())
//! ```

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod canonical;
mod interpret;
mod operands;
mod program;
mod senses;
mod syntax;
mod text;
mod words;

pub use canonical::{canonical_bytes, canonical_len};
pub use interpret::Step;
pub use operands::{Operands, Subject, Thing};
pub use program::Program;
pub use senses::{Place, Senses, Site};
pub use syntax::{Action, BitSource, Condition, Rule, Write};
pub use text::{Line, Printer, Script, Surroundings, Vocabulary};
pub use words::{BlueprintId, Heading, Port, Relative, Slot, Stage, StockId, ValveId};

/// The most rules in one program.
pub const RULES_MAX: usize = 32;

/// The most conditions in one rule.
pub const CONDITIONS_MAX: usize = 8;

/// The most edits to one child.
pub const EDITS_MAX: u8 = 8;
