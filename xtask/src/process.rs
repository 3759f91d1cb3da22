//! Running other programs from the root of the checkout.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Result;

pub(crate) fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the checkout")
}

pub(crate) fn program(name: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(name);
    command.current_dir(checkout());
    command
}

pub(crate) fn cargo() -> Command {
    let mut command = program(env!("CARGO"));
    // `cargo run` describes xtask in these, and build scripts that watch them would run again.
    let is_ours =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_ours)) {
        command.env_remove(name);
    }
    command
}

/// The `crewlab` of this checkout, which is built first.
pub(crate) fn crewlab() -> Command {
    let mut command = cargo();
    command.args(["run", "--quiet", "--package", "crewlab-cli", "--"]);
    command
}

/// Builds `crewlab` to be timed, and says where it is.
pub(crate) fn release_build() -> Result<PathBuf> {
    run(cargo().args(["build", "--quiet", "--release", "--bin", "crewlab"]))?;
    Ok(checkout().join("target/release/crewlab"))
}

/// The interpreter of a virtual environment that has `xtask/requirements.txt` installed, and `more`.
pub(crate) fn python(more: &[&str]) -> Result<PathBuf> {
    let environment = checkout().join("target/venv");
    let python = environment.join("bin/python");
    if !python.exists() {
        run(program("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r"];
    for requirements in [&["xtask/requirements.txt"], more].concat() {
        run(program(&python).args(install).arg(requirements))?;
    }
    Ok(python)
}

/// Runs `command` in view, and fails if it does.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// What `command` prints. Fails if it does.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot start `{line}`: {error}"))?;
    if !output.status.success() {
        return Err(format!("`{line}` ended with {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
