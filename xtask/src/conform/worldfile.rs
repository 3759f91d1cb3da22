//! The experiment of every one of Platonik's rows, through a world file and back.

use std::path::Path;

use crewlab_experiment::Names;
use crewlab_grade::Contract;
use crewlab_platonik::Hash;
use crewlab_source::Source;
use crewlab_worldfile::World;

use super::habitat::{Row, STUDIES, experiment, text};
use super::{Tally, read_json};
use crate::Result;

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    for study in &STUDIES {
        let directory = shared.join("platonik").join(study.name);
        for row in read_json::<Vec<Row>>(&directory.join("expected.json"))? {
            let (name, contract) =
                (format!("{}/{}", study.name, text(&row, "id")?), Contract::new(study.mission()?));
            let world =
                World::new(experiment(study, &directory, &row)?, Names::default(), contract);
            let back = World::parse(&Source::new(&name, world.to_toml()))?;
            let recorded = text(&row, "experiment_hash")?;
            tally.field(&name, "experiment_hash", &recorded, &Hash::of(&back.experiment));
        }
    }
    Ok(())
}
