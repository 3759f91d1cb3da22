//! The crate as its users see it.

mod common;
mod deciders;
mod delivery;
mod genomes;
mod invariants;
mod logs;
mod reading;
mod reduction;
mod rules;
mod search;
