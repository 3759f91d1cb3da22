//! Paxos in Python, through the command line, against Stateright's in Rust.

use std::path::Path;
use std::time::Instant;

use serde_json::Value;

use crate::Result;
use crate::process::{output, program};

/// The sides of the peers' own race. Ours says how many states the Python must have.
const IN_RUST: &str = "crewlab, reductions on";
const ALIKE: &str = "Stateright, depth first";
const SKIPPING: &str = "Stateright, depth first, skipping no-ops";

/// Prints how long each side takes to prove it, with these builds of `crewlab` and the `peers`.
///
/// # Errors
/// When a side does not prove it, or the Python is not the same protocol as the Rust.
pub(super) fn race(crewlab: &Path, peers: &Path) -> Result<()> {
    if in_python(crewlab, 1)?.1["result"] != "broken" {
        return Err("the Python misses that too small a quorum breaks it".into());
    }
    let (ours, found) = in_python(crewlab, 2)?;
    let states = found["states"].as_u64().filter(|_| found["result"] == "proved").unwrap_or(0);
    println!("\nPaxos in Python, 3 servers and 3 clients:\n");
    println!("| Search | States | Time | Its time / Python's |\n|---|---|---|---|");
    println!("| crewlab, in Python | {states} | {ours:.2} s | |");
    for side in [IN_RUST, ALIKE, SKIPPING] {
        let (seconds, theirs) = in_rust(peers, side)?;
        if theirs == 0 || side == IN_RUST && theirs != states {
            return Err(format!("Python proves {states} states, and `{side}` {theirs}").into());
        }
        println!("| {side} | {theirs} | {seconds:.2} s | {:.2} |", seconds / ours);
    }
    println!("\nThe target is 1, against the Stateright that delivers every message as we do.");
    Ok(())
}

/// The seconds that the whole command takes, start-up and purity check included, and its result.
#[expect(clippy::disallowed_methods, reason = "a benchmark measures time")]
fn in_python(crewlab: &Path, quorum: u8) -> Result<(f64, Value)> {
    let paxos = format!("exec:python3 benches/peers/python/paxos.py 3 {quorum} 3 1");
    let mut explore = program(crewlab);
    explore.args(["explore", &paxos, "--max-faults", "0", "--format", "json"]);
    let started = Instant::now();
    let ran = explore.env("PYTHONPATH", "crates/cli/python").output()?;
    let seconds = started.elapsed().as_secs_f64();
    let refusal = |_| String::from_utf8_lossy(&ran.stderr).into_owned();
    Ok((seconds, serde_json::from_slice(&ran.stdout).map_err(refusal)?))
}

/// The seconds of the search alone, and the states that it proves.
fn in_rust(peers: &Path, side: &str) -> Result<(f64, u64)> {
    let printed = output(program(peers).arg("stateright-paxos").env("CREWLAB_PEERS_SIDE", side))?;
    let mut figures = printed.split_whitespace();
    let mut next = || figures.next().ok_or(format!("`{side}` printed too little"));
    Ok((next()?.parse()?, next()?.parse()?))
}
