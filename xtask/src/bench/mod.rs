//! Racing the peers, whose package is outside the workspace.

mod python;

use std::path::Path;

use crate::Result;
use crate::process::{cargo, checkout, program, release_build, run as run_program};

/// The race that goes through the command line.
const PYTHON: &str = "python";

/// Builds the peers under `target/`, and prints a row for each race whose peer's name contains
/// `only`.
///
/// # Errors
/// When a peer cannot be set up, or reaches another answer than we do.
pub fn run(only: &str) -> Result<()> {
    let mut build = cargo();
    build.args(["build", "--quiet", "--release", "--manifest-path", "benches/peers/Cargo.toml"]);
    run_program(build.args(["--target-dir", "target/peers"]))?;
    let built = checkout().join("target/peers/release/crewlab-peers");
    if only != PYTHON {
        race_peers(&built, only)?;
    }
    if ["", PYTHON].contains(&only) {
        python::race(&release_build()?, &built)?;
    }
    Ok(())
}

fn race_peers(built: &Path, only: &str) -> Result<()> {
    let mut peers = program(built);
    peers.arg(only);
    if "mesa".contains(only) {
        let python = crate::process::python(&["benches/peers/mesa/requirements.txt"])?;
        peers.env("CREWLAB_PYTHON", python);
    }
    run_program(&mut peers)
}
