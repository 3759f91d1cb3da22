//! Sealed records, in our envelope or in WORLDLINE's file.

mod chain;
mod envelope;
mod worldline;

use std::fmt;

use crewlab_source::{Diagnostic, Source};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::chain::Chain;
use self::envelope::Envelope;
use self::worldline::WorldlineBundle;
use crate::{Artifact, PrivateKey, PublicKey, Record, Time};

/// Records under a seal that has not been checked. Only [`verify`](Self::verify) gives them up.
#[derive(Clone, Debug)]
pub struct Bundle(Format);

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Format {
    Envelope(Envelope),
    Worldline(WorldlineBundle),
}

/// What checking a seal found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether there are no findings.
    pub ok: bool,
    /// Everything that is wrong.
    pub findings: Vec<Finding>,
    /// The end of the chain, if nothing is wrong.
    pub verified_root: Option<String>,
    /// The key that signed; if something is wrong, the key that the bundle names.
    pub signer_key_id: Option<String>,
    /// The digest of the artifact, if nothing is wrong. WORLDLINE's bundles name none as a whole.
    pub subject: Option<String>,
    /// The records in order, if nothing is wrong.
    pub records: Vec<Record>,
    /// The id of each.
    pub record_ids: Vec<String>,
}

/// One thing that is wrong with a bundle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// A stable word for it, such as `record_edited`.
    pub code: &'static str,
    /// The position of the record, from 0, if it is about one.
    pub index: Option<u64>,
    /// What was found, for a person.
    pub detail: String,
}

impl Bundle {
    /// Chains and signs `records`.
    ///
    /// # Errors
    /// `empty_bundle`, or `forbidden_producer` if a reporter's record has a verifier's kind.
    pub fn seal(
        artifact: &Artifact,
        records: &[Record],
        key: &PrivateKey,
        now: Time,
    ) -> Result<Self, Diagnostic> {
        if let Some(Record { claim, kind, producer, .. }) =
            records.iter().find(|record| record.is_overreach())
        {
            let message = format!("{producer} may not call {claim} {kind}");
            return Err(Diagnostic::error("forbidden_producer", message));
        }
        let envelope = Envelope::seal(artifact, Chain::of(records), key, now);
        let envelope =
            envelope.ok_or(Diagnostic::error("empty_bundle", "there is nothing to seal"));
        Ok(Self(Format::Envelope(envelope?)))
    }

    /// Reads a bundle, ours or WORLDLINE's, and checks nothing yet.
    ///
    /// # Errors
    /// `invalid_bundle`, or those of [`Source::json`].
    pub fn read(source: &Source) -> Result<Self, Diagnostic> {
        #[derive(Deserialize)]
        struct Head {
            format: Option<String>,
            payload: Option<IgnoredAny>,
        }
        match source.json()? {
            Head { payload: Some(_), .. } => Envelope::read(source).map(Format::Envelope).map(Self),
            Head { format: Some(format), .. } if format == worldline::FORMAT => {
                source.json().map(Format::Worldline).map(Self)
            }
            Head { .. } => Err(Diagnostic::error(
                "invalid_bundle",
                format!("this is neither a DSSE envelope nor a `{}`", worldline::FORMAT),
            )
            .with_hint("`crewlab evidence seal` makes a bundle from a report")
            .in_file(source.name())),
        }
    }

    /// The text to store.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", json!(self.0))
    }

    /// Checks the signature and the chain.
    pub fn verify(&self, key: &PublicKey) -> Verification {
        match &self.0 {
            Format::Envelope(envelope) => envelope.verify(key),
            Format::Worldline(bundle) => bundle.verify(key),
        }
    }
}

impl Verification {
    fn failed(findings: Vec<Finding>, signer_key_id: Option<String>) -> Self {
        Self { findings, signer_key_id, ..Self::default() }
    }
}

impl Finding {
    fn new(code: &'static str, detail: impl Into<String>) -> Self {
        Self { code, index: None, detail: detail.into() }
    }

    fn at(self, index: usize) -> Self {
        Self { index: Some(index as u64), ..self }
    }

    fn not_sealed() -> Self {
        Self::new("not_sealed", "nobody has signed this bundle")
    }

    /// The finding for a seal that `key` did not make, where the bundle says that `signer` did.
    fn bad_seal(signer: &str, key: &PublicKey) -> Self {
        if signer == key.id() {
            return Self::new("signature_invalid", "this is not what the key signed");
        }
        let detail = format!("the key is {}, and the seal is that of `{signer}`", key.id());
        Self::new("unknown_signer", detail)
    }

    /// The code, with `@` and the index if there is one.
    pub fn label(&self) -> String {
        self.index.map_or(self.code.to_owned(), |index| format!("{}@{index}", self.code))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.label(), self.detail)
    }
}
