//! Settling one protocol under up to k faults, beside Stateright.
//!
//! Each search runs in a process of its own, so that its peak memory is its own too.

mod protocol;

use std::process::Command;

use self::protocol::Commit;
use crate::Result;
use crate::race::{Race, Sample, timed};

/// Set in a child process to the side that it plays and its threads, as in `dfs 2`.
const SIDE: &str = "CREWLAB_PEERS_SIDE";

const RACED: Commit = Commit { nodes: 11, voting_rounds: 3, rounds: 11, losses: 7 };

pub fn against_stateright() -> Result {
    if let Ok(side) = std::env::var(SIDE) {
        return play(&side);
    }
    agree_on_the_tolerance()?;
    let cores = std::thread::available_parallelism()?.get();
    for (side, peer) in [("dfs", "Stateright, depth first"), ("bfs", "Stateright, breadth first")] {
        let (mut our_peak, mut their_peak) = (0, 0);
        let work = format!("Two-phase commit under {} losses, {cores} threads", RACED.losses);
        let race = Race { work: &work, peer, units: (1, "proof"), target: Some(3.0), rounds: 7 };
        race.run(|| apart("ours", cores, &mut our_peak), || apart(side, cores, &mut their_peak))?;
        let [ours, theirs] = [our_peak, their_peak].map(|kib| kib as f64 / 1024.0);
        let verdict = if ours <= theirs { "met" } else { "MISSED" };
        println!(
            "| The same: peak memory | {peer} | {ours:.0} MiB | {theirs:.0} MiB | {:.2} | 1: {verdict} |",
            theirs / ours
        );
    }
    Ok(())
}

/// A proof on both sides means little unless both can also fail, and at the same number of losses.
fn agree_on_the_tolerance() -> Result {
    let small = |losses| Commit { nodes: 3, voting_rounds: 2, rounds: 5, losses };
    let ours = (0..8).find(|&losses| !small(losses).settle_with_crewlab(1));
    let theirs = (0..8).find(|&losses| !small(losses).settle_with_stateright(1, true));
    if ours.is_none() || ours != theirs {
        return Err(
            format!("we break it with {ours:?} losses, and Stateright with {theirs:?}").into()
        );
    }
    Ok(())
}

/// Has a child process play `side`, and raises `peak_kib` to its peak.
fn apart(side: &str, threads: usize, peak_kib: &mut u64) -> Result<Sample> {
    let mut child = Command::new(std::env::current_exe()?);
    let printed = child.arg("stateright").env(SIDE, format!("{side} {threads}")).output()?.stdout;
    let printed = String::from_utf8(printed)?;
    let figures: Vec<&str> = printed.lines().last().unwrap_or_default().split(' ').collect();
    let [seconds, proved, peak] = figures[..] else {
        return Err(format!("`{side}` failed").into());
    };
    *peak_kib = (*peak_kib).max(peak.parse()?);
    Ok(Sample { seconds: seconds.parse()?, answer: proved.parse()? })
}

fn play(side: &str) -> Result {
    let (side, threads) = side.split_once(' ').ok_or("a side needs its threads")?;
    let threads = threads.parse()?;
    let Sample { seconds, answer } = timed(|| match side {
        "ours" => RACED.settle_with_crewlab(threads).into(),
        _ => RACED.settle_with_stateright(threads, side == "dfs").into(),
    })?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    println!("{seconds} {answer} {}", peak.trim().trim_end_matches(" kB"));
    Ok(())
}
