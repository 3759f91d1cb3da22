//! Habitats: opening them as trials, and speaking Platonik's formats.

mod adapter;
mod convert;
mod experiments;
mod faults;
pub mod platonik;
mod replay;
pub mod saves;
mod search;
mod worlds;

use std::path::Path;

use crewlab_experiment::Limits;
use crewlab_receipt::Receipt;
use crewlab_source::display_name;

pub use crewlab_engine::runs_started;
pub use crewlab_habitat::Trial;
pub use crewlab_story::{Picture, Spending, Story, Stretch, Turn, Why, Work};
pub use crewlab_worldfile::ProgramReport;

pub(crate) use self::adapter::Habitat;
pub use self::convert::{Converted, case, convert};
pub(crate) use self::search::bounds;
use crate::family::{Adapter, Family};
use crate::form::Form;
use crate::input::Input;
use crate::{Case, Kind, Options, Result, Subject};

/// Opens a world file or a Platonik experiment, with the contract and programs of `options`.
///
/// # Errors
/// As [`open`](crate::open), and `usage` for a file of another model.
pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Trial> {
    let subject = crate::open(&path, options)?;
    let refusal = || subject.in_place_of(Kind::Habitat).in_file(&display_name(path.as_ref()));
    subject.trial().cloned().ok_or_else(refusal)
}

impl Subject {
    /// The trial, if this is a habitat.
    pub fn trial(&self) -> Option<&Trial> {
        self.downcast::<Habitat>().map(|habitat| &habitat.trial)
    }
}

pub(crate) struct Habitats;

impl Family for Habitats {
    fn kind(&self) -> Kind {
        Kind::Habitat
    }

    fn claims(&self, input: &Input) -> bool {
        matches!(input.extension().as_str(), "toml" | "json" | "rules")
    }

    fn open(&self, input: &Input, options: &Options) -> Result<Box<dyn Adapter>> {
        if replay::is_platonik_receipt(&input.source) {
            return Err(Form::Receipt.in_place_of("a file to run", "invalid_input").into());
        }
        Ok(Box::new(Habitat::new(worlds::open(input, options, Limits::CREWLAB)?)?))
    }

    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case> {
        let run = replay::ours(receipt, options, &mut ())?;
        let mut case = replay::case(&run, receipt.clone())?;
        if options.contract.is_none() {
            replay::note_corrections(&mut case.run);
        }
        Ok(case)
    }

    fn replay_foreign(&self, input: &Input, options: &Options) -> Option<Result<Case>> {
        replay::is_platonik_receipt(&input.source).then(|| {
            let receipt = crewlab_platonik::Receipt::from_json(&input.source)?;
            let run = replay::theirs(&receipt, options, Limits::CREWLAB)?;
            replay::case(&run, adapter::receipt_of(&run))
        })
    }

    fn standalone(&self, input: &Input) -> Result<String> {
        worlds::standalone(input)
    }
}
