//! Measures the merged search on Platonik's ports worlds, and tabulates their crews' tolerance.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use crewlab_experiment::{Fault, FaultKind};
use crewlab_explore::{Conclusion, Exploration, Limits, MaxFaults};
use crewlab_grade::{Contract, Lane, Mission};
use crewlab_habitat::{Bounds, Habitat};
use crewlab_model::Model;
use crewlab_testkit::ID_STRIDE;
use serde_json::Value;

use crate::Result;
use crate::conform::explore::three_drops;
use crate::conform::explore::{CLEAR, Ports, REFERENCE, REQUEST_ONCE, SUBMISSIONS};

const SPEEDUP_MIN: f64 = 10_000.0;
const MEMORY_MIB_MAX: u64 = 512;
/// Delays need more than the default budget, which goes by an estimate that errs on the high side.
const TOLERANCE_BYTES: u64 = 6 << 30;
const LANES_RATIO_MAX: f64 = 20.0;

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
        ("Two faults of `--kinds all`", Bounds::new(FaultKind::RUNNING, 2), 1),
    ] {
        let mut found = None;
        let seconds = median_seconds(rounds, || found = Some(search_all(&habitat, &bounds)));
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
    measure_lanes(&habitat)
}

/// Prints how long sixteen lanes take, beside one.
fn measure_lanes(two: &Habitat) -> Result<()> {
    let mut world = crewlab_testkit::side_by_side(&[&**two.experiment(); 8]);
    (world.fuel, world.queue_capacity) = (8 * world.fuel, 8 * world.queue_capacity);
    let shifted =
        (0..8).flat_map(|copy| Lane::standard().map(|lane| shifted(&lane, copy * ID_STRIDE)));
    let contract = Contract::new(Mission::Ports(shifted.collect::<Result<_>>()?));
    let sixteen = Habitat::new(world.validate(Default::default())?, contract, Default::default())?;
    let one = two.parts().into_iter().next().ok_or("the lanes are not apart")?;
    let mut seconds = Vec::new();
    println!("\n| Lanes | Schedules | States | Time |\n|---|---|---|---|");
    for (lanes, habitat) in [(1, &one), (16, &sixteen)] {
        let mut found = None;
        seconds.push(median_seconds(3, || found = Some(search_all(habitat, &Bounds::default()))));
        let found = found.ok_or("nothing was measured")??;
        let (states, time) = (found.states.unwrap_or(0), seconds[seconds.len() - 1]);
        println!("| {lanes} | {:#} | {states} | {time:.3} s |", found.schedules);
    }
    let ratio = seconds[1] / seconds[0];
    println!("\nSixteen lanes take {ratio:.1} times as long as one.");
    if ratio > LANES_RATIO_MAX {
        Err(format!("that is over {LANES_RATIO_MAX}").into())
    } else {
        Ok(())
    }
}

/// `lane` with `by` added to every id.
fn shifted(lane: &Lane, by: u16) -> Result<Lane> {
    let mut fields: serde_json::Map<_, _> = serde_json::from_value(serde_json::to_value(lane)?)?;
    let shift = |id: &mut Value| *id = (id.as_u64().unwrap_or(0) + u64::from(by)).into();
    for field in fields.values_mut() {
        match field {
            Value::Array(ids) => ids.iter_mut().for_each(shift),
            id => shift(id),
        }
    }
    Ok(serde_json::from_value(fields.into())?)
}

fn search_all(habitat: &Habitat, bounds: &Bounds) -> Result<Exploration<Fault>> {
    let bounded = habitat.within(bounds)?;
    Ok(bounded.search(&bounded.explorer().all(true).limits(Limits::default().threads(1)))?)
}

/// Prints in Markdown the reference crew's tolerance of each kind in the clear world, with both lanes
/// failing together; and in how many worlds each crew is proved against three drops.
///
/// # Errors
/// When the study cannot be read, or a tolerance is not exact.
pub fn tabulate(shared: &Path) -> Result<()> {
    let ports = Ports::new(shared);
    let clear = ports.habitat(REFERENCE, CLEAR)?;
    println!("| Kind | Tolerance | Time |\n|---|---|---|");
    for &kind in FaultKind::ALL {
        let mut bounds = three_drops();
        (bounds.kinds, bounds.max_faults) = (vec![kind], MaxFaults::Any);
        bounds.cells =
            Lane::standard().iter().flat_map(|lane| [lane.requester, lane.courier]).collect();
        let (bounded, mut figures) = (clear.within(&bounds)?, None);
        let limits = Limits::default().memory_bytes(TOLERANCE_BYTES);
        let seconds = median_seconds(1, || figures = Some(bounded.tolerance(&[], &limits)));
        let figure = figures.ok_or("nothing was measured")??.remove(0);
        println!("| `{kind}` | {figure} | {seconds:.1} s |");
        if !figure.exact {
            return Err(format!("the tolerance of `{kind}` is not exact").into());
        }
    }
    println!("\n| Crew | Proved against three drops | In every turn order too |\n|---|---|---|");
    for crew in [REFERENCE, REQUEST_ONCE].into_iter().chain(SUBMISSIONS) {
        let [seeded, any] = [false, true].map(|any_order| worlds_proved(&ports, crew, any_order));
        println!("| `{crew}` | {} | {} |", seeded?, any?);
    }
    Ok(())
}

fn worlds_proved(ports: &Ports, crew: &str, any_order: bool) -> Result<String> {
    let mut bounds = three_drops();
    bounds.any_order = any_order;
    let (worlds, mut proved) = (ports.worlds()?, 0);
    for world in &worlds {
        let found = ports.habitat(crew, world)?.prove(&bounds, &Limits::default())?;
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
