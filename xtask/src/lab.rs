//! Timing the live page in a browser, and the README's picture of it.

use crate::Result;
use crate::process::{program, python, release_build, run as run_program};

/// Prints how long a click and a save take on each example whose name or model contains `only`.
/// With `picture`, it writes `docs/lab.png` instead.
///
/// # Errors
/// When the command cannot be built, or the page cannot be driven.
pub fn run(only: &str, picture: bool) -> Result<()> {
    let (crewlab, python) = (release_build()?, python(&[])?);
    let mut driver = program(&python);
    driver.arg("benches/lab.py").arg(crewlab);
    driver.args(if picture { ["--picture", "docs/lab.png"] } else { ["--only", only] });
    run_program(driver.env("CREWLAB_PYTHON", python))
}
