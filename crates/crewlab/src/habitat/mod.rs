//! Habitats: opening them as trials, and speaking Platonik's formats.

mod adapter;
pub(crate) mod convert;
mod faults;
pub mod platonik;
mod replay;
pub mod saves;
mod search;
mod worlds;

use std::path::Path;

use crewlab_experiment::Limits;
use crewlab_receipt::Receipt;

pub use crewlab_engine::runs_started;
pub use crewlab_trial::Trial;

pub(crate) use self::adapter::Habitat;
pub(crate) use self::search::bounds;
use crate::family::{Adapter, Family};
use crate::input::Input;
use crate::{Case, Kind, Options, Result, Subject};

/// Opens a world file or a Platonik experiment, with the contract and programs of `options`.
///
/// # Errors
/// As [`open`](crate::open), and `usage` for a file of another model.
pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Trial> {
    let subject = crate::open(&path, options)?;
    subject.trial().cloned().ok_or_else(|| {
        crate::Diagnostic::error("usage", format!("this is a {}, not a habitat", subject.kind()))
            .with_hint("give a world file or a Platonik experiment")
            .in_file(crewlab_source::display_name(path.as_ref()))
            .into()
    })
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
            return Err(crate::Diagnostic::error(
                "invalid_input",
                "this is a receipt, not a file to run",
            )
            .with_hint("`crewlab verify` and `crewlab inspect` read receipts")
            .into());
        }
        Ok(Box::new(Habitat::new(worlds::open(input, options, Limits::CREWLAB)?)?))
    }

    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case> {
        let run = replay::ours(receipt, options, &mut ())?;
        replay::case(&run, receipt.clone())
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
