//! The text form of promises.

mod act;
mod parse;
mod print;

pub(crate) use self::parse::parse;
pub(crate) use self::print::print;

pub(crate) const CODE: &str = "invalid_promise";
