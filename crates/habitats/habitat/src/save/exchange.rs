//! Moving a save as a bundle.

use std::path::Path;

use crewlab_save::{History, Journal};

use super::player::{Player, completed};
use super::saves::open;
use super::wire::Setup;
use super::{Error, KIND, SaveStatus, Saves};

impl Saves {
    /// Checks the save, and gives its bundle: the habitat, the faults and every request.
    ///
    /// # Errors
    /// As [`status`](Self::status).
    pub fn export(self, directory: &Path) -> Result<Vec<u8>, Error> {
        let (history, setup) = open(directory)?;
        self.player(&setup)?.follow_all(&history)?;
        Ok(history.to_bundle())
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
        self.install(self.wary_player(&setup)?, history, directory)
    }

    /// As [`verify`](Self::verify), for a bundle. Nothing is written.
    ///
    /// # Errors
    /// The bundle is damaged, untrue or asks for too long a run.
    pub fn verify_bundle(self, bundle: &[u8]) -> Result<SaveStatus, Error> {
        let history = History::from_bundle(bundle, KIND)?;
        self.wary_player(&Setup::of(&history)?)?.finish(&history)
    }

    /// Replays and audits `bundle`, and gives how it stood at tick 0 and after each completed
    /// advance. Nothing is written.
    ///
    /// # Errors
    /// The bundle is damaged, untrue or asks for too long a run.
    pub fn trajectory(self, bundle: &[u8]) -> Result<Vec<SaveStatus>, Error> {
        let history = History::from_bundle(bundle, KIND)?;
        let setup = Setup::of(&history)?;
        let mut player = self.wary_player(&setup)?;
        let mut standings = vec![player.save_status(None).answering("init")];
        for (index, request) in history.requests()[..completed(&history)].iter().enumerate() {
            player.follow(&history, index + 1)?;
            standings.push(player.save_status(None).answering(request.id().as_str()));
        }
        player.follow_all(&history)?;
        Ok(standings)
    }

    /// Stores `history` once `player` has checked the rest of it.
    pub(super) fn install(
        self,
        mut player: Player<'_>,
        history: History,
        directory: &Path,
    ) -> Result<SaveStatus, Error> {
        let saved = player.finish(&history)?;
        let journal = Journal::create(directory, history)?;
        if !journal.is_new() {
            if self.platonik {
                return Err(Error::AlreadyImported { directory: directory.into() });
            }
            player.follow_all(journal.history())?;
        }
        Ok(saved)
    }
}
