//! The engine, from outside.

mod against_reference;
mod reference;
