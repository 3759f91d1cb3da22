//! Experiments, from outside.

mod validation;
