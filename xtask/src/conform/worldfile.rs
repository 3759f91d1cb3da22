//! The experiment of every one of Platonik's rows, through a world file and back.

use std::path::Path;

use crewlab_experiment::Names;
use crewlab_grade::Contract;
use crewlab_platonik::Hash;
use crewlab_source::Source;
use crewlab_worldfile::World;

use super::Tally;
use super::habitat::{each_row, text};
use crate::Result;

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    each_row(shared, |study, name, row, experiment| {
        let world = World::new(experiment, Names::default(), Contract::new(study.mission()?));
        let back = World::parse(&Source::new(name, world.to_toml()))?;
        let recorded = text(row, "experiment_hash")?;
        tally.field(name, "experiment_hash", &recorded, &Hash::of(&back.experiment));
        Ok(())
    })
}
