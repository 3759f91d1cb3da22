//! True receipts and checkpoints.

use crewlab_experiment::{Experiment, Limits, ValidExperiment};
use crewlab_platonik::{Evidence, Receipt, Recording};
use crewlab_source::{Diagnose, Source};
use crewlab_testkit::{crews, world};

pub(crate) fn workshop() -> ValidExperiment {
    crews::workshop().validate(Limits::PLATONIK).unwrap()
}

fn text(receipt: &Receipt) -> String {
    String::from_utf8(receipt.to_bytes()).unwrap()
}

#[test]
fn a_receipt_reads_back_in_any_layout_and_verifies_with_one_run() {
    for seed in 0..20 {
        let world = Experiment { fuel: 300 * seed, ..world(seed).to_experiment() };
        let receipt = Receipt::issue(&world.validate(Limits::CREWLAB).unwrap());
        let pretty = serde_json::to_string_pretty(&receipt).unwrap().replace('\n', "\r\n");
        let read = Receipt::from_json(&Source::new("receipt.json", pretty)).unwrap();
        assert_eq!(read, receipt);
        assert_eq!(read.verify(Limits::CREWLAB).unwrap().work, receipt.result.costs.work());
    }
}

/// Users keep these files, so their bytes may never change.
#[test]
fn the_bytes_of_a_receipt_are_frozen() {
    let golden = include_str!("workshop-receipt.json");
    let receipt = Receipt::from_json(&Source::new("golden", golden)).unwrap();
    receipt.verify(Limits::PLATONIK).unwrap();
    assert_eq!(text(&receipt), golden);
    let longer = Experiment { ticks: 60, ..receipt.experiment }.validate(Limits::PLATONIK).unwrap();
    assert_eq!(
        Receipt::issue(&longer).result_hash.to_string(),
        "sha256:208add4f700aa38ea0f75a8f46a1fb0c3626b8b8fc1412548fce5122ba230b68"
    );
}

#[test]
fn a_later_version_is_refused_by_name() {
    let later = text(&Receipt::issue(&workshop()))
        .replace(r#""version":3"#, r#""version":5,"facilities":[]"#);
    let refusal = Receipt::from_json(&Source::new("receipt.json", later)).unwrap_err();
    assert_eq!(
        (refusal.code, refusal.path.as_deref()),
        ("unsupported_version", Some("experiment.version"))
    );
}

#[test]
fn each_label_and_hash_is_checked() {
    type Edit = fn(&mut Receipt);
    let edits: [(Edit, &str); 5] = [
        (|receipt| receipt.schema.push('0'), "unsupported_schema"),
        (|receipt| receipt.protocol.push('0'), "unsupported_schema"),
        (|receipt| receipt.experiment_hash = receipt.result_hash, "hash_mismatch"),
        (|receipt| receipt.result_hash = receipt.experiment_hash, "hash_mismatch"),
        (|receipt| receipt.experiment.width = 33, "out_of_range"),
    ];
    let original = Receipt::issue(&workshop());
    for (edit, code) in edits {
        let mut receipt = original.clone();
        edit(&mut receipt);
        assert_eq!(receipt.verify(Limits::PLATONIK).unwrap_err().diagnostics()[0].code, code);
    }
}

#[test]
fn evidence_at_each_pause_is_the_start_of_an_unbroken_run() {
    let world = workshop();
    let (whole, mut recording) = (Receipt::issue(&world).result, Recording::start(&world));
    for tick in [0, 1, 8, 59] {
        recording.advance(tick);
        let Evidence::Paused(checkpoint) = recording.evidence() else {
            panic!("{tick} is a pause")
        };
        assert_eq!(checkpoint.frames, &whole.frames[..=tick as usize]);
    }
    recording.advance(60);
    assert_eq!(recording.evidence(), Evidence::Finished(Box::new(whole)));
}
