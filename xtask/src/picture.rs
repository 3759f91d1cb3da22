//! The tutorial's picture: a crew that keeps its promise, and the one lost message that breaks it.

use crate::Result;
use crate::process::{crewlab, run as run_program};

/// A test of the command line fails when this would write anything else.
const COMMAND: &str = "view example:ports-calm --schedule docs/broken.json \
                       --ticks ..22 -o docs/broken.svg";

/// Writes `docs/broken.svg`.
///
/// # Errors
/// When `crewlab view` does.
pub fn run() -> Result<()> {
    run_program(crewlab().args(COMMAND.split_whitespace()))
}
