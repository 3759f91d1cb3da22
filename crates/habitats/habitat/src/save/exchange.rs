//! Moving a save as a bundle.

use std::path::Path;

use crewlab_save::{Driver, History};

use super::player::{Live, answer, finish};
use super::saves::open;
use super::wire::Setup;
use super::{Error, KIND, SaveStatus, Saves};
use crate::HabitatRun;

impl Saves {
    /// Checks the save, and gives its bundle: the habitat, the faults and every request.
    ///
    /// # Errors
    /// As [`status`](Self::status).
    pub fn export(self, directory: &Path) -> Result<Vec<u8>, Error> {
        let (journal, setup) = open(directory)?;
        let mut save = Driver::on_disk(journal, self.player(&setup)?);
        save.replay().map(|()| save.history().to_bundle())
    }

    /// Replays and audits `bundle`, and only then makes its save in `directory`. The copy keeps
    /// the request ids and a pending advance.
    ///
    /// # Errors
    /// The bundle is damaged, untrue or asks for too long a run, and then nothing is created; or
    /// the directory holds anything but what this same import made.
    pub fn import(self, bundle: &[u8], directory: &Path) -> Result<SaveStatus, Error> {
        let history = History::from_bundle(bundle, KIND)?;
        let setup = Setup::of(&history)?;
        self.install(Driver::in_memory(history, self.wary_player(&setup)?), directory)
    }

    /// As [`verify`](Self::verify), for a bundle. Also gives the run. Nothing is written.
    ///
    /// # Errors
    /// The bundle is damaged, untrue or asks for too long a run.
    pub fn verify_bundle(self, bundle: &[u8]) -> Result<(SaveStatus, HabitatRun), Error> {
        let history = History::from_bundle(bundle, KIND)?;
        let setup = Setup::of(&history)?;
        let mut save = Driver::in_memory(history, self.wary_player(&setup)?);
        Ok((finish(&mut save)?, save.player.run))
    }

    /// Replays and audits `bundle`, and gives how it stood at tick 0 and after each completed
    /// advance. Nothing is written.
    ///
    /// # Errors
    /// The bundle is damaged, untrue or asks for too long a run.
    pub fn trajectory(self, bundle: &[u8]) -> Result<Vec<SaveStatus>, Error> {
        let history = History::from_bundle(bundle, KIND)?;
        let setup = Setup::of(&history)?;
        let mut save = Driver::in_memory(history, self.wary_player(&setup)?);
        let mut stops = vec![answer(&save)];
        while save.step()? && save.step()? {
            stops.push(answer(&save));
        }
        save.replay().map(|()| stops)
    }

    /// Stores an imported save, and gives it as it was exported.
    pub(super) fn install(
        self,
        mut save: Driver<Live<'_>>,
        directory: &Path,
    ) -> Result<SaveStatus, Error> {
        let saved = finish(&mut save)?;
        if !save.store(directory)? && self.platonik {
            return Err(Error::AlreadyImported { directory: directory.into() });
        }
        Ok(saved)
    }
}
