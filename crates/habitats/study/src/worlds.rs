//! Between a case and its world file.

use crewlab_habitat::Habitat;
use crewlab_source::Diagnostics;
use crewlab_worldfile::World;

use crate::error::problems;

/// Its text has no comment of its author's.
pub(crate) fn world_of(case: &Habitat) -> World {
    World::new(case.experiment().clone(), case.names().clone(), case.contract().clone())
}

pub(crate) fn habitat_of(world: World) -> Result<Habitat, Diagnostics> {
    Habitat::new(world.experiment, world.contract, world.names).map_err(problems)
}
