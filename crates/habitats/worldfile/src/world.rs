//! An experiment with its names and its contract.

use crewlab_experiment::{CellId, Names, ValidExperiment};
use crewlab_grade::Contract;
use crewlab_rules::Script;
use crewlab_source::Diagnostic;

/// All that a world file says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct World {
    /// What runs.
    pub experiment: ValidExperiment,
    /// What its parts are called.
    pub names: Names,
    /// What it is graded by.
    pub contract: Contract,
    /// Whether it states its `seed`. If not, it runs as with seed 0, but is meant to work in any order.
    pub states_seed: bool,
    pub(crate) texts: Vec<Text>,
    /// The warnings that only the reading of the file could give.
    pub(crate) file_warnings: Vec<Diagnostic>,
}

/// A program as it was written, and the cells that run it.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub(crate) name: String,
    pub(crate) script: Script,
    pub(crate) cells: Vec<CellId>,
}

impl World {
    /// A world that came from no file.
    pub fn new(experiment: ValidExperiment, names: Names, contract: Contract) -> Self {
        Self {
            experiment,
            names,
            contract,
            states_seed: true,
            texts: Vec::new(),
            file_warnings: Vec::new(),
        }
    }
}
