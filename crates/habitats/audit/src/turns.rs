//! The law of activations: who acts, in which order, and by which rule.

use crewlab_experiment::{CellId, ValidExperiment};
use crewlab_rules::{Action, Rule};
use crewlab_trace::{Activation, Failure};

use crate::Law;
use crate::law::{Breach, Checked, require, same};
use crate::log::TickLog;
use crate::shadow::{AHEAD, Shadow};

/// Moves the shadow by each turn of a tick, and says whether every cell finished its own.
pub(crate) fn follow(
    experiment: &ValidExperiment,
    shadow: &mut Shadow<'_>,
    log: &TickLog<'_>,
) -> Checked<bool> {
    let is_whole = check_order(experiment, shadow, log)?;
    for (at, turn) in log.activations.iter().enumerate() {
        if let Some(later) = log.activations.get(at..=at + 3 * AHEAD) {
            shadow.prefetch_turns([&later[3 * AHEAD], &later[2 * AHEAD], &later[AHEAD]]);
        }
        follow_turn(shadow, turn)?;
    }
    Ok(is_whole)
}

/// Ranks that rise strictly belong to distinct cells, so counting them does the work of a sort.
fn check_order(
    experiment: &ValidExperiment,
    shadow: &Shadow<'_>,
    log: &TickLog<'_>,
) -> Checked<bool> {
    let rank = |cell| (shadow.yields_at(cell), rank(experiment.seed, log.tick, cell));
    let awake = || shadow.cells().filter(|&cell| !shadow.is_resting(cell));
    let (mut last, mut is_stopped) = (None, false);
    for &Activation { cell, error, .. } in log.activations {
        require!(Law::Activations, !is_stopped, "cell {cell} acts after the fuel has ended");
        require!(Law::Activations, shadow.living(cell).is_some(), "cell {cell} is not alive yet");
        require!(Law::Activations, !shadow.is_resting(cell), "cell {cell} is paused or stopped");
        let next = Some(rank(cell));
        require!(Law::Activations, last < next, "cell {cell} acts out of turn, or twice");
        (last, is_stopped) = (next, error == Some(Failure::FuelExhausted));
    }
    let (acted, alive) = (log.activations.len(), awake().count());
    if log.complete {
        require!(Law::Activations, acted == alive, "{acted} of {alive} cells have a turn");
        require!(Law::Frames, !is_stopped, "the fuel ends in a tick that is marked complete");
    } else {
        let due = awake().filter(|&cell| Some(rank(cell)) <= last).count();
        require!(Law::Activations, acted == due, "{} cells are passed over", due - acted);
    }
    Ok(acted == alive && !is_stopped)
}

/// The SplitMix64 output for this cell and tick, then the id.
fn rank(seed: u64, tick: u32, cell: CellId) -> (u64, CellId) {
    let stir = |z: u64, shift: u32, factor: u64| (z ^ (z >> shift)).wrapping_mul(factor);
    let z =
        (seed ^ (u64::from(tick) << 32) ^ u64::from(cell.0)).wrapping_add(0x9E37_79B9_7F4A_7C15);
    let z = stir(stir(z, 30, 0xBF58_476D_1CE4_E5B9), 27, 0x94D0_49BB_1331_11EB);
    (z ^ (z >> 31), cell)
}

fn follow_turn(shadow: &mut Shadow<'_>, turn: &Activation) -> Checked {
    let id = turn.cell;
    let cell = shadow.living(id).expect("the order admits living cells only");
    let rule = named_rule(shadow.rules(cell), turn)?;
    let (action, remember) = rule.map_or((Action::Wait, None), |rule| (rule.action, rule.remember));
    let on_success = rule.is_some_and(|rule| rule.on_success);
    same(Law::Activations, format_args!("the action of cell {id}"), turn.action, action)?;
    require!(
        Law::Activations,
        turn.success == turn.error.is_none(),
        "cell {id} has `success` {} beside the error {:?}",
        turn.success,
        turn.error
    );
    let position = shadow.position_of(cell);
    same(Law::Space, format_args!("the start of cell {id}"), turn.position_before, position)?;
    if !turn.error.is_some_and(Failure::is_stop) {
        let error = shadow.attempt(cell, action).err();
        same(law_of(action), format_args!("the error of cell {id}"), turn.error, error)?;
        if let Some(write) = remember.filter(|_| error.is_none() || !on_success) {
            shadow.write(cell, write.slot, write.value, None);
        }
    }
    let position = shadow.position_of(cell);
    same(Law::Space, format_args!("the end of cell {id}"), turn.position_after, position)
}

fn named_rule<'a>(rules: &'a [Rule], turn: &Activation) -> Checked<Option<&'a Rule>> {
    let missing =
        |rule| Breach::new(Law::Activations, format_args!("cell {} has no rule {rule}", turn.cell));
    turn.rule.map(|rule| rules.get(usize::from(rule)).ok_or_else(|| missing(rule))).transpose()
}

/// The law that an action breaks by succeeding when it must fail, or the reverse.
fn law_of(action: Action) -> Law {
    match action {
        Action::Move { .. } => Law::Space,
        Action::Pickup | Action::Drop | Action::Route { .. } => Law::Sparks,
        Action::Send { .. } | Action::TakeMessage { .. } => Law::Signals,
        Action::GatherMaterial { .. }
        | Action::Build { .. }
        | Action::Activate { .. }
        | Action::EditDirection { .. } => Law::Material,
        Action::Turn { .. } | Action::Wait | Action::WriteMemory { .. } => Law::Effects,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_the_published_keys() {
        assert_eq!(rank(0, 1, CellId(1)).0, 0x2043_91a6_fd59_956f);
        assert_eq!(rank(u64::MAX, 128, CellId(1)).0, 0x89e5_0f6b_7481_7bff);
    }
}
