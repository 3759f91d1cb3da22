//! Racing the peers, whose package is outside the workspace.

use crate::Result;
use crate::e2e::python;
use crate::process::{cargo, program, run as run_program};

/// Builds the peers under `target/`, and prints a row for each race whose peer's name contains
/// `only`.
///
/// # Errors
/// When a peer cannot be set up, or reaches another answer than we do.
pub fn run(only: &str) -> Result<()> {
    let mut peers = cargo();
    peers.args(["run", "--quiet", "--release", "--manifest-path", "benches/peers/Cargo.toml"]);
    peers.args(["--target-dir", "target/peers", "--", only]);
    if "mesa".contains(only) {
        let python = python()?;
        let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
        run_program(
            program(&python).args(install).args(["-r", "benches/peers/mesa/requirements.txt"]),
        )?;
        peers.env("CREWLAB_PYTHON", python);
    }
    run_program(&mut peers)
}
