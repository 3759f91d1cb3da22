//! Evidence, from the outside.

mod gate;
mod inputs;
mod junit;
mod seal;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use crewlab_evidence::{Artifact, Bundle, Claim, PrivateKey, Record, Report, Time};
use crewlab_model::Outcome;
use crewlab_source::Source;
use crewlab_source::canonical;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};

/// For tests only: anyone can derive this key.
const TEST_SEED: [u8; 32] = *b"crewlab test key, never a secret";

fn key() -> PrivateKey {
    PrivateKey::from_seed(&TEST_SEED)
}

fn noon() -> Time {
    "2026-03-01T12:00:00Z".parse().unwrap()
}

fn artifact() -> Artifact {
    Artifact::of_file("app.tar", &b"abc"[..]).unwrap()
}

fn claims() -> Vec<Claim> {
    let mut tides = Claim::new("invariant:tides", Outcome::Pass);
    tides.note("level", 0.000012);
    tides.explanation = "la marée est haute".into();
    tides.assumptions.push("moon: one".into());
    vec![tides, Claim::new("invariant:winds", Outcome::Pass)]
}

/// Two reported records, the verifier's two, and the digest.
fn records() -> Vec<Record> {
    Report::new("ci", &artifact(), &claims(), noon()).audit(&artifact(), &claims(), noon()).records
}

fn sealed(records: &[Record]) -> Value {
    Bundle::seal(&artifact(), records, &key(), noon()).unwrap().to_json().parse().unwrap()
}

fn read(bundle: &Value) -> Bundle {
    Bundle::read(&Source::new("bundle.json", bundle.to_string())).unwrap()
}

fn statement(envelope: &Value) -> Value {
    serde_json::from_slice(&STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap())
        .unwrap()
}

fn with_statement(mut envelope: Value, statement: &Value) -> Value {
    envelope["payload"] = STANDARD.encode(statement.to_string()).into();
    envelope
}

fn sign(message: &str) -> [u8; 64] {
    SigningKey::from_bytes(&TEST_SEED).sign(message.as_bytes()).to_bytes()
}

/// Any records at all, sealed in WORLDLINE's form.
fn worldline(records: &Value) -> Value {
    let (mut records, mut links) = (records.clone(), Vec::new());
    let mut root = canonical::CHAIN_START.to_owned();
    for record in records.as_array_mut().unwrap() {
        let id = canonical::hash(record);
        let hash = canonical::link(&root, &id);
        links.push(json!({"prev_hash": root, "hash": hash}));
        (record["id"], root) = (id.into(), hash);
    }
    let mut checkpoint = json!({
        "first_index": 0, "last_index": links.len() - 1, "root": root,
        "signer_key_id": key().public().id(), "sealed_at": noon(),
    });
    checkpoint["signature"] = hex::encode(sign(&canonical::json(&checkpoint))).into();
    json!({"format": "worldline.bundle.v1", "records": records, "links": links, "checkpoint": checkpoint})
}
