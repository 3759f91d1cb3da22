//! Finds the late, lost, repeated or corrupted message that makes someone decide wrongly.
//!
//! A [`Scenario`] says what truly happens, how each role comes to hear of it, and who decides what
//! on the strength of that. A [`ScenarioModel`] holds it to invariants and plays it under a schedule of
//! [`Intervention`]s. Files, hashes and results are those of WORLDLINE. The crate does no I/O.
//!
//! ```
//! use crewlab_scenario::{ScenarioModel, Intervention, Invariants, Scenario};
//! use crewlab_source::Source;
//!
//! let text = "
//! id: frost
//! seed: 1
//! clock: {horizon_ns: 10m}
//! roles: [{id: farm, delivery: {base_latency_ns: 5s}}]
//! injects: [{id: cold, at_ns: 200s, source_id: probe, kind: frost}]
//! actors:
//!   - id: grower
//!     role: farm
//!     decision_rules:
//!       - {id: cover, at_ns: 5m, window_ns: 5m, when: exists(kind='frost'), then: cover, otherwise: rest}
//! ";
//! let scenario = Scenario::read(&Source::new("frost.yaml", text))?;
//! let model = ScenarioModel::new(scenario, Invariants::default())?;
//!
//! let late = r#"[{"op": "delay", "target": {"event_id": "cold"}, "params": {"by_ns": "96s"}}]"#;
//! let late: Vec<Intervention> = Source::new("late.json", late).json()?;
//! let verdict = &model.play(&late)?.findings()[0].verdict;
//! assert_eq!(
//!     verdict.explanation,
//!     "at 300s, grower chose rest where the truth calls for cover: cold came too late, at 301s"
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod baseline;
mod blame;
mod decider;
mod delivery;
mod diff;
mod duration;
mod event;
mod examine;
#[cfg(feature = "family")]
pub mod family;
mod fault;
mod field;
mod genome;
mod invariant;
mod judging;
pub mod log;
mod model;
mod random;
mod read;
mod rule;
mod run;
mod scenario;
mod search;
mod subsets;
mod trace;

pub use blame::Blame;
pub use decider::{Decider, Transcript};
pub use duration::{parse_duration, show_duration};
pub use event::{Event, Received};
pub use examine::Finding;
pub use fault::{Intervention, Op, schedule_hash};
pub use genome::{Challenge, Genome, Transfer};
pub use invariant::{DECISIONS_AGREE, Invariants, NOT_VACUOUS};
pub use model::ScenarioModel;
pub use rule::Rule;
pub use run::{Decision, ScenarioRun};
pub use scenario::{Role, Scenario};
pub use search::{Bounds, Search};
pub use subsets::{Subset, Subsets};
