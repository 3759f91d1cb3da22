//! Installs the command, as a stranger would.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::process::{cargo, checkout, output, program, run as run_program};

/// Packages every crate, installs the command from those packages and then from git, and tries each.
///
/// # Errors
/// At the first step that fails.
pub fn run() -> Result<()> {
    let (scratch, target) = (tempfile::tempdir()?, checkout().join("target/outside"));
    run_program(cargo().args([
        "package",
        "--workspace",
        "--exclude",
        "xtask",
        "--allow-dirty",
        "--no-verify",
    ]))?;
    let suffix = format!("-{}", env!("CARGO_PKG_VERSION"));
    let mut from_packages = cargo();
    from_packages
        .arg("install")
        .arg("--path")
        .arg(scratch.path().join(format!("crewlab-cli{suffix}")));
    for entry in fs::read_dir(checkout().join("target/package"))? {
        let archive = entry?.path();
        let Some(stem) = archive.file_name().and_then(|name| name.to_str()?.strip_suffix(".crate"))
        else {
            continue;
        };
        let Some(name) = stem.strip_suffix(&suffix) else { continue };
        run_program(program("tar").arg("-xzf").arg(&archive).arg("-C").arg(scratch.path()))?;
        from_packages
            .arg("--config")
            .arg(format!("patch.crates-io.{name}.path={:?}", scratch.path().join(stem)));
    }
    let mut from_git = cargo();
    from_git
        .args(["install", "--locked", "crewlab-cli", "--git"])
        .arg(format!("file://{}", checkout().display()));
    for (origin, mut install) in [("packages", from_packages), ("git", from_git)] {
        let root = scratch.path().join(origin);
        install
            .args(["--quiet", "--debug", "--config", "profile.dev.debug=false", "--root"])
            .arg(&root);
        run_program(install.arg("--target-dir").arg(&target))?;
        try_out(&root.join("bin/crewlab"))?;
        println!("crewlab works when installed from {origin}");
    }
    Ok(())
}

fn try_out(crewlab: &Path) -> Result<()> {
    let empty = tempfile::tempdir()?;
    let commands = [
        "run example:ports-calm --receipt r.bin",
        "verify r.bin",
        "explore example:alternating-bit --kinds drop --max-faults 1",
        "habitat init save example:ports-calm",
        "habitat advance save --until 24",
        "view save -o save.html",
        "view example:three-pawns -o colony.html",
        "view example:card-freeze -o scenario.html",
        "explore example:payment -o payment.proof",
        "study fork example:ports study",
    ];
    commands.iter().try_for_each(|words| {
        output(Command::new(crewlab).current_dir(empty.path()).args(words.split(' '))).map(drop)
    })
}
