//! Runs each side of a race in a process of its own, so that its peak memory is its own too.

use std::process::{Command, Stdio};

use crate::Result;
use crate::race::Sample;

/// Set in a child process to the side that it plays.
const SIDE: &str = "CREWLAB_PEERS_SIDE";

/// Has a child process play `side` of `contest`, and gives its peak memory in MiB too.
pub fn run(contest: &str, side: &str) -> Result<(Sample, f64)> {
    let mut child = Command::new(std::env::current_exe()?);
    let printed = child.arg(contest).env(SIDE, side).stderr(Stdio::inherit()).output()?.stdout;
    let printed = String::from_utf8(printed)?;
    let [seconds, answer, peak_kib] = printed.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(format!("`{side}` failed in {contest}").into());
    };
    let sample = Sample { seconds: seconds.parse()?, answer: answer.parse()? };
    Ok((sample, peak_kib.parse::<f64>()? / 1024.0))
}

/// The side that this process is to play, if it is such a child.
pub fn side() -> Option<String> {
    std::env::var(SIDE).ok()
}

/// Tells the parent how it went.
pub fn report(Sample { seconds, answer }: Sample) -> Result {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    println!("{seconds} {answer} {}", peak.trim().trim_end_matches(" kB"));
    Ok(())
}

/// The threads that every side gets.
pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
