//! The bytes that receipts and saves hold. `docs/formats/habitat.md` specifies them.

mod extras;
mod program;
mod world;

use crewlab_engine::Engine;
use crewlab_experiment::{CellId, Limits, Names, ValidExperiment};
use crewlab_grade::Mission;
use crewlab_source::Source;
use serde::{Deserialize, Serialize};

use self::extras::Extras;
use self::world::StoredExperiment;
use crate::{Error, Habitat};

const VERSION_MAX: u32 = 4;

/// The version in which the driven cells and their choices follow the [`Input`].
const DRIVEN: u32 = 3;

/// The version in which the [`Extras`] follow the [`Input`], and come before any choices.
const EXTENDED: u32 = 4;

#[derive(Serialize, Deserialize)]
struct Input<N> {
    world: StoredExperiment,
    /// As a contract file, whose form is already promised to last.
    contract: String,
    names: N,
}

impl Habitat {
    /// All that a stranger needs to build this habitat again. Equal habitats give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let contract = serde_json::to_string(self.contract()).expect("a contract is plain data");
        let input = Input {
            world: StoredExperiment::store(self.experiment()),
            contract,
            names: self.names(),
        };
        let engine = self.engine();
        let driven: Vec<u16> = engine.driven().iter().map(|cell| cell.0).collect();
        let mut bytes = postcard::to_stdvec(&(self.stored_version(), input));
        if let Some(extras) = Extras::store(self.experiment()) {
            bytes = bytes.and_then(|bytes| postcard::to_extend(&extras, bytes));
        }
        if !driven.is_empty() {
            bytes = bytes.and_then(|bytes| postcard::to_extend(&(driven, engine.choices()), bytes));
        }
        bytes.expect("every list has a length")
    }

    /// The first version that can hold it, so that a habitat's bytes never change.
    fn stored_version(&self) -> u32 {
        if Extras::store(self.experiment()).is_some() {
            return EXTENDED;
        }
        if !self.engine().driven().is_empty() {
            return DRIVEN;
        }
        let is_later = matches!(self.contract().mission, Mission::Ark(_) | Mission::Bloom(_));
        if is_later || self.experiment().version > 3 { 2 } else { 1 }
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    ///
    /// # Errors
    /// When the bytes are of a later version, are damaged, or hold an invalid habitat.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (version, bytes) = postcard::take_from_bytes(bytes).map_err(|_| Error::Unreadable)?;
        if !(1..=VERSION_MAX).contains(&version) {
            return Err(Error::Version { version });
        }
        let Ok((input, rest)) = postcard::take_from_bytes::<Input<Names>>(bytes) else {
            return Err(Error::Unreadable);
        };
        let (extras, rest) = match version {
            EXTENDED => postcard::take_from_bytes(rest).map_err(|_| Error::Unreadable)?,
            _ => (Extras::default(), rest),
        };
        let experiment =
            input.world.load(&extras).ok_or(Error::Unreadable)?.validate(Limits::CREWLAB)?;
        let contract =
            Source::new("contract", input.contract).json().map_err(|_| Error::Unreadable)?;
        let engine = load(&experiment, rest).ok_or(Error::Unreadable)?;
        let habitat = Self::of_engine(engine, contract, input.names)?;
        if habitat.stored_version() == version { Ok(habitat) } else { Err(Error::Unreadable) }
    }
}

/// The engine of `experiment`, driven as the bytes after the [`Input`] say.
fn load(experiment: &ValidExperiment, bytes: &[u8]) -> Option<Engine> {
    if bytes.is_empty() {
        return Some(Engine::new(experiment));
    }
    let Ok(((cells, choices), [])) = postcard::take_from_bytes::<(Vec<u16>, &[u8])>(bytes) else {
        return None;
    };
    if choices.len().checked_div(cells.len())? > experiment.ticks as usize {
        return None;
    }
    let cells: Vec<CellId> = cells.into_iter().map(CellId).collect();
    let mut engine = Engine::driving(experiment, &cells).ok()?;
    choices.chunks(cells.len()).try_for_each(|rules| engine.choose(rules)).ok()?;
    Some(engine)
}
