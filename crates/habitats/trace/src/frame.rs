//! A whole tick, and a whole run.

use std::fmt;

use crewlab_experiment::{EventBody, Tick};
use serde::{Deserialize, Serialize};

use crate::log::words;
use crate::{Activation, Costs, SignalEntry, Snapshot};

/// All that happened in one tick, and the state that it left.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    /// Frame 0 is the world as loaded.
    pub tick: Tick,
    /// False when fuel ended during it.
    pub complete: bool,
    /// The events applied, in order.
    pub events: Vec<EventBody>,
    /// Expiries, then arrivals, then what each activation sent or took.
    pub signals: Vec<SignalEntry>,
    /// In the order that cells acted.
    pub activations: Vec<Activation>,
    /// The state where the tick ended or stopped.
    pub state: Snapshot,
    /// The work of the run up to there.
    pub costs: Costs,
}

/// The full trace of a finished run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunResult {
    /// The [`protocol`] of the experiment's version.
    pub protocol: String,
    /// Whether a budget ended.
    pub status: Status,
    /// The complete frames after frame 0.
    pub ticks_completed: Tick,
    /// The sparks that the sources began with.
    pub initial_sparks: u32,
    /// Those of the last frame.
    pub costs: Costs,
    /// How the beacons fared.
    pub outcome: Service,
    /// Frame 0, then one for each tick begun.
    pub frames: Vec<Frame>,
    /// That of the last frame.
    pub final_state: Snapshot,
}

/// How the beacons fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Service {
    /// No beacon has ever been without charge.
    pub all_beacons_positive: bool,
    /// Each beacon has had the deliveries that it requires.
    pub quotas_met: bool,
    /// No spark was made or lost.
    pub conserved: bool,
    /// All three hold, and every tick ran with no stop.
    pub passed: bool,
}

words! {
    /// Whether a budget has ended during a run. Later ones override earlier ones.
    Status {
        /// None has.
        Complete "complete",
        /// Some activation ran out of its own fuel. The run goes on, but cannot pass.
        ActivationLimit "activation_limit",
        /// The run's fuel ended, and the run with it.
        FuelExhausted "fuel_exhausted",
    }
}

/// The name that traces give to a version of the habitat format.
pub fn protocol(version: u32) -> String {
    format!("platonik-habitat-v{version}")
}
