//! Uses crewlab from outside the checkout, as a stranger would.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::process::{cargo, checkout, output, program, run};

/// A program that depends on a few of our crates, and the file of ours that it is made from.
struct User {
    name: &'static str,
    crates: &'static [&'static str],
    source: &'static str,
}

const USERS: [User; 4] = [
    User {
        name: "rules",
        crates: &["habitats/rules"],
        source: "crates/habitats/rules/examples/decide.rs",
    },
    User {
        name: "engine",
        crates: &["habitats/engine", "habitats/experiment", "habitats/grade"],
        source: "crates/habitats/grade/examples/promise.rs",
    },
    User {
        name: "explore",
        crates: &["tools/explore"],
        source: "crates/tools/explore/examples/retry.rs",
    },
    User {
        name: "haul",
        crates: &["colonies/haul"],
        source: "crates/colonies/haul/examples/bakery.rs",
    },
];

/// What a user of one simulating crate must not be made to build.
const UNWANTED: [&str; 8] =
    ["rusqlite", "libsqlite3-sys", "ureq", "rustls", "axum", "tokio", "clap", "indicatif"];

/// Builds and runs each of [`USERS`] in a temporary directory, and checks what it pulls in.
pub(crate) fn crates_stand_alone() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    for user in USERS {
        let directory = scratch.path().join(user.name);
        fs::create_dir_all(directory.join("src"))?;
        fs::copy(checkout().join(user.source), directory.join("src/main.rs"))?;
        // The same versions as the workspace, which are already downloaded.
        fs::copy(checkout().join("Cargo.lock"), directory.join("Cargo.lock"))?;
        let ours = user.crates.iter().map(|place| {
            let name = place.rsplit('/').next().unwrap_or(place);
            format!("crewlab-{name}.path = {:?}\n", checkout().join("crates").join(place))
        });
        let manifest = format!(
            "[package]\nname = \"uses-{}\"\nedition = \"2024\"\n[profile.dev]\ndebug = false\n[dependencies]\n{}\
             serde = {{ version = \"1\", features = [\"derive\"] }}\n\
             postcard = {{ version = \"1\", default-features = false, features = [\"use-std\"] }}\n",
            user.name,
            ours.collect::<String>(),
        );
        fs::write(directory.join("Cargo.toml"), manifest)?;
        let tree = output(
            cargo().current_dir(&directory).args(["tree", "--prefix", "none", "--edges", "no-dev"]),
        )?;
        if let Some(line) =
            tree.lines().find(|line| UNWANTED.contains(&line.split(' ').next().unwrap_or_default()))
        {
            return Err(
                format!("a program that uses only crewlab-{} pulls in {line}", user.name).into()
            );
        }
        run(cargo()
            .current_dir(&directory)
            .args(["run", "--quiet", "--target-dir"])
            .arg(checkout().join("target/outside")))?;
        println!("crewlab-{} works alone", user.name);
    }
    Ok(())
}

/// Packages every crate, installs the command from those packages and then from git, and tries each.
///
/// # Errors
/// At the first step that fails.
pub fn install() -> Result<()> {
    let (scratch, target) = (tempfile::tempdir()?, checkout().join("target/outside"));
    run(cargo().args([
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
        run(program("tar").arg("-xzf").arg(&archive).arg("-C").arg(scratch.path()))?;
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
        run(install.arg("--target-dir").arg(&target))?;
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
        "study fork example:ports study",
    ];
    commands.iter().try_for_each(|words| {
        output(Command::new(crewlab).current_dir(empty.path()).args(words.split(' '))).map(drop)
    })
}
