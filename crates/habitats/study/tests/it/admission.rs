//! Forged records. Each has every digest recomputed, as `docs/formats/study.md` says to.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use crewlab_model::Digest;
use crewlab_study::{Error, Study};
use serde_json::{Value, json};

use crate::common::{Bench, case, code, open_case};

static HONEST: LazyLock<(Value, String)> = LazyLock::new(|| published(&Bench::finished()));

pub(crate) fn published(bench: &Bench) -> (Value, String) {
    let read = |name| fs::read_to_string(bench.path(name)).unwrap();
    (serde_json::from_str(&read("record.json")).unwrap(), read("REPORT.md"))
}

pub(crate) fn chain<'a>(entries: impl IntoIterator<Item = &'a Value>) -> Digest {
    entries.into_iter().fold(Digest::of(b"crewlab-study-record"), |digest, entry| {
        digest.then(entry.to_string().as_bytes())
    })
}

/// The study with its record edited and resealed.
fn forged(edit: impl FnOnce(&mut Vec<Value>, &mut Value)) -> Bench {
    let (mut record, report) = HONEST.clone();
    let mut ledger = record["ledger"].as_array().unwrap().clone();
    edit(&mut ledger, &mut record["summary"]);
    record["digest"] = json!(chain(ledger.iter().chain([&record["summary"]])));
    record["ledger"] = ledger.into();
    let bench = Bench::new();
    bench.write("record.json", &record.to_string());
    bench.write("REPORT.md", &report);
    bench
}

fn refusal(edit: impl FnOnce(&mut Vec<Value>, &mut Value)) -> &'static str {
    code(forged(edit).study().admit())
}

fn index(ledger: &[Value], step: Value) -> usize {
    ledger.iter().position(|entry| entry["intent"]["step"] == step).unwrap()
}

fn first(ledger: &[Value], stage: &str) -> usize {
    ledger.iter().position(|entry| entry["intent"]["step"]["stage"] == stage).unwrap()
}

fn finding<'a>(ledger: &'a mut [Value], stage: &str) -> &'a mut Value {
    ledger[first(ledger, stage)]["finding"].as_object_mut().unwrap().values_mut().next().unwrap()
}

#[test]
fn resealing_alone_changes_nothing() {
    forged(|_, _| ()).study().admit().unwrap();
}

#[test]
fn each_version_is_still_admitted() {
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/golden");
    let admit = |version| Study::open(golden.join(version), &open_case).unwrap().admit().unwrap();
    assert!(admit("v1").summary.passed);
    assert_eq!(admit("v2").calls, 14);
}

#[test]
fn an_edit_without_resealing_is_corruption() {
    let bench = forged(|_, _| ());
    bench.edit("record.json", r#""passed":true"#, r#""passed":false"#);
    assert_eq!(code(bench.study().admit()), "corrupt_record");
}

#[test]
fn a_changed_case() {
    // A whole honest study of an easier case, passed off as one of the declared case.
    let easier = Bench::new().with_submissions();
    easier.write("cases/farther.toml", &case(2));
    easier.study().run().unwrap();
    easier.write("cases/farther.toml", &case(6));
    assert_eq!(code(easier.study().admit()), "changed_case");

    // Or only one true receipt of it.
    let mut theirs = published(&easier).0["ledger"].as_array().unwrap().clone();
    assert_eq!(
        refusal(|ledger, _| *finding(ledger, "transfer") = finding(&mut theirs, "transfer").take()),
        "changed_case"
    );
}

#[test]
fn a_forbidden_edit() {
    let code = refusal(|ledger, _| {
        let [free, keep] = ["free", "keep"]
            .map(|arm| index(ledger, json!({ "stage": "submission", "name": arm, "slot": 2 })));
        ledger[keep]["finding"] = ledger[free]["finding"].clone();
    });
    assert_eq!(code, "forbidden_edit");
}

#[test]
fn a_wrong_winner() {
    let code = refusal(|ledger, summary| {
        let (entrant, loser) = (
            finding(ledger, "submission")["ruling"]["accepted"].clone(),
            summary["arms"][0]["slots"][0].clone(),
        );
        *finding(ledger, "selection") = json!({ "sequence": 1, "entrant": entrant, "program_hash": loser["program_hash"], "training_work": loser["training_work"] });
        summary["arms"][0]["selected"] = 1.into();
    });
    assert_eq!(code, "wrong_winner");
}

#[test]
fn a_transfer_before_selection() {
    let code = refusal(|ledger, _| {
        let transfer = ledger.remove(first(ledger, "transfer"));
        ledger.insert(first(ledger, "selection"), transfer);
    });
    assert_eq!(code, "out_of_order");
}

#[test]
fn a_missing_or_a_repeated_trial() {
    for stage in [
        "reference",
        "training",
        "proof",
        "transfer",
        "comparison",
        "control",
        "trajectory",
        "probe",
        "capacity",
    ] {
        assert_eq!(
            refusal(|ledger, _| drop(ledger.remove(first(ledger, stage)))),
            "missing_trial",
            "{stage}"
        );
        let repeat = |ledger: &mut Vec<Value>, _: &mut Value| {
            ledger.insert(first(ledger, stage), ledger[first(ledger, stage)].clone())
        };
        assert_eq!(refusal(repeat), "undeclared_trial", "{stage}");
    }
}

#[test]
fn an_understated_count() {
    for stage in ["training", "proof", "trajectory", "probe", "capacity"] {
        let bench = forged(|ledger, _| {
            let at = first(ledger, stage);
            ledger[at]["executions"] = (ledger[at]["executions"].as_u64().unwrap() - 1).into();
        });
        let refusal = bench.study().admit();
        assert!(
            matches!(refusal, Err(Error::NotAdmitted { code: "wrong_count", executions: 1.., .. })),
            "{stage}: {refusal:?}"
        );
    }
}

#[test]
fn a_changed_result() {
    let edits = [
        ("reference", "work", json!(1)),
        ("control", "passed", json!(true)),
        ("proof", "counterexample", json!([])),
        ("trajectory", "cuts", json!([1, 2, 12])),
        ("probe", "forgery", json!(Digest::of(b""))),
        ("capacity", "receipt_bytes", json!(1)),
    ];
    for (stage, key, value) in edits {
        assert_eq!(
            refusal(|ledger, _| finding(ledger, stage)[key] = value),
            "changed_result",
            "{stage}"
        );
    }
}

#[test]
fn a_changed_summary_or_report() {
    assert_eq!(
        refusal(|_, summary| summary["arms"][1]["transfer"][0]["work"] = 1.into()),
        "changed_summary"
    );
    let bench = forged(|_, _| ());
    bench.edit("REPORT.md", "not eligible", "eligible");
    assert_eq!(code(bench.study().admit()), "changed_report");
}

#[test]
fn every_word_of_the_report_counts_but_not_its_layout() {
    let claims = [
        ("The study passed", "The study did not pass"),
        ("no schedule of up to", "no schedule at all, nor of up to"),
        ("What this does not establish", "What this establishes"),
    ];
    for (honest, false_claim) in claims {
        let bench = forged(|_, _| ());
        bench.edit("REPORT.md", honest, false_claim);
        assert_eq!(code(bench.study().admit()), "changed_report", "{false_claim}");
    }
    let bench = forged(|_, _| ());
    bench.write("REPORT.md", &HONEST.1.replace('\n', " \r\n").replace(". ", ".\n"));
    bench.study().admit().unwrap();
}

#[test]
fn a_claim_added_to_the_summary() {
    let bench = forged(|_, _| ());
    bench.edit("record.json", r#""summary":{"#, r#""summary":{"proved_for_all_worlds":true,"#);
    assert_eq!(code(bench.study().admit()), "corrupt_record");
}

#[test]
fn a_finding_hidden_in_practice_or_a_draft() {
    for (stage, hidden) in [("try", "transfer"), ("try", "freeze"), ("qualification", "selection")]
    {
        let code = refusal(|ledger, _| {
            let mut entry = ledger[first(ledger, hidden)].clone();
            entry["intent"]["step"] = json!({ "stage": stage });
            entry["intent"]["plan"] = json!(Digest::of(b"a draft"));
            ledger.push(entry);
        });
        assert_eq!(code, "undeclared_trial", "{hidden} in {stage}");
    }
}

#[test]
fn a_draft_that_was_killed_as_it_froze_is_admitted() {
    let bench = forged(|ledger, _| {
        let mut killed = ledger[first(ledger, "freeze")].clone();
        killed["intent"]["plan"] = json!(Digest::of(b"a draft"));
        killed["finding"] = json!("interrupted");
        ledger.insert(0, killed);
        let mut before = ledger.clone();
        before.truncate(ledger.iter().position(|it| it["finding"]["freeze"].is_object()).unwrap());
        before.iter_mut().for_each(|entry| entry["micros"] = 0.into());
        ledger[before.len()]["finding"]["freeze"]["qualification"] = json!(chain(&before));
    });
    bench.study().admit().unwrap();
}
