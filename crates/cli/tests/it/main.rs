//! The command line, used as a user would use it.

mod common;
mod conventions;
mod docs;
