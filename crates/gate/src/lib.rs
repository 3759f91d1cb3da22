//! Works out the checks of a release policy on one artifact. It knows no model.
//!
//! The reporter and the verifier both call [`Gate::recompute`]. The reporter writes the claims into
//! a [`Report`](crewlab_evidence::Report). The verifier audits that report against its own claims, and
//! seals a [`Bundle`](crewlab_evidence::Bundle). Whatever is run comes from the policy, and nothing
//! from the report. Each family adds what it demands of its own models.
//!
//! ```no_run
//! use crewlab_evidence::Policy;
//! use crewlab_family::{Limits, Options, Registry};
//! use crewlab_gate::{Gate, Target};
//! use crewlab_source::Source;
//!
//! # let (registry, options) = (Registry::default(), Options::default());
//! let path = "policy.yaml".as_ref();
//! let gate = Gate::new(Policy::read(&Source::read(path)?)?, path, &registry, options)?;
//! let found = gate.recompute(&Target::File("crew.toml".into()), &Limits::default())?;
//! println!("{} claims about {}", found.claims.len(), found.artifact.digest());
//! # Ok::<(), crewlab_family::Error>(())
//! ```

mod checker;
mod command;
mod demands;
mod explore;
mod gate;
mod junit;
mod keys;
mod model;
mod stage;
mod suite;

pub use gate::{Gate, Recomputed};
pub use junit::junit_of_exploration;
pub use keys::{KeyPair, keygen, read_private_key};
pub use stage::Target;
