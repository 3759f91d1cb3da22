//! Worlds that use what Platonik's format lacks.

use crewlab_experiment::{Limits, Program, Slot, ValidExperiment};

use crate::dice::Dice;

/// `world` with some links that keep order, some durable slots, and some writes made only on success.
pub fn extended(world: &ValidExperiment, seed: u64) -> ValidExperiment {
    let (mut changed, mut dice) = (world.to_experiment(), Dice::new(seed));
    changed.links.iter_mut().for_each(|link| link.fifo = dice.percent(50));
    let blueprints = changed.construction.iter_mut().flat_map(|it| &mut it.blueprints);
    blueprints.flat_map(|it| &mut it.body.links).for_each(|link| link.fifo = dice.percent(50));
    for cell in changed.all_cells_mut() {
        let mut rules = cell.program.rules().to_vec();
        for rule in &mut rules {
            rule.on_success = rule.remember.is_some() && dice.percent(50);
        }
        let durable: Vec<Slot> = Slot::ALL.into_iter().filter(|_| dice.percent(30)).collect();
        cell.program = Program::with_durable(rules, durable);
    }
    // A body may have outgrown its limit.
    changed.validate(Limits::CREWLAB).unwrap_or_else(|_| world.clone())
}
