//! Weaker forms of a fault, for shrinking.

use crewlab_experiment::Fault;
use itertools::Itertools;

/// Every length up to this is tried. Longer ones are halved towards the fault's own.
const SHORT: u32 = 8;

/// Mildest first. An outage becomes a drop only if `may_drop`.
#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn milder(fault: &Fault, may_drop: bool) -> Vec<Fault> {
    match *fault {
        Fault::Delay { link, tick, by } => {
            below(by).map(|by| Fault::Delay { link, tick, by }).collect()
        }
        Fault::Duplicate { link, tick, after } => {
            below(after).map(|after| Fault::Duplicate { link, tick, after }).collect()
        }
        Fault::Outage { link, tick, ticks } => {
            let shorter =
                parts(tick, ticks).map(|(tick, ticks)| Fault::Outage { link, tick, ticks });
            may_drop.then_some(Fault::Drop { link, tick }).into_iter().chain(shorter).collect()
        }
        Fault::Block { edge, tick, ticks } => {
            parts(tick, ticks).map(|(tick, ticks)| Fault::Block { edge, tick, ticks }).collect()
        }
        Fault::Pause { cell, tick, ticks } => {
            parts(tick, ticks).map(|(tick, ticks)| Fault::Pause { cell, tick, ticks }).collect()
        }
        Fault::Drop { .. }
        | Fault::Flip { .. }
        | Fault::Crash { .. }
        | Fault::Stop { .. }
        | Fault::Yield { .. } => Vec::new(),
    }
}

/// Some lengths from 1 to `length - 1`, ascending, and always the last.
fn below(length: u32) -> impl Iterator<Item = u32> {
    let closing_in = (1..u32::BITS).map(move |halvings| length - (length >> halvings));
    (1..=SHORT).chain(closing_in).filter(move |shorter| *shorter < length).sorted().dedup()
}

/// Shorter stretches that keep the start, or the end, of this one.
fn parts(tick: u32, ticks: u32) -> impl Iterator<Item = (u32, u32)> {
    below(ticks).flat_map(move |kept| [(tick, kept), (tick.saturating_add(ticks - kept), kept)])
}
