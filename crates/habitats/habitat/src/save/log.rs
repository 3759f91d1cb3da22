//! Listing a history.

use std::path::Path;

use crewlab_experiment::Tick;
use crewlab_model::Outcome;
use serde::Serialize;

use super::player::{Player, completed};
use super::saves::open;
use super::{Error, SaveStatus, Saves, wire};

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
        let (history, setup) = open(directory)?;
        let mut player = self.player(&setup)?;
        let mut entries = vec![entry(&player, 0, "init", 0)];
        for (index, request) in history.requests().iter().enumerate() {
            player.follow(&history, completed(&history).min(index + 1))?;
            let revision = history.revision().min(2 * index as u64 + 2);
            let until = wire::until(&history, index)?;
            entries.push(entry(&player, revision, request.id().as_str(), until));
        }
        Ok((entries, player.finish(&history)?))
    }
}

fn entry(player: &Player<'_>, revision: u64, request_id: &str, until: Tick) -> LogEntry {
    let run = player.run();
    LogEntry {
        revision,
        request_id: request_id.to_owned(),
        until,
        pending: !revision.is_multiple_of(2),
        tick: run.view().tick(),
        work: run.view().work(),
        result: Outcome::worst(run.outcomes()),
    }
}
