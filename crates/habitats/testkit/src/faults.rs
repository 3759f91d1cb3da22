//! Random schedules.

use crewlab_experiment::{Fault, FaultKind, ValidExperiment};

use crate::dice::Dice;
use crate::worlds::edge;

/// `count` valid faults of the seven running kinds for `world`, in no order of tick. They cluster, so that several
/// often strike one signal.
pub fn schedule(world: &ValidExperiment, seed: u64, count: usize) -> Vec<Fault> {
    schedule_of(FaultKind::RUNNING, world, seed, count)
}

pub(crate) fn schedule_of(
    kinds: &[FaultKind],
    world: &ValidExperiment,
    seed: u64,
    count: usize,
) -> Vec<Fault> {
    let cells = || world.all_cells().map(|cell| cell.id);
    let mut dice = Dice::new(seed);
    let (mut tick, mut link) = (0, None);
    let draw = || {
        if link.is_none() || dice.percent(60) {
            (tick, link) =
                (dice.roll(0..=world.ticks), dice.pick(world.all_links().map(|link| link.id)));
        }
        let span = dice.roll(1..=4);
        Some(match dice.pick(kinds)? {
            FaultKind::Drop => Fault::Drop { link: link?, tick },
            FaultKind::Delay => Fault::Delay { link: link?, tick, by: span },
            FaultKind::Duplicate => Fault::Duplicate { link: link?, tick, after: span - 1 },
            FaultKind::Flip => Fault::Flip { link: link?, tick },
            FaultKind::Outage => Fault::Outage {
                link: link?,
                tick: tick.saturating_sub(dice.roll(0..=1)),
                ticks: span,
            },
            FaultKind::Crash => Fault::Crash { cell: dice.pick(cells())?, tick },
            FaultKind::Pause => Fault::Pause { cell: dice.pick(cells())?, tick, ticks: span },
            FaultKind::Stop => Fault::Stop { cell: dice.pick(cells())?, tick },
            FaultKind::Yield => Fault::Yield { cell: dice.pick(cells())?, tick },
            FaultKind::Block => Fault::Block { edge: edge(&mut dice, world)?, tick, ticks: span },
        })
    };
    std::iter::repeat_with(draw).flatten().take(count).collect()
}
