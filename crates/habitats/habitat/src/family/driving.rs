//! Driving an opened habitat.

use crewlab_experiment::CellId;
use crewlab_family::{Diagnostic, Result, Run};

use super::HabitatSubject;
use super::report::{describe, receipt_of};
use crate::Drive;

impl HabitatSubject {
    /// Takes over the cells with these names or ids; with none, all that the world starts with.
    ///
    /// # Errors
    /// As [`Drive::new`], and for a name that no cell has.
    pub fn drive(&self, cells: &[String]) -> Result<Drive> {
        let find = |word: &String| {
            self.habitat.names().resolve(word.trim()).map_err(|hint| {
                Diagnostic::error("unknown_name", format!("there is no cell `{word}`"))
                    .with_hint(hint)
            })
        };
        let cells: Vec<CellId> = match cells {
            [] => self.habitat.experiment().cells.iter().map(|cell| cell.id).collect(),
            _ => cells.iter().map(find).collect::<Result<_, _>>()?,
        };
        Ok(Drive::new(&self.habitat, &cells)?)
    }
}

/// [`Drive::finish`], in the form that every model shares.
///
/// # Errors
/// When the run is not over.
pub fn finish(drive: &Drive) -> Result<Run> {
    let run = drive.finish()?;
    Ok(describe(&run, receipt_of(&run)))
}
