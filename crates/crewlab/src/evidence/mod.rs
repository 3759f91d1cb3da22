//! Evidence about one artifact: working out a policy's checks, and the files around that.
//!
//! The reporter and the verifier both call [`Gate::recompute`]. The reporter writes the claims into
//! a [`Report`]; the verifier [audits](Report::audit) that report against its own and seals a
//! [`Bundle`]. Whatever is run comes from the policy, and nothing from the report.

mod command;
mod demands;
mod files;
mod gate;
mod genome;
mod habitat;
mod job;
mod junit;
mod model;
mod scenario;
mod stage;
mod study;
mod suite;

pub use crewlab_evidence::{
    Artifact, Authorization, Bundle, Claim, Kind, Policy, PrivateKey, PublicKey, Record, Release,
    Report, Time,
};

pub use self::files::{
    KeyPair, keygen, read_bundle, read_policy, read_private_key, read_public_key, read_report,
};
pub use self::gate::{Gate, Recomputed};
pub use self::junit::{junit_of_exploration, junit_of_run};
pub use self::stage::Target;
