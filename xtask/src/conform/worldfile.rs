//! The experiment of every one of Platonik's rows, through a world file and back.

use std::path::Path;

use crewlab_experiment::{Limits, Names, ValidExperiment};
use crewlab_grade::{Contract, Mission};
use crewlab_platonik::Hash;
use crewlab_source::Source;
use crewlab_trial::Submission;
use crewlab_worldfile::World;
use serde::Deserialize;

use super::{Tally, read_json};
use crate::Result;

/// Each study's directory, and the contract that gives its submissions their roles.
const STUDIES: [(&str, &str); 3] =
    [("ports", "ports"), ("answer", "first-answer"), ("construction", "construction")];

#[derive(Deserialize)]
struct Row {
    id: String,
    file: Option<String>,
    world: Option<String>,
    submission: Option<String>,
    experiment_hash: String,
}

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    for (study, mission) in STUDIES {
        let directory = shared.join("platonik").join(study);
        let contract = Contract::new(Mission::named(mission).ok_or("no such contract")?);
        for row in read_json::<Vec<Row>>(&directory.join("expected.json"))? {
            let file = row.file.as_ref().or(row.world.as_ref()).ok_or("a row names no world")?;
            let source = Source::read(&directory.join(file))?;
            let (mut experiment, names) =
                (ValidExperiment::from_json(&source, Limits::PLATONIK)?, Names::default());
            if let Some(submission) = row.submission.filter(|_| row.file.is_none()) {
                let submission =
                    Submission::from_json(&Source::read(&directory.join(submission))?)?;
                experiment = submission.apply(&experiment, &contract.mission, &names)?;
            }
            let world = World::new(experiment, names, contract.clone());
            let name = format!("{study}/{}", row.id);
            let back = World::parse(&Source::new(&name, world.to_toml()))?;
            tally.field(
                &name,
                "experiment_hash",
                &row.experiment_hash,
                &Hash::of(&back.experiment),
            );
        }
    }
    Ok(())
}
