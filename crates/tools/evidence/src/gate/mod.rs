//! Deciding whether one artifact may ship.

mod review;

use serde::Serialize;

use self::review::Review;
use crate::{Bundle, Kind, Policy, PublicKey, Time};

/// The question put to a gate.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Release {
    /// The artifact: a SHA-256 in hex, with or without `sha256:`, or the id of a commit.
    pub digest: String,
    /// The time at which the ages of records are judged.
    pub now: Time,
    /// Assumptions that are known not to hold.
    pub invalidated: Vec<String>,
}

impl Release {
    /// The release of the artifact with this digest, with every assumption standing.
    pub fn new(digest: &str, now: Time) -> Self {
        Self { digest: digest.trim().to_owned(), now, invalidated: Vec::new() }
    }
}

/// Whether the artifact may ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Decision {
    /// It may.
    Authorized,
    /// It may not.
    Denied,
}

/// A gate's answer. This is also its JSON form.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Authorization {
    /// The answer.
    pub decision: Decision,
    /// The digest that was asked about.
    pub artifact_digest: String,
    /// Each reason, as its code, a colon and a sentence; with none, one line of summary.
    pub reasons: Vec<String>,
    /// The distinct codes of the reasons, in order.
    pub reason_codes: Vec<String>,
    /// The records that count towards the release.
    pub satisfied: Vec<Satisfied>,
    /// The patterns and checks that are not met.
    pub missing: Vec<String>,
    /// The records that are too old.
    pub stale: Vec<Stale>,
    /// The records of too low a kind.
    pub downgraded: Vec<Downgraded>,
    /// The invalidated assumptions that no record that counted made.
    pub not_assumed: Vec<String>,
    /// The time at which it was judged.
    pub evaluated_at: Time,
    /// The name of the policy.
    pub policy: String,
}

/// A record that counts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Satisfied {
    /// The pattern or check that it counts for.
    pub claim_pattern: String,
    /// Its claim.
    pub claim: String,
    /// Its id.
    pub record_id: String,
    /// Its kind.
    pub kind: Kind,
    /// Its producer.
    pub producer: String,
    /// The digest that it is about.
    pub subject: String,
    /// What it takes for granted.
    pub assumptions: Vec<String>,
}

/// A record that is too old.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stale {
    /// Its id.
    pub record_id: String,
    /// Its claim.
    pub claim: String,
    /// Its date.
    pub derived_at: Time,
    /// Its age in seconds.
    pub age_s: f64,
}

/// A record of too low a kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Downgraded {
    /// Its id.
    pub record_id: String,
    /// Its claim.
    pub claim: String,
    /// The kind that it counts as.
    pub kind: Kind,
    /// The kind that is needed.
    pub min_kind: Kind,
}

impl Policy {
    /// Checks the seal of `bundle`, and then holds its records to this policy.
    pub fn authorize(&self, bundle: &Bundle, key: &PublicKey, release: &Release) -> Authorization {
        Review::new(&self.0, release).decide(&bundle.verify(key))
    }
}

impl Authorization {
    /// Whether the artifact may ship.
    pub fn is_authorized(&self) -> bool {
        self.decision == Decision::Authorized
    }
}
