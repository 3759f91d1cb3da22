//! Our bundle: an in-toto Statement v1 in a DSSE envelope. These types are its stored form.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use crewlab_source::{Diagnostic, Source};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::chain::{Chain, Checkpoint};
use super::{Finding, Verification};
use crate::{Artifact, PrivateKey, PublicKey, Time};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:crewlab:evidence:v1";

/// Each signature costs a pass over the payload.
const SIGNATURES_MAX: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Envelope {
    payload_type: String,
    payload: String,
    #[serde(default)]
    signatures: Vec<Signature>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Signature {
    /// A hint that nobody signed. It only chooses the wording of a finding.
    keyid: Option<String>,
    sig: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement<P> {
    #[serde(rename = "_type")]
    statement_type: String,
    subject: [Subject; 1],
    predicate_type: String,
    predicate: P,
}

#[derive(Serialize, Deserialize)]
struct Subject {
    #[serde(default)]
    name: String,
    digest: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct Predicate {
    #[serde(flatten)]
    chain: Chain,
    checkpoint: Checkpoint,
}

impl Envelope {
    /// `None` for an empty chain.
    pub(super) fn seal(
        artifact: &Artifact,
        chain: Chain,
        key: &PrivateKey,
        now: Time,
    ) -> Option<Self> {
        let (algorithm, value) = artifact.in_toto();
        let digest = [(algorithm.to_owned(), value.to_owned())].into();
        let statement = Statement {
            statement_type: STATEMENT_TYPE.to_owned(),
            subject: [Subject { name: artifact.name().to_owned(), digest }],
            predicate_type: PREDICATE_TYPE.to_owned(),
            predicate: Predicate { checkpoint: chain.checkpoint(now.to_string())?, chain },
        };
        let payload = json!(statement).to_string();
        let sig = STANDARD.encode(key.sign(&signed_bytes(PAYLOAD_TYPE, payload.as_bytes())));
        Some(Self {
            payload_type: PAYLOAD_TYPE.to_owned(),
            payload: STANDARD.encode(payload),
            signatures: vec![Signature { keyid: Some(key.public().id()), sig }],
        })
    }

    pub(super) fn read(source: &Source) -> Result<Self, Diagnostic> {
        let envelope: Self = source.json()?;
        if envelope.signatures.len() > SIGNATURES_MAX {
            let message = format!("an envelope may have at most {SIGNATURES_MAX} signatures");
            return Err(Diagnostic::error("input_limit", message).in_file(source.name()));
        }
        Ok(envelope)
    }

    pub(super) fn verify(&self, key: &PublicKey) -> Verification {
        let Some(first) = self.signatures.first() else {
            return Verification::failed(vec![Finding::not_sealed()], None);
        };
        let payload = decode(&self.payload);
        let signed = signed_bytes(&self.payload_type, &payload);
        let holds = self.signatures.iter().any(|one| key.signed(&signed, &decode(&one.sig)));
        let names_key = self.signatures.iter().any(|one| one.keyid == Some(key.id()));
        let signer =
            if holds || names_key { key.id() } else { first.keyid.clone().unwrap_or_default() };
        let bad_seal = (!holds).then(|| Finding::bad_seal(&signer, key));

        match self.open(&payload) {
            Ok((subject, Predicate { chain, checkpoint })) => {
                let verification = chain.verify(&checkpoint, signer, bad_seal);
                Verification { subject: verification.ok.then_some(subject), ..verification }
            }
            Err(why) => {
                let malformed = Finding::new("malformed", why);
                Verification::failed(
                    bad_seal.into_iter().chain([malformed]).collect(),
                    Some(signer),
                )
            }
        }
    }

    /// The digest of the subject, and the predicate. The key may have signed other things, such as
    /// provenance, and none of them is evidence.
    fn open(&self, payload: &[u8]) -> Result<(String, Predicate), String> {
        let unreadable = |problem: Diagnostic| problem.to_string();
        let source = Source::decode("the payload", payload).map_err(unreadable)?;
        let head: Statement<serde::de::IgnoredAny> = source.json().map_err(unreadable)?;
        let types = [
            (&self.payload_type, PAYLOAD_TYPE),
            (&head.statement_type, STATEMENT_TYPE),
            (&head.predicate_type, PREDICATE_TYPE),
        ];
        if let Some((found, known)) = types.into_iter().find(|(found, known)| found != known) {
            return Err(format!("this holds a `{found:.200}`, where `{known}` is expected"));
        }
        let [Subject { digest, .. }] = head.subject;
        let subject = (digest.get("sha256").map(|hex| format!("sha256:{hex}")))
            .or_else(|| digest.get("gitCommit").cloned())
            .ok_or("the subject has neither a `sha256` nor a `gitCommit`")?;
        Ok((subject, source.json::<Statement<Predicate>>().map_err(unreadable)?.predicate))
    }
}

/// DSSE's pre-authentication encoding.
fn signed_bytes(payload_type: &str, payload: &[u8]) -> Vec<u8> {
    let head = format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len());
    [head.as_bytes(), payload].concat()
}

/// DSSE allows either alphabet of base64. Text in neither decodes to nothing, which no key signed.
fn decode(text: &str) -> Vec<u8> {
    STANDARD_PAD_INDIFFERENT.decode(text.replace('-', "+").replace('_', "/")).unwrap_or_default()
}
