//! A habitat's files: opening them, and converting between their two forms.

mod convert;
mod open;

pub use convert::{Converted, convert};
pub(crate) use open::{open, read_contract, standalone};
