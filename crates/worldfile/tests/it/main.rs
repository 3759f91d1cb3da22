//! World files, through the public interface.

mod common;
mod fixtures;
