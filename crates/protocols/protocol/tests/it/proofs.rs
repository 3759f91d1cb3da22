//! A stored proof says no more than its steps give.

use crewlab_protocol::{Conclusion, Error, Limits, MaxFaults, Proof, Search};
use serde_json::{Value, json};

use crate::generated::Generated;
use crate::relay::relay;

fn proof(uses_disk: bool) -> Proof {
    Search::new(&relay(uses_disk)).record().unwrap().1
}

fn verify(proof: &Proof) -> Result<Conclusion, Error> {
    Ok(Proof::from_bytes(&proof.to_bytes())?.verify(&Limits::default().threads(1))?.result)
}

fn edited(proof: &Proof, edit: impl FnOnce(&mut Value)) -> Proof {
    let mut json: Value = serde_json::from_str(&serde_json::to_string(proof).unwrap()).unwrap();
    edit(&mut json);
    serde_json::from_str(&json.to_string()).unwrap()
}

#[test]
fn version_1_still_verifies() {
    let stored = |bytes| Proof::from_bytes(bytes).unwrap();
    let [proved, broken] =
        [&include_bytes!("golden/proved-v1.proof")[..], include_bytes!("golden/broken-v1.proof")]
            .map(stored);
    assert_eq!(
        [verify(&proved), verify(&broken)],
        [Ok(Conclusion::Proved), Ok(Conclusion::Broken)]
    );
    assert_eq!(proved.steps().difference(&relay(true)), Ok(None));
    assert!(
        proved.steps().difference(&relay(false)).unwrap().unwrap().contains("answers differently")
    );
}

#[test]
fn every_result_verifies_as_what_it_was() {
    for seed in 0..96 {
        let program = Generated::new(seed, seed % 2 == 0, true);
        let limits = Limits::default().threads(1).steps(if seed % 3 == 0 { 60 } else { 5000 });
        let (found, proof) =
            Search::new(&program).all(seed % 4 == 0).limits(limits).record().unwrap();
        assert_eq!(verify(&proof), Ok(found.result), "seed {seed}");
    }
}

#[test]
fn a_missing_step_fails_verification_and_a_changed_one_fails_that_or_the_comparison() {
    let (whole, system) = (proof(true), relay(true));
    for place in 0..whole.steps().iter().len() {
        let missing = edited(&whole, |json| {
            drop(json["table"]["steps"].as_array_mut().unwrap().remove(place))
        });
        assert_eq!(verify(&missing).unwrap_err().code(), "missing_step", "step {place}");
        let changed =
            edited(&whole, |json| json["table"]["steps"][place][1]["state"] = json!("other"));
        assert!(changed.steps().difference(&system).unwrap().is_some(), "step {place}");
    }
}

#[test]
fn a_claim_that_the_steps_do_not_give_is_refused() {
    let hidden = edited(&proof(false), |json| {
        (json["result"], json["failures"]) = (json!("proved"), json!([]))
    });
    let invented = edited(&proof(true), |json| {
        (json["result"], json["failures"]) = (json!("broken"), json!([["once", []]]))
    });
    let wider = edited(&proof(true), |json| json["space"]["kinds"] = json!(["drop", "kill"]));
    let system = relay(true);
    let stopped = Search::new(&system)
        .max_faults(MaxFaults::Any)
        .limits(Limits::default().steps(500))
        .record()
        .unwrap()
        .1;
    let promoted =
        edited(&stopped, |json| (json["result"], json["covered"]) = (json!("proved"), json!(1)));
    for forged in [hidden, invented, wider, promoted] {
        assert!(verify(&forged).is_err());
    }
}

#[test]
fn bytes_that_are_cut_short_or_of_a_later_version_are_refused() {
    let mut bytes = proof(true).to_bytes();
    for length in 0..bytes.len() {
        assert_eq!(Proof::from_bytes(&bytes[..length]).unwrap_err().code(), "invalid_proof");
    }
    bytes[Proof::MAGIC.len()] = 2;
    assert_eq!(Proof::from_bytes(&bytes).unwrap_err().code(), "unsupported_version");
}
