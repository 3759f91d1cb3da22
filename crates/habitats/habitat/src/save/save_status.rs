//! What a command finds.

use crate::Habitat;
use crewlab_experiment::{Fault, Tick};
use crewlab_model::{Digest, Moment, Outcome, Report};
use crewlab_platonik::Evidence;
use crewlab_receipt::Receipt;
use crewlab_save::RequestId;
use crewlab_trace::{Costs, Service, Snapshot, Status};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// A save at one revision, as a replay found it. It holds no path and no time of day, so equal
/// histories stand equally.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SaveStatus {
    /// Twice the advances that are done, plus one if another is pending.
    pub revision: u64,
    /// The request that this answers: `init`, an advance's id, or none.
    pub request_id: Option<String>,
    /// The advance that was begun and not completed. All else here is as it was before that.
    pub pending: Option<Pending>,
    /// What is being run.
    pub habitat: Habitat,
    /// Its whole schedule, the faults that are still to come included.
    pub faults: Vec<Fault>,
    /// How the run ended; `None` while it is paused.
    pub status: Option<Status>,
    /// How the beacons have fared.
    pub service: Service,
    /// The work so far.
    pub costs: Costs,
    /// The whole world.
    pub state: Snapshot,
    /// The verdicts so far. One that is still open is `unknown`.
    pub report: Report,
    /// The few moments that tell the story so far.
    pub highlights: Vec<Moment>,
    /// The hash of every event so far, whatever pauses were made.
    pub events_digest: Digest,
    /// Once the run is over, the receipt that an unbroken run gives.
    pub receipt: Option<Receipt>,
    /// Every frame so far, if [`Saves::platonik`](super::Saves::platonik) is set.
    pub evidence: Option<Evidence>,
}

/// An advance that has an intent and no completion.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pending {
    /// The id of its request.
    pub id: RequestId,
    /// The tick that it will run through.
    pub until: Tick,
}

impl SaveStatus {
    /// The tick reached. If fuel ended, the one that it ended in.
    pub fn tick(&self) -> Tick {
        self.state.tick
    }

    /// The last tick of the run.
    pub fn horizon(&self) -> Tick {
        self.habitat.experiment().ticks
    }

    /// Whether the last tick has run, or fuel has ended.
    pub fn is_finished(&self) -> bool {
        self.status.is_some()
    }

    /// The advances accepted, a pending one included.
    pub fn advances(&self) -> u64 {
        self.revision.div_ceil(2)
    }

    /// The fuel that has not been spent.
    pub fn remaining_fuel(&self) -> u64 {
        self.habitat.experiment().fuel - self.costs.work()
    }

    pub(crate) fn phase(&self) -> &'static str {
        if self.is_finished() { "finished" } else { "paused" }
    }
}

/// Keys that Platonik's report also has keep their names and meanings.
impl Serialize for SaveStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let passed = self.is_finished() && self.report.outcome() == Outcome::Pass;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("revision", &self.revision)?;
        map.serialize_entry("request_id", &self.request_id)?;
        map.serialize_entry("pending_request_id", &self.pending.as_ref().map(|it| &it.id))?;
        map.serialize_entry("pending_until", &self.pending.as_ref().map(|it| it.until))?;
        map.serialize_entry("phase", self.phase())?;
        map.serialize_entry("tick", &self.tick())?;
        map.serialize_entry("horizon", &self.horizon())?;
        map.serialize_entry("advances", &self.advances())?;
        map.serialize_entry("passed", &passed)?;
        map.serialize_entry("verdicts", &self.report.verdicts)?;
        map.serialize_entry("highlights", &self.highlights)?;
        map.serialize_entry("mission_passed", &self.service.passed)?;
        map.serialize_entry("run_status", &self.status)?;
        map.serialize_entry("work", &self.costs.work())?;
        map.serialize_entry("remaining_fuel", &self.remaining_fuel())?;
        map.serialize_entry("costs", &self.costs)?;
        map.serialize_entry("events_digest", &self.events_digest)?;
        map.serialize_entry("receipt_digest", &self.receipt.as_ref().map(Receipt::digest))?;
        map.serialize_entry("current_state", &self.state)?;
        map.end()
    }
}
