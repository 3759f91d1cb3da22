//! Uses the crates from outside the checkout, as a stranger would.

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

const USERS: [User; 6] = [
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
    User {
        name: "protocol",
        crates: &["protocols/protocol"],
        source: "crates/protocols/protocol/examples/serve.rs",
    },
    User {
        name: COMMAND_LINE,
        crates: &["cli", "crewlab"],
        source: "crates/cli/examples/webhook.rs",
    },
];

/// The user that adds a model of its own to the command line.
const COMMAND_LINE: &str = "cli";

/// What that user's program must do: each command, its exit code, and something that it prints.
const OWN_MODEL: [(&str, i32, &str); 16] = [
    ("examples", 0, "forgetful-bank"),
    ("new webhook bank.yaml", 0, "Wrote"),
    ("check bank.yaml", 0, "VALID"),
    ("run example:forgetful-bank", 0, "PASS"),
    ("explore bank.yaml -o found.json", 1, "1 fault can break it"),
    ("shrink bank.yaml --schedule long.json -o short.json", 0, "from 2 faults to 1"),
    ("run bank.yaml --schedule short.json --receipt r.bin", 1, "the number of charges is 2"),
    ("verify r.bin", 1, "The receipt is true"),
    ("inspect r.bin --who bank", 0, "charges the card"),
    ("diff bank.yaml r.bin", 0, "part at tick 1"),
    ("view found.json -o found.html", 0, "Wrote"),
    ("evidence keygen", 0, "CREATED"),
    ("evidence report --policy policy.yaml --artifact bank.yaml -o bad.json", 1, "charges is 2"),
    ("evidence report --policy policy.yaml --artifact fixed.yaml -o report.json", 0, "proved"),
    (
        "evidence seal report.json --policy policy.yaml --artifact fixed.yaml --key keys/kernel_private.pem -o bundle.json",
        0,
        "SEALED",
    ),
    (
        "evidence authorize bundle.json --policy policy.yaml --artifact fixed.yaml --public-key keys/kernel_public.pem",
        0,
        "AUTHORIZED",
    ),
];

const OWN_MODEL_FILES: [(&str, &str); 3] = [
    ("fixed.yaml", "{kind: webhook, attempts: 3, idempotent: true}"),
    ("long.json", r#"[{"kind":"lose_reply","attempt":1},{"kind":"lose_request","attempt":3}]"#),
    (
        "policy.yaml",
        r#"{name: bank, checks: [{id: lossy, explore: "{artifact}", pin: {model: webhook}}]}"#,
    ),
];

/// What a user of one simulating crate must not be made to build.
const UNWANTED: [&str; 8] =
    ["rusqlite", "libsqlite3-sys", "ureq", "rustls", "axum", "tokio", "clap", "indicatif"];

/// Builds and runs a few programs in a temporary directory, and checks what each pulls in.
///
/// # Errors
/// At the first that fails.
pub(crate) fn crates_stand_alone() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    // With the workspace's profile and its target directory, what it has built is not built again.
    let workspace = fs::read_to_string(checkout().join("Cargo.toml"))?;
    let profiles = &workspace[workspace.find("[profile.").unwrap_or(workspace.len())..];
    let target = checkout().join("target");
    for user in USERS {
        let directory = scratch.path().join(user.name);
        fs::create_dir_all(directory.join("src"))?;
        fs::copy(checkout().join(user.source), directory.join("src/main.rs"))?;
        // The same versions as the workspace, which are already downloaded.
        fs::copy(checkout().join("Cargo.lock"), directory.join("Cargo.lock"))?;
        let ours = user.crates.iter().map(|place| {
            let name = place.rsplit('/').next().unwrap_or(place);
            let package =
                if name == "crewlab" { name.to_owned() } else { format!("crewlab-{name}") };
            format!("{package}.path = {:?}\n", checkout().join("crates").join(place))
        });
        let manifest = format!(
            "[package]\nname = \"uses-{}\"\nedition = \"2024\"\n[dependencies]\n{}\
             serde = {{ version = \"1\", features = [\"derive\"] }}\n\
             postcard = {{ version = \"1\", default-features = false, features = [\"use-std\"] }}\n{profiles}",
            user.name,
            ours.collect::<String>(),
        );
        fs::write(directory.join("Cargo.toml"), manifest)?;
        let mut build = cargo();
        run(build.current_dir(&directory).args(["build", "--quiet", "--target-dir"]).arg(&target))?;
        let built = target.join(format!("debug/uses-{}", user.name));
        if user.name == COMMAND_LINE {
            try_own_model(&built, &directory)?;
            continue;
        }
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
        run(&mut program(built))?;
        println!("crewlab-{} works alone", user.name);
    }
    Ok(())
}

fn try_own_model(built: &Path, directory: &Path) -> Result<()> {
    OWN_MODEL_FILES.iter().try_for_each(|(name, text)| fs::write(directory.join(name), text))?;
    for (words, code, expected) in OWN_MODEL {
        let ran = Command::new(built).current_dir(directory).args(words.split(' ')).output()?;
        let printed = String::from_utf8([ran.stdout, ran.stderr].concat())?;
        if ran.status.code() != Some(code) || !printed.contains(expected) {
            return Err(
                format!("`{words}` ended with {}, and printed:\n{printed}", ran.status).into()
            );
        }
    }
    println!("a model from outside has the whole command line");
    let served = format!("exec:'{}'", built.with_file_name("uses-protocol").display());
    let found = Command::new(built).args(["explore", &served]).output()?;
    if !String::from_utf8(found.stdout)?.contains("1 fault can break it") {
        return Err("the protocol that is served from Rust is not found to be broken".into());
    }
    Ok(())
}
