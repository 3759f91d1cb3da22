//! Measures the merged search on Platonik's ports worlds, and tabulates their crews' tolerance.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use crewlab_experiment::FaultKind;
use crewlab_explore::{Conclusion, Limits, MaxFaults};
use crewlab_grade::Lane;
use crewlab_habitat::{Bounds, Habitat};
use crewlab_model::Model;

use crate::Result;
use crate::conform::explore::{CLEAR, Ports, REFERENCE, REQUEST_ONCE, SUBMISSIONS};
use crate::conform::explore::{request_and_reply_links, three_drops};

const SPEEDUP_MIN: f64 = 10_000.0;
const MEMORY_MIB_MAX: u64 = 512;

/// The steps spent on the tolerance of one lane to one kind of fault.
const TOLERANCE_STEPS: u64 = 200_000;

/// Prints one Markdown row for each space, searched on one thread.
///
/// # Errors
/// When a space is not covered, or a target is missed.
pub fn measure(shared: &Path) -> Result<()> {
    let habitat = Ports::new(shared).habitat(REFERENCE, CLEAR)?;
    let one_run = median_seconds(1001, || habitat.judge(&[]));
    println!("One graded run takes {:.1} µs.\n", one_run * 1e6);
    println!("| Space | Schedules | States | Time | Running each / time | Peak memory |");
    println!("|---|---|---|---|---|---|");
    // Smallest first, since a process's peak memory only rises.
    for (space, bounds, rounds) in [
        ("Up to three drops", Bounds::new([FaultKind::Drop], 3), 9),
        ("Any number of drops", Bounds::new([FaultKind::Drop], MaxFaults::Any), 1),
        ("Two faults of all seven kinds", Bounds::new(FaultKind::ALL, 2), 1),
    ] {
        let bounded = habitat.within(&bounds)?;
        let explorer = bounded.explorer().all(true).limits(Limits::default().threads(1));
        let mut found = None;
        let seconds = median_seconds(rounds, || found = Some(explorer.merge_states()));
        let found = found.ok_or("nothing was measured")??;
        let schedules: f64 = found.schedules.to_string().parse()?;
        let (speedup, mib) = (schedules * one_run / seconds, peak_mib()?);
        let states = found.states.unwrap_or(0);
        println!(
            "| {space} | {schedules:.4e} | {states} | {seconds:.3} s | {speedup:.2e} | {mib} MiB |"
        );
        if found.covered != Some(bounds.max_faults) || mib >= MEMORY_MIB_MAX {
            return Err(format!("{space}: not covered in under {MEMORY_MIB_MAX} MiB").into());
        }
        if bounds.max_faults == 3.into() && speedup < SPEEDUP_MIN {
            return Err(format!("{space}: not {SPEEDUP_MIN} times faster than running each").into());
        }
    }
    Ok(())
}

/// Prints a Markdown row for each crew: its tolerance of each kind in the clear world, and in how
/// many worlds it is proved against three drops. Only the request and reply links fail.
///
/// # Errors
/// When the study cannot be read.
pub fn tabulate(shared: &Path) -> Result<()> {
    let ports = Ports::new(shared);
    let kinds = Vec::from_iter(FaultKind::ALL.iter().map(|kind| kind.word())).join(" | ");
    println!("| Crew | {kinds} | Proved against three drops |");
    println!("|{}", "---|".repeat(FaultKind::ALL.len() + 2));
    for crew in [REFERENCE, REQUEST_ONCE].into_iter().chain(SUBMISSIONS) {
        let clear = ports.habitat(crew, CLEAR)?;
        let figures = FaultKind::ALL.iter().map(|&kind| tolerance(&clear, kind));
        let figures = figures.collect::<Result<Vec<_>>>()?.join(" | ");
        println!("| `{crew}` | {figures} | {} |", worlds_proved(&ports, crew)?);
    }
    Ok(())
}

/// The lesser of the lanes', each of which is searched alone.
fn tolerance(habitat: &Habitat, kind: FaultKind) -> Result<String> {
    let mut figures = Vec::new();
    for lane in Lane::standard() {
        let mut bounds = Bounds::new([kind], 2);
        bounds.links = request_and_reply_links(&lane);
        bounds.cells = vec![lane.requester, lane.courier];
        let limits = Limits::default().steps(TOLERANCE_STEPS);
        figures.extend(habitat.within(&bounds)?.tolerance(&[], &limits)?);
    }
    let least = figures.into_iter().min_by_key(|figure| (figure.survives, !figure.exact));
    Ok(least.ok_or("there are no lanes")?.to_string())
}

fn worlds_proved(ports: &Ports, crew: &str) -> Result<String> {
    let (worlds, mut proved) = (ports.worlds()?, 0);
    for world in &worlds {
        let found = ports.habitat(crew, world)?.prove(&three_drops(), &Limits::default())?;
        proved += usize::from(found.result == Conclusion::Proved);
    }
    Ok(format!("in {proved} of {} worlds", worlds.len()))
}

#[expect(clippy::disallowed_methods, reason = "a benchmark measures time")]
fn median_seconds<T>(rounds: usize, mut job: impl FnMut() -> T) -> f64 {
    let mut once = |_| {
        let start = Instant::now();
        black_box(job());
        start.elapsed().as_secs_f64()
    };
    let mut seconds: Vec<f64> = (0..rounds).map(&mut once).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[rounds / 2]
}

fn peak_mib() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    Ok(peak.trim().trim_end_matches(" kB").parse::<u64>()?.div_ceil(1024))
}
