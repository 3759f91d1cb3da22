//! The bytes that receipts and saves hold. `docs/formats/habitat.md` specifies them.

mod program;
mod world;

use crewlab_experiment::{Limits, Names};
use crewlab_grade::Mission;
use crewlab_source::Source;
use serde::{Deserialize, Serialize};

use self::world::StoredExperiment;
use crate::{Error, Habitat};

const VERSION_MAX: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Input<N> {
    world: StoredExperiment,
    /// As a contract file, whose form is already promised to last.
    contract: String,
    names: N,
}

impl Habitat {
    /// All that a stranger needs to build this habitat again. Equal trials give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let contract = serde_json::to_string(self.contract()).expect("a contract is plain data");
        let input = Input {
            world: StoredExperiment::store(self.experiment()),
            contract,
            names: self.names(),
        };
        postcard::to_stdvec(&(self.stored_version(), input)).expect("every list has a length")
    }

    /// The first version that can hold it, so that a habitat's bytes never change.
    fn stored_version(&self) -> u32 {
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
        let Ok((input, [])) = postcard::take_from_bytes::<Input<Names>>(bytes) else {
            return Err(Error::Unreadable);
        };
        let experiment = input.world.load().ok_or(Error::Unreadable)?.validate(Limits::CREWLAB)?;
        let contract =
            Source::new("contract", input.contract).json().map_err(|_| Error::Unreadable)?;
        let habitat = Self::new(experiment, contract, input.names)?;
        if habitat.stored_version() == version { Ok(habitat) } else { Err(Error::Unreadable) }
    }
}
