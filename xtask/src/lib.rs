//! The chores of the crewlab workspace, the same on a desk and in CI.

pub mod bench;
pub mod capacity;
mod causes;
pub mod conform;
pub mod demo;
pub mod e2e;
pub mod install;
pub mod lab;
mod outside;
pub mod picture;
mod process;
pub mod proofs;
pub mod strategies;
pub mod study;

/// Whoever runs a chore only needs to read why it stopped.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
