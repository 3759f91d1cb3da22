//! Listing a history.

use std::path::Path;

use crewlab_experiment::Tick;
use crewlab_model::Outcome;
use crewlab_save::Driver;
use serde::Serialize;

use super::player::{Live, finish};
use super::saves::open;
use super::{Error, SaveStatus, Saves};

/// The start of a save, or one advance of it, and where that left the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LogEntry {
    /// The revision that it made.
    pub revision: u64,
    /// The id of its request; `init` for the start.
    pub request_id: String,
    /// The tick that it asked for.
    pub until: Tick,
    /// Whether it is still to be completed. The rest is then as before it.
    pub pending: bool,
    /// The tick reached.
    pub tick: Tick,
    /// The work so far.
    pub work: u64,
    /// The worst result among the verdicts so far.
    pub result: Outcome,
}

impl Saves {
    /// The start and each advance, oldest first, and the save as it stands.
    ///
    /// # Errors
    /// As [`status`](Self::status).
    pub fn log(self, directory: &Path) -> Result<(Vec<LogEntry>, SaveStatus), Error> {
        let (journal, setup) = open(directory)?;
        let mut save = Driver::on_disk(journal, self.player(&setup)?);
        let mut entries = vec![entry(&save)];
        while save.step()? {
            save.step()?;
            entries.push(entry(&save));
        }
        Ok((entries, finish(&mut save)?))
    }
}

fn entry(save: &Driver<Live<'_>>) -> LogEntry {
    let run = &save.player.run;
    LogEntry {
        revision: save.revision(),
        request_id: save.request().map_or("init", |request| request.id().as_str()).to_owned(),
        until: save.player.until,
        pending: save.revision() % 2 == 1,
        tick: run.view().tick(),
        work: run.view().work(),
        result: Outcome::worst(run.outcomes()),
    }
}
