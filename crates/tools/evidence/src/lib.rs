//! Seals recomputed results, and decides offline whether one exact artifact may ship.
//!
//! Three parties take part. A reporter, whom nobody trusts, writes its [`Claim`]s into a
//! [`Report`]. A verifier works the claims out again, [audits](Report::audit) the report against
//! them and signs a [`Bundle`], which is an in-toto statement in a DSSE envelope. A gate that holds
//! only the [`PublicKey`] holds the bundle to a [`Policy`]. WORLDLINE's bundles and policies are
//! read too. This crate runs no model and reads no file.
//!
//! ```
//! use crewlab_evidence::{Artifact, Bundle, Claim, Policy, PrivateKey, Release, Report, Time};
//! use crewlab_model::Outcome;
//! use crewlab_source::Source;
//!
//! let (key, now) = (PrivateKey::generate()?, Time::now());
//! let artifact = Artifact::of_file("app.tar", &b"the build"[..])?;
//! let policy = Policy::read(&Source::new("policy.yaml", "required: [{claim_pattern: smoke}]"))?;
//!
//! // The reporter says that the smoke test passed. The verifier finds that it does not.
//! let report = Report::new("ci", &artifact, &[Claim::new("smoke", Outcome::Pass)], now);
//! let audit = report.audit(&artifact, &[Claim::new("smoke", Outcome::Fail)], now);
//! let bundle = Bundle::seal(&artifact, &audit.records, &key, now)?;
//!
//! let answer = policy.authorize(&bundle, &key.public(), &Release::new(artifact.digest(), now));
//! assert!(!answer.is_authorized());
//! assert_eq!(answer.reason_codes, ["agent_report_mismatch", "failed_record", "missing"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod artifact;
mod bundle;
mod claim;
mod gate;
pub mod junit;
mod key;
mod policy;
mod record;
mod report;
#[cfg(feature = "serve")]
mod serve;
mod time;

pub use artifact::Artifact;
pub use bundle::{Bundle, Finding, Verification};
pub use claim::Claim;
pub use gate::{Authorization, Decision, Downgraded, Release, Satisfied, Stale};
pub use key::{PrivateKey, PublicKey};
pub use policy::{Check, Policy, Row, Service, Task, Truth};
pub use record::{Kind, Objection, Record};
pub use report::{Audit, Report};
#[cfg(feature = "serve")]
pub use serve::Verifier;
pub use time::Time;
