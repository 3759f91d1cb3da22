use crewlab_model::Digest;
use crewlab_save::History;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{KIND, code, golden, id, sample};

/// The sample's bundle after `edit`, with its digest recomputed.
fn resealed(edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = sample().to_bundle();
    bytes.truncate(bytes.len() - 32);
    edit(&mut bytes);
    bytes.extend_from_slice(Digest::of(&bytes).as_bytes());
    bytes
}

fn replace(bytes: &mut Vec<u8>, old: &[u8], new: &[u8]) {
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    bytes.splice(at..at + old.len(), new.iter().copied());
}

#[test]
fn the_golden_bundle_is_read_and_written_unchanged() {
    let bytes = std::fs::read(golden("v1.bundle")).unwrap();
    assert_eq!(History::from_bundle(&bytes, KIND), Ok(sample()));
    assert_eq!(sample().to_bundle(), bytes);
}

#[test]
fn any_changed_byte_or_lost_tail_is_refused() {
    let bytes = sample().to_bundle();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert!(History::from_bundle(&changed, KIND).is_err(), "byte {at}");
        assert!(History::from_bundle(&bytes[..at], KIND).is_err(), "cut at {at}");
    }
}

#[test]
fn a_recomputed_digest_does_not_excuse_a_broken_history() {
    let cases = [
        ("untouched", resealed(|_| {}), "accepted"),
        ("surplus bytes", resealed(|bytes| bytes.push(0)), "corrupt_bundle"),
        ("one id twice", resealed(|it| replace(it, b"\x06second", b"\x05first")), "corrupt_bundle"),
        ("reserved id", resealed(|it| replace(it, b"\x05first", b"\x04init")), "corrupt_bundle"),
        ("no completion", resealed(|it| replace(it, b"\x01\x0242", b"\x00")), "corrupt_bundle"),
        ("padded length", resealed(|it| replace(it, b"\x0242", b"\x82\x0042")), "corrupt_bundle"),
        ("later version", resealed(|bytes| bytes[8] = 2), "unsupported_version"),
        ("another kind", resealed(|it| replace(it, b"counter", b"habitat")), "wrong_save_kind"),
        ("another file", b"{}".to_vec(), "not_a_bundle"),
    ];
    for (what, bytes, expected) in cases {
        assert_eq!(code(History::from_bundle(&bytes, KIND)), expected, "{what}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn every_history_survives_its_bundle(input: Vec<u8>, bodies: Vec<Vec<u8>>) {
        let mut history = History::new(KIND, input);
        for (number, body) in bodies.into_iter().enumerate() {
            match history.pending() {
                Some(_) => history.complete(body)?,
                None => history.begin(id(&number.to_string()), body)?,
            }
        }
        prop_assert_eq!(History::from_bundle(&history.to_bundle(), KIND), Ok(history));
    }
}
