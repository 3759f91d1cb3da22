//! Platonik's report of a save, and its bundle.

use std::path::Path;

use crewlab_experiment::{Limits, Names, Tick};
use crewlab_grade::Contract;
use crewlab_platonik::{Bundle, Evidence, Hash, Leg};
use crewlab_save::{Driver, RequestId};
use crewlab_trace::{Costs, Failure, Snapshot, Status};
use serde::Serialize;

use super::player::{Duties, Live, beyond};
use super::saves::open;
use super::wire::{self, Setup};
use super::{Error, SaveStatus, Saves};
use crate::Habitat;

/// What Platonik prints of a save. It serializes to that JSON.
#[derive(Clone, Debug, Serialize)]
pub struct PlatonikReport<'a> {
    schema: &'static str,
    revision: u64,
    request_id: Option<&'a str>,
    pending_request_id: Option<&'a RequestId>,
    pending_until: Option<Tick>,
    pending_reserved_work: u64,
    experiment_hash: Hash,
    last_result_hash: Hash,
    checkpoint_hash: Option<Hash>,
    result_hash: Option<Hash>,
    phase: &'static str,
    tick: Tick,
    horizon: Tick,
    advances: u64,
    maximum_advances: usize,
    remaining_fuel: u64,
    costs: &'a Costs,
    current_state: &'a Snapshot,
    mission_passed: bool,
    run_status: Option<Status>,
    activation_limited: bool,
}

impl SaveStatus {
    /// Platonik's report; `None` without [`evidence`](Self::evidence).
    pub fn platonik_report(&self) -> Option<PlatonikReport<'_>> {
        let evidence = self.evidence.as_ref()?;
        let (checkpoint_hash, result_hash) = match evidence {
            Evidence::Paused(checkpoint) => (Some(Hash::of(checkpoint)), None),
            Evidence::Finished(result) => (None, Some(Hash::of(result))),
        };
        let mut turns = evidence.frames().iter().flat_map(|frame| &frame.activations);
        Some(PlatonikReport {
            schema: "platonik-habitat-report-v1",
            revision: self.revision,
            request_id: self.request_id.as_deref(),
            pending_request_id: self.pending.as_ref().map(|pending| &pending.id),
            pending_until: self.pending.as_ref().map(|pending| pending.until),
            pending_reserved_work: self.pending.as_ref().map_or(0, |_| self.remaining_fuel()),
            experiment_hash: Hash::of(self.habitat.experiment()),
            last_result_hash: Hash::of(evidence),
            checkpoint_hash,
            result_hash,
            phase: self.phase(),
            tick: self.tick(),
            horizon: self.horizon(),
            advances: self.advances(),
            maximum_advances: Bundle::LEGS_MAX,
            remaining_fuel: self.remaining_fuel(),
            costs: &self.costs,
            current_state: &self.state,
            mission_passed: self.service.passed,
            run_status: self.status,
            activation_limited: turns.any(|turn| turn.error == Some(Failure::ActivationLimit)),
        })
    }
}

impl Saves {
    /// Checks the save, and gives the file that Platonik would export. That holds no contract and
    /// no names.
    ///
    /// # Errors
    /// The save has faults or more than eight advances, or passes another of Platonik's limits.
    pub fn export_platonik(self, directory: &Path) -> Result<Vec<u8>, Error> {
        let (journal, setup) = open(directory)?;
        let (advances, advances_max) = (journal.history().requests().len(), Bundle::LEGS_MAX);
        if advances > advances_max {
            return Err(beyond(format!(
                "it has {advances} advances, and they hold {advances_max}"
            )));
        }
        let player = Live::start(&setup, Duties { keeps_frames: true, audits: false })?;
        let mut save = Driver::on_disk(journal, player);
        let (start, mut legs) = (evidence(&save.player), Vec::new());
        for request in save.history().requests().to_vec() {
            save.step()?;
            let reached = save.step()?.then(|| evidence(&save.player));
            let (request_id, until) = (request.id().to_string(), save.player.until);
            legs.push(Leg { request_id, until, reached });
        }
        let experiment = setup.habitat.experiment().to_experiment();
        let bytes = Bundle { experiment, start, legs }.to_bytes();
        if bytes.len() > Bundle::BYTES_MAX {
            return Err(beyond(format!("its bundle passes {} MiB", Bundle::BYTES_MAX >> 20)));
        }
        Ok(bytes)
    }

    /// As [`import`](Self::import), for Platonik's bundle. The save is graded by `contract`.
    ///
    /// # Errors
    /// As `import`; or the contract does not fit the world.
    pub fn import_platonik(
        self,
        bundle: &Bundle,
        contract: Contract,
        directory: &Path,
    ) -> Result<SaveStatus, Error> {
        let experiment = bundle.experiment.clone().validate(Limits::PLATONIK)?;
        let (setup, history) =
            Setup::new(&Habitat::new(experiment, contract, Names::default())?, &[])?;
        let player = Live::start(&setup, Duties { keeps_frames: true, audits: true })?;
        let mut save = Driver::in_memory(history, player);
        save.replay()?;
        confirm(&save, &bundle.start)?;
        for Leg { request_id, until, reached } in &bundle.legs {
            let revision = save.revision() + 1;
            save.player.intend(*until).map_err(|refusal| Error::untrue(revision, refusal))?;
            let begun = request_id.parse().and_then(|id| save.begin(id, wire::command(*until)));
            begun.map_err(|refusal| Error::untrue(revision, refusal))?;
            if let Some(reached) = reached {
                save.complete()?;
                confirm(&save, reached)?;
            }
        }
        self.install(save, directory)
    }
}

fn confirm(save: &Driver<Live<'_>>, claimed: &Evidence) -> Result<(), Error> {
    let replayed = evidence(&save.player);
    if *claimed == replayed {
        return Ok(());
    }
    let mut frames = claimed.frames().iter().zip(replayed.frames());
    let reason = match frames.position(|(claimed, replayed)| claimed != replayed) {
        Some(tick) => format!("a replay gives another frame at tick {tick}"),
        None => "a replay gives other evidence".to_owned(),
    };
    Err(Error::untrue(save.revision(), reason))
}

fn evidence(player: &Live<'_>) -> Evidence {
    player.evidence().expect("this player keeps frames")
}
