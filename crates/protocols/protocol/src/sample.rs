//! Seeded runs from a space that is too large to cover.

use crewlab_explore::{Dice, MaxFaults, Progress, Stop};
use crewlab_model::Outcome;
use itertools::Itertools;

use crate::machine::{Act, Faults, Phase, members};
use crate::player::Player;
use crate::search::Plan;
use crate::table::Table;
use crate::{Error, Step};

/// The most steps in one run, and the most faults when any number is allowed.
const STEPS_MAX: usize = 400;
const FAULTS_MAX: u32 = 32;

/// How many states are searched to judge what is owed at the end of each run.
const DEBT_STATES: usize = 2_000;

/// A verdict, and a schedule that fails it.
type Failure = (usize, Vec<Step>);

/// Plays runs until one fails. Gives that, how many were played, and why it ended early.
pub(crate) fn draw(
    table: &mut Table<'_>,
    plan: &Plan,
    (seed, runs): (u64, u64),
    is_guided: bool,
) -> Result<(Option<Failure>, u64, Option<Stop>), Error> {
    let mut dice = Dice::new(seed);
    for drawn in 0..runs {
        if let Some(stop) = plan.limits.exceeded(table.bytes() as u64, 0) {
            return Ok((None, drawn, Some(stop)));
        }
        plan.limits.report(&Progress::new(plan.max_faults, drawn, runs, drawn));
        let mut player = Player::new(table)?;
        walk(&mut player, plan, &mut dice, is_guided)?;
        let run = player.finish(DEBT_STATES)?;
        if let Some(verdict) =
            members(plan.watched).find(|verdict| run.verdicts[*verdict].result == Outcome::Fail)
        {
            return Ok((Some((verdict, run.schedule())), drawn + 1, None));
        }
    }
    Ok((None, runs, None))
}

fn walk(
    player: &mut Player<'_, '_>,
    plan: &Plan,
    dice: &mut Dice,
    is_guided: bool,
) -> Result<(), Error> {
    let mut faults_left = match plan.max_faults {
        MaxFaults::UpTo(most) => most,
        MaxFaults::Any => FAULTS_MAX,
    };
    // Some runs have their faults close together, and some far apart.
    let spacing = 2 << dice.below(6);
    while let Ok(row) = player.row.clone() {
        let is_over = player.steps() >= STEPS_MAX;
        let free = player.machine.free_acts(&row, plan.faults);
        let mut acts = player.machine.fault_acts(&row, plan.faults);
        if is_over && Phase::of(&row) == Phase::Running {
            break;
        }
        if faults_left > 0 && (free.is_empty() || dice.below(spacing) == 0) {
            // A free step becomes a fault when it is cut.
            acts.extend(free.iter().filter(|_| plan.faults.mortal != 0));
            if is_guided {
                let kind = dice.pick(acts.iter().map(std::mem::discriminant).unique().collect());
                acts.retain(|act| Some(std::mem::discriminant(act)) == kind);
            }
            if let Some(cost) =
                strike(player, &row, (dice.pick(acts), &free), plan.faults, faults_left, dice)?
            {
                faults_left -= cost;
                continue;
            }
        }
        if !player.wander(dice, plan.faults)? {
            break;
        }
    }
    Ok(())
}

/// Takes `act` in a way that costs from one fault to `faults_left`, if there is one, and gives the cost.
fn strike(
    player: &mut Player<'_, '_>,
    row: &[u32],
    (act, free): (Option<Act>, &[Act]),
    faults: Faults,
    faults_left: u32,
    dice: &mut Dice,
) -> Result<Option<u32>, Error> {
    let Some(act) = act else { return Ok(None) };
    let cost = |is_cut: bool| u32::from(!free.contains(&act)) + u32::from(is_cut);
    let mut ways = player.machine.ways(row, act, faults)?;
    ways.retain(|(taken, _)| (1..=faults_left).contains(&cost(taken.cut.is_some())));
    let Some(way) = dice.pick(ways) else { return Ok(None) };
    let cost = cost(way.0.cut.is_some());
    player.take(way).map(|()| Some(cost))
}
