//! An entrant's calls: their budget, their answers, and records in which they are forged.

use std::sync::LazyLock;

use crewlab_model::Digest;
use crewlab_study::{Call, Submission};
use serde_json::{Value, json};

use crate::admission::{chain, published};
use crate::common::{Bench, ONCE, REFERENCE, TWICE, code, file};
use crate::kills::{kill_in_last, steps};

fn rules(text: &str) -> Submission {
    file("programs.rules", text)
}

fn explain(case: &str, cell: Option<&str>, tick: Option<u32>) -> Call {
    Call::Explain { submission: rules(ONCE), case: case.into(), cell: cell.map(Into::into), tick }
}

/// Every kind of call and of refusal, as `ada` is answered.
fn play(bench: &Bench) -> String {
    let calls = [
        Call::Brief { part: None },
        Call::Brief { part: Some("hidden-1".into()) },
        Call::Malformed { request: "peek {}".into(), problem: "there is no tool `peek`".into() },
        Call::Check { submission: rules("do snd 1 to 0") },
        Call::Check { submission: rules("do wait\ndo send 1 to 0") },
        Call::Try { submission: rules("do wait") },
        explain("hidden-1", None, None),
        explain("near", None, None),
        explain("near", Some("caller"), None),
        explain("near", Some("caller"), Some(2)),
        Call::Try { submission: rules(REFERENCE) },
        Call::Try { submission: rules(TWICE) },
        Call::Submit { submission: rules(REFERENCE).called("tireless") },
    ];
    let study = bench.study();
    let answers = calls.map(|call| study.call(Some("ada"), call).unwrap().text).join("\n---\n");
    let words =
        answers.split(' ').map(|word| if word.starts_with("blake3:") { &word[71..] } else { word });
    Vec::from_iter(words).join(" ")
}

#[test]
fn no_answer_depends_on_what_is_held_back() {
    let answers = play(&Bench::contest("one").frozen());
    assert_eq!(answers, play(&Bench::contest("two").frozen()));
    insta::assert_snapshot!(answers);
}

#[test]
fn calls_are_taken_only_between_the_freeze_and_the_close() {
    let (bench, brief) = (Bench::contest("one"), || Call::Brief { part: None });
    assert_eq!(code(bench.study().call(Some("ada"), brief())), "study_not_frozen");
    let bench = bench.frozen();
    let last = bench.study().call(Some("ada"), brief()).unwrap().text;
    let transcript = bench.study().close().unwrap().arms[0].transcript.clone().unwrap();
    assert!(last.ends_with(&format!("Transcript: {}", transcript.digest)));
    assert_eq!(code(bench.study().call(Some("ada"), brief())), "study_closed");
}

#[test]
fn racing_callers_share_one_budget_and_one_set_of_slots() {
    let bench = Bench::contest("one").frozen();
    let race = |call: Call| {
        let granted = || {
            (0..4)
                .filter(|_| !bench.study().call(Some("ada"), call.clone()).unwrap().refused)
                .count()
        };
        std::thread::scope(|scope| {
            [(); 3].map(|()| scope.spawn(granted)).map(|it| it.join().unwrap())
        })
    };
    assert_eq!(race(Call::Try { submission: rules(ONCE) }).iter().sum::<usize>(), 5);
    assert_eq!(race(Call::Submit { submission: rules(ONCE) }).iter().sum::<usize>(), 2);
    assert_eq!(code(bench.study().practice(Some("ada"), &rules(ONCE))), "allowance_exhausted");
    bench.study().practice(Some("bo"), &rules(ONCE)).unwrap();
    assert_eq!(bench.study().close().unwrap().executions["tries"], 6);
    bench.study().admit().unwrap();
}

#[test]
fn a_kill_gives_back_no_run_and_loses_no_entry() {
    let (whole, submit) =
        (Bench::contest("one").frozen(), || Call::Submit { submission: rules(TWICE) });
    let frozen = steps(&whole).len();
    whole.study().call(Some("ada"), Call::Try { submission: rules(TWICE) }).unwrap();
    whole.study().call(Some("ada"), submit()).unwrap();
    let steps = steps(&whole);
    // In the try, the call to submit, the filing and the training.
    for last in frozen..frozen + 4 {
        let bench = Bench::contest("one");
        kill_in_last(&bench, &steps[..=last]);
        let answer = bench.study().call(Some("ada"), submit()).unwrap().text;
        assert!(
            answer.contains("Slot 1 is eligible")
                && answer.contains("Runs left: 4 of 5. Slots left: 1."),
            "{answer}"
        );
        bench.study().close().unwrap();
        bench.study().admit().unwrap();
    }
}

#[test]
fn a_full_transcript_takes_only_entries() {
    let bench = Bench::contest("one").frozen();
    let call = |call| bench.study().call(Some("ada"), call);
    call(Call::Malformed { request: "x".repeat(4 << 20), problem: String::new() }).unwrap();
    assert_eq!(code(call(Call::Brief { part: None })), "transcript_full");
    assert_eq!(
        code(call(Call::Submit { submission: rules(ONCE).called("Bad") })),
        "transcript_full"
    );
    assert!(call(Call::Submit { submission: rules(ONCE) }).unwrap().text.contains("is eligible"));
}

static HONEST: LazyLock<(Value, String)> = LazyLock::new(|| {
    let bench = Bench::contest("one").frozen();
    play(&bench);
    bench.study().submit(Some("bo"), rules(ONCE)).unwrap();
    bench.study().close().unwrap();
    published(&bench)
});

/// What admission says of the record once it is edited and resealed.
fn ruling(edit: impl FnOnce(&mut Vec<Value>, &mut Value)) -> &'static str {
    let (mut record, report) = HONEST.clone();
    let mut ledger = record["ledger"].as_array().unwrap().clone();
    edit(&mut ledger, &mut record["summary"]);
    record["digest"] = json!(chain(ledger.iter().chain([&record["summary"]])));
    record["ledger"] = ledger.into();
    let bench = Bench::contest("one");
    bench.write("record.json", &record.to_string());
    bench.write("REPORT.md", &report);
    bench.study().admit().map_or_else(|error| code::<()>(Err(error)), |_| "admitted")
}

fn call(ledger: &[Value], tool: &str) -> usize {
    ledger.iter().position(|entry| entry["finding"]["call"]["call"][tool].is_object()).unwrap()
}

#[test]
fn a_changed_transcript_is_not_admitted() {
    assert_eq!(ruling(|_, _| ()), "admitted");
    type Forgery = fn(&mut Vec<Value>, usize);
    let forgeries: [(&str, Forgery, &str); 8] = [
        ("try", |it, at| it[at]["finding"]["call"]["answer"] = "PASS".into(), "changed_transcript"),
        (
            "try",
            |it, at| it[at]["finding"]["call"]["call"]["try"]["submission"] = json!(rules(ONCE)),
            "changed_transcript",
        ),
        ("try", |it, at| drop(it.remove(at)), "changed_transcript"),
        (
            "try",
            |it, at| it[at]["intent"]["plan"] = json!(Digest::of(b"a draft")),
            "changed_transcript",
        ),
        ("try", |it, at| it[at]["executions"] = 0.into(), "wrong_count"),
        ("submit", |it, at| drop(it.remove(at)), "changed_transcript"),
        (
            "submit",
            |it, at| it[at]["finding"]["call"]["call"]["submit"]["submission"] = json!(rules(ONCE)),
            "changed_transcript",
        ),
        // A free call changes no later answer, but it does change the digest that the entrant holds.
        ("check", |it, at| drop(it.remove(at)), "changed_summary"),
    ];
    for (index, (tool, forge, expected)) in forgeries.into_iter().enumerate() {
        let ruled = ruling(|ledger, _| {
            let at = call(ledger, tool);
            forge(ledger, at);
        });
        assert_eq!(ruled, expected, "forgery {index}");
    }
}

#[test]
fn a_swapped_seed_or_a_missing_witness_is_not_admitted() {
    let other = Digest::of(b"two");
    assert_eq!(ruling(|_, summary| summary["hidden"]["seed"] = json!(other)), "changed_seed");
    let with_its_commitment = ruling(|ledger, summary| {
        summary["hidden"]["seed"] = json!(other);
        let freeze =
            ledger.iter_mut().find(|entry| entry["finding"]["freeze"].is_object()).unwrap();
        freeze["finding"]["freeze"]["commitment"] = json!(other.then(b"commitment"));
    });
    assert_eq!(with_its_commitment, "changed_case");
    let unwitnessed = ruling(|ledger, _| {
        ledger.retain(|entry| entry["intent"]["step"]["name"] != "tireless");
        let at = ledger.iter().position(|entry| entry["finding"]["freeze"].is_object()).unwrap();
        ledger.iter_mut().for_each(|entry| entry["micros"] = 0.into());
        ledger[at]["finding"]["freeze"]["qualification"] = json!(chain(&ledger[..at]));
    });
    assert_eq!(unwitnessed, "missing_trial");
}
