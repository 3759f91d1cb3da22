//! An experiment with its names and its contract.

use crewlab_experiment::{CellId, Names, ValidExperiment};
use crewlab_grade::Contract;
use crewlab_rules::Script;
use crewlab_source::{Diagnostic, Diagnostics, Source};

use crate::{read, write};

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
    pub(crate) texts: Vec<Text>,
    /// The warnings that only the reading of the file could give.
    pub(crate) doubts: Vec<Diagnostic>,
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
        Self { experiment, names, contract, texts: Vec::new(), doubts: Vec::new() }
    }

    /// Reads a world file. `load` is given a file and a name that stands in it, and returns the
    /// file so named; see [`beside`](crate::beside).
    ///
    /// # Errors
    /// Up to 30 problems, each at its place in whichever file holds it.
    pub fn load(
        source: &Source,
        mut load: impl FnMut(&Source, &str) -> Result<Source, Diagnostic>,
    ) -> Result<Self, Diagnostics> {
        read::world(source, &mut load)
    }

    /// Reads a world file that names no other file.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn parse(source: &Source) -> Result<Self, Diagnostics> {
        Self::load(source, |_, _| {
            Err(Diagnostic::error("input_io", "no other file can be read here")
                .with_hint("put its text in this file"))
        })
    }

    /// Reads a file that holds only `[contract]` and `[promises]`, in terms of this world.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_contract(
        &self,
        source: &Source,
        mut load: impl FnMut(&Source, &str) -> Result<Source, Diagnostic>,
    ) -> Result<Contract, Diagnostics> {
        read::contract_file(self, source, &mut load)
    }

    /// One file that reads back to the same experiment, byte for byte, and to the same contract.
    /// Things with no name are called by kind and id, as in `cell-4`. A contract from elsewhere reads
    /// back only if the ids of its promises are names, and the world has all that it speaks of.
    pub fn to_toml(&self) -> String {
        write::world(self)
    }
}
