//! WORLDLINE's bundle, in which the signature covers the checkpoint alone.

use crewlab_source::canonical;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::chain::{Chain, Checkpoint};
use super::{Finding, Verification};
use crate::PublicKey;

pub(super) const FORMAT: &str = "worldline.bundle.v1";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct WorldlineBundle {
    format: String,
    #[serde(flatten)]
    chain: Chain,
    checkpoint: Option<Seal>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Seal {
    #[serde(flatten)]
    checkpoint: Checkpoint,
    signer_key_id: String,
    signature: String,
}

impl WorldlineBundle {
    pub(super) fn verify(&self, key: &PublicKey) -> Verification {
        let Some(Seal { checkpoint, signer_key_id, signature }) = &self.checkpoint else {
            return Verification::failed(vec![Finding::not_sealed()], None);
        };
        let mut signed = json!(checkpoint);
        signed["signer_key_id"] = signer_key_id.clone().into();
        let signature = hex::decode(signature).unwrap_or_default();
        let holds = *signer_key_id == key.id()
            && key.signed(canonical::json(&signed).as_bytes(), &signature);
        let bad_seal = (!holds).then(|| Finding::bad_seal(signer_key_id, key));
        self.chain.verify(checkpoint, signer_key_id.clone(), bad_seal)
    }
}
