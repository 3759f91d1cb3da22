//! World files, through the public interface.

mod common;
mod convert;
mod extends;
mod fixtures;
mod messages;
mod promises;
mod reading;
mod submissions;
