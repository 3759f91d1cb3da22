//! The input, commands and outcomes of the journal. `docs/formats/habitat-save.md` specifies them.

use crewlab_experiment::{Fault, Tick};
use crewlab_model::Digest;
use crewlab_save::History;
use serde::Serialize;

use super::{Error, KIND};
use crate::{Habitat, HabitatRun};

/// What a save runs.
#[derive(Debug)]
pub(super) struct Setup {
    pub(super) habitat: Habitat,
    pub(super) faults: Vec<Fault>,
    /// Of the stored input, which `habitat` need not give again: it may be under another contract.
    digest: Digest,
}

impl Setup {
    /// A setup, and its history at revision 0.
    pub(super) fn new(habitat: &Habitat, faults: &[Fault]) -> Result<(Self, History), Error> {
        habitat.experiment().check_schedule(faults).map_err(Error::Schedule)?;
        let schedule = serde_json::to_string(faults).expect("a fault has a JSON form");
        let input = encode(&(habitat.to_bytes(), schedule));
        let setup =
            Self { habitat: habitat.clone(), faults: faults.to_vec(), digest: Digest::of(&input) };
        Ok((setup, History::new(KIND, input)))
    }

    pub(super) fn of(history: &History) -> Result<Self, Error> {
        let Ok(((habitat, schedule), [])) =
            postcard::take_from_bytes::<(&[u8], &str)>(history.input())
        else {
            return Err(Error::untrue(0, "it does not hold a habitat and a schedule"));
        };
        let habitat = Habitat::from_bytes(habitat)?;
        if !habitat.engine().driven().is_empty() {
            return Err(Error::untrue(0, "a save holds no driven cells"));
        }
        let faults: Vec<Fault> =
            serde_json::from_str(schedule).map_err(|error| Error::untrue(0, error))?;
        habitat.experiment().check_schedule(&faults)?;
        Ok(Self { habitat, faults, digest: Digest::of(history.input()) })
    }

    /// What an advance that left `run` here must have recorded. It pins the input as well as the
    /// events, so a part of the input that has had no effect yet cannot be swapped either.
    pub(super) fn outcome(&self, run: &HabitatRun) -> Vec<u8> {
        let digest = self.digest.then(run.events_digest().as_bytes());
        encode(&(run.view().tick(), run.view().work(), digest.as_bytes()))
    }
}

pub(super) fn command(until: Tick) -> Vec<u8> {
    encode(&until)
}

/// The tick that a stored command runs through.
pub(super) fn until(stored: &[u8]) -> Option<Tick> {
    postcard::from_bytes(stored).ok().filter(|&until| command(until) == stored)
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("numbers, bytes and strings always encode")
}
