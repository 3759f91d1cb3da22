//! Protocols on the command line. A shell script stands for a program in any language.

mod examples;
#[cfg(unix)]
mod programs;
#[cfg(unix)]
mod stored;

pub(crate) const SENSOR: &str = include_str!("sensor.sh");
