//! Platonik's traces, from outside.

mod forgeries;
mod traces;
