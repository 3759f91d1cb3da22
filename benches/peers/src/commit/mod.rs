//! Settling one protocol under up to k faults, beside Stateright.

mod protocol;

use self::protocol::Commit;
use crate::race::{Race, Sample, timed};
use crate::{Result, apart};

const RACED: Commit = Commit { nodes: 11, voting_rounds: 3, rounds: 11, losses: 7 };

pub fn against_stateright() -> Result {
    let cores = apart::threads();
    if let Some(side) = apart::side() {
        return apart::report(timed(|| match &*side {
            "ours" => RACED.settle_with_crewlab(cores).into(),
            _ => RACED.settle_with_stateright(cores, side == "dfs").into(),
        })?);
    }
    agree_on_the_tolerance()?;
    for (side, peer) in [("dfs", "Stateright, depth first"), ("bfs", "Stateright, breadth first")] {
        let (mut ours, mut theirs) = (0.0, 0.0);
        let work = format!("Two-phase commit under {} losses, {cores} threads", RACED.losses);
        let race = Race { work: &work, peer, units: (1, "proof"), target: Some(3.0), rounds: 7 };
        race.run(|| play("ours", &mut ours), || play(side, &mut theirs))?;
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

/// Has a child process play `side`, and raises `peak_mib` to its peak.
fn play(side: &str, peak_mib: &mut f64) -> Result<Sample> {
    let (sample, peak) = apart::run("stateright-losses", side)?;
    *peak_mib = peak_mib.max(peak);
    Ok(sample)
}
