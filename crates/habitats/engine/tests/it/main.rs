//! The engine, from outside.

mod against_reference;
mod allocation;
mod faults;
mod laws;
mod reference;
mod stories;
