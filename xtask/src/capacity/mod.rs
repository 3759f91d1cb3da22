//! How time and memory grow with a world.

mod worlds;

use std::path::Path;
use std::time::{Duration, Instant};

use crewlab_engine::Schedule;
use crewlab_habitat::{Habitat, verify};
use crewlab_model::Outcome;
use crewlab_receipt::Receipt;
use crewlab_source::Source;
use crewlab_worldfile::World;

use crate::Result;
use crate::process::{output, program};

/// A step is repeated until it has had this long and this many tries, and its best time counts.
const PATIENCE: Duration = Duration::from_millis(1500);
const TRIES_MIN: u32 = 3;

/// Prints a row for each world whose name contains `only`. Each is written as a world file, and
/// measured by a process of its own so that its peak memory is its own.
///
/// # Errors
/// When a world cannot be loaded, run or verified, or does not pass.
pub fn run(only: &str) -> Result<()> {
    let file = tempfile::Builder::new().suffix(".toml").tempfile()?;
    println!(
        "| World | File | Load | Engine alone | Run, grade, receipt | Verify, audit | Receipt | Peak memory |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (name, make) in worlds::ENVELOPES.iter().filter(|(name, _)| name.contains(only)) {
        let text = make()?.to_toml();
        std::fs::write(&file, &text)?;
        let figures =
            output(program(std::env::current_exe()?).arg("measure-world").arg(file.path()))?;
        println!("| {name} | {} | {} |", size(text.len() as u64), figures.trim());
    }
    Ok(())
}

/// Loads, runs and verifies one world file, and prints the rest of its row.
///
/// # Errors
/// As [`run`].
pub fn measure(path: &Path) -> Result<()> {
    let (load, habitat) = best_of(|| {
        let world = World::parse(&Source::read(path)?)?;
        Ok(Habitat::new(world.experiment, world.contract, world.names)?)
    })?;
    let (bare, _) = best_of(|| Ok(habitat.engine().run(&Schedule::NONE, &mut ()).work()))?;
    let (graded, receipt) = best_of(|| {
        Ok(habitat.run_through(&[], &mut ())?.receipt().ok_or("the run did not end")?.to_bytes())
    })?;
    let activations = habitat.experiment().activations_max();
    drop(habitat);
    let (verified, outcome) =
        best_of(|| Ok(verify(&Receipt::from_bytes(&receipt)?)?.report().outcome()))?;
    if outcome != Outcome::Pass {
        return Err("the world does not pass".into());
    }
    let [bare, graded, verified] =
        [bare, graded, verified].map(|time| time.as_secs_f64() * 1e9 / activations as f64);
    let (load, receipt) = (load.as_secs_f64() * 1e3, size(receipt.len() as u64));
    let memory = peak_bytes().map_or("unknown".to_owned(), size);
    println!(
        "{load:.1} ms | {bare:.0} ns | {graded:.0} ns | {verified:.0} ns | {receipt} | {memory}"
    );
    Ok(())
}

#[expect(clippy::disallowed_methods, reason = "a benchmark measures time")]
fn best_of<T>(job: impl Fn() -> Result<T>) -> Result<(Duration, T)> {
    let (first, mut best, mut tries) = (Instant::now(), Duration::MAX, 0);
    loop {
        let start = Instant::now();
        let result = job()?;
        (best, tries) = (best.min(start.elapsed()), tries + 1);
        if first.elapsed() > PATIENCE && tries >= TRIES_MIN {
            return Ok((best, result));
        }
    }
}

/// The most that this process has had resident, which only Linux tells.
fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

fn size(bytes: u64) -> String {
    match bytes as f64 / 1024.0 {
        kibibytes @ ..1024.0 => format!("{kibibytes:.1} KiB"),
        kibibytes => format!("{:.1} MiB", kibibytes / 1024.0),
    }
}
