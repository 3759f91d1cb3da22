//! Any proof is refused, or is stored, read back and checked.
#![no_main]

use crewlab_protocol::{Limits, Proof};

// Few changes to packed bytes still unpack, so the JSON inside is taken bare as well.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bare = || serde_json::from_slice(bytes).ok();
    let Some(proof) = Proof::from_bytes(bytes).ok().or_else(bare) else { return };
    assert_eq!(Proof::from_bytes(&proof.to_bytes()).unwrap(), proof);
    let _ = proof.verify(&Limits::default().threads(1).steps(2_000));
});
