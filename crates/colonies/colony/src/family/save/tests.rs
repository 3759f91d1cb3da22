//! Stored colonies: old ones open, and untrue ones do not.

use crewlab_family::{Family, Options, Result, Schedule};
use crewlab_receipt::Receipt;
use crewlab_save::{Guard, History, Journal};
use crewlab_source::Source;

use super::stored::{Asked, JOURNAL_KIND, Step};
use super::{Answering, Save, Until};
use crate::Colony;
use crate::family::Colonies;

/// The planned three pawns. A program accepts for each, Ada withdraws with her load, and the rules
/// take over when she is asked to fetch it.
const BUNDLE: &[u8] = include_bytes!("golden/v1.bundle");
const RECEIPT: &[u8] = include_bytes!("golden/v1.receipt");

/// The golden save with each command passed through `edit` and the journal's own chain made right.
/// A request is left out if `edit` empties it, and the last is left pending if `is_killed`.
fn open_edited(
    edit: impl Fn(&str) -> String,
    is_killed: bool,
) -> (tempfile::TempDir, Result<Save>) {
    let golden = History::from_bundle(BUNDLE, JOURNAL_KIND).unwrap();
    let mut history = History::new(JOURNAL_KIND, golden.input().to_vec());
    for request in golden.requests() {
        let command = edit(std::str::from_utf8(request.command()).unwrap());
        if !command.is_empty() {
            history.begin(request.id().clone(), command.into()).unwrap();
            if !is_killed || Some(request.id()) != golden.requests().last().map(|last| last.id()) {
                history.complete(request.outcome().unwrap().to_vec()).unwrap();
            }
        }
    }
    let scratch = tempfile::tempdir().unwrap();
    Journal::create(scratch.path(), history).unwrap();
    let save = Save::open(scratch.path());
    (scratch, save)
}

#[test]
fn a_version_1_save_opens_and_gives_its_version_1_receipt() {
    let (_scratch, save) = open_edited(str::to_owned, false);
    let case = save.unwrap().case().unwrap();
    assert_eq!(case.run.summary, "22 ticks, 50 delivered in 5 trips, 1 interrupted, 5 calls");
    assert_eq!(case.run.receipt.to_bytes(), RECEIPT);
    let replayed =
        Colonies.replay(&Receipt::from_bytes(RECEIPT).unwrap(), &Options::default()).unwrap();
    assert_eq!(replayed.run.highlights, case.run.highlights);
}

#[test]
fn a_request_that_was_killed_between_its_commits_counts_and_is_completed() {
    let (_whole, whole) = open_edited(str::to_owned, false);
    let (scratch, killed) = open_edited(str::to_owned, true);
    let (whole, killed) = (whole.unwrap().status(), killed.unwrap());
    assert_eq!(
        (killed.status().scene, killed.status().revision),
        (whole.scene.clone(), whole.revision)
    );

    killed
        .advance(Until::Ticks(1), Answering::AsBefore, &Guard::new(None, Some(whole.revision)))
        .unwrap();
    assert_eq!(Save::open(scratch.path()).unwrap().status().scene.tick, whole.scene.tick + 1);
}

#[test]
fn an_altered_missing_or_surplus_record_is_refused() {
    let surplus = r#""replies":[{"agreement":9,"call":1,"response":{"reply":{"missing":""}}}]"#;
    let edits: [&dyn Fn(&str) -> String; 5] = [
        &|command| command.replacen(r#""answer":"accept""#, r#""answer":"refuse""#, 1),
        &|command| if command.contains("withdraw") { String::new() } else { command.to_owned() },
        &|command| command.replace(r#""replies":[]"#, surplus),
        &|command| command.replace(r#""tick":8"#, r#""tick":999999999999"#),
        &|command| command.replace('{', "["),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        assert_eq!(
            open_edited(edit, false).1.unwrap_err().code(),
            "replay_mismatch",
            "edit {number}"
        );
    }
}

#[test]
fn a_receipt_whose_reply_was_changed_is_refused() {
    let true_one = Receipt::from_bytes(RECEIPT).unwrap();
    let report = Colonies.replay(&true_one, &Options::default()).unwrap().run.report;
    let input = String::from_utf8_lossy(true_one.input())
        .replace(r#""answer":"accept""#, r#""answer":"refuse""#);
    let forged =
        Receipt::new::<()>("colony", input.into(), &[], &report, true_one.points().to_vec());
    let refusal = Colonies.replay(&forged.unwrap(), &Options::default()).unwrap_err();
    assert!(
        matches!(refusal.downcast_ref(), Some(crewlab_receipt::Error::EventsDiffer { .. })),
        "{refusal}"
    );
}

#[test]
fn a_bundle_that_is_untrue_or_very_long_is_not_imported() {
    let scratch = tempfile::tempdir().unwrap();
    let copy = scratch.path().join("copy");
    let pawns = (0..101).map(|number| format!("[[pawns]]\nname = 'p{number}'\nat = [0, 0]\n"));
    let text = format!("ticks = 10_000_000\nsize = [1, 1]\n{}", String::from_iter(pawns));
    let colony = Colony::parse(&Source::new("crowd", text)).unwrap();
    for (tick, code) in [(1, "replay_mismatch"), (10_000_000, "run_too_long")] {
        let mut history = History::new(JOURNAL_KIND, colony.to_bytes());
        let step = Step { asked: Asked::To(tick), tick, outside: false, replies: Vec::new() };
        history.begin("forged".parse().unwrap(), step.to_bytes()).unwrap();
        history.complete(vec![0; 32]).unwrap();
        let file = history.to_bundle();
        assert_eq!(Save::import(&file, &copy, false).unwrap_err().code(), code);
        assert_eq!(Colonies.replay_save(&file, &Options::default()).err().unwrap().code(), code);
        assert!(!copy.exists());
    }
}

#[test]
fn a_version_1_schedule_is_the_first_request_or_none() {
    const STORED: &str = r#"{"asked":{"faults":[{"kind":"withdraw","pawn":"Bram","tick":11}]},"tick":0,"outside":false,"replies":[]}"#;
    let scratch = tempfile::tempdir().unwrap();
    let schedule = Schedule::from_json(r#"[{"tick": 11, "pawn": "Bram", "kind": "withdraw"}]"#);
    let colony = Colony::from_bytes(Receipt::from_bytes(RECEIPT).unwrap().input()).unwrap();
    let save = Save::init(scratch.path(), &colony, &schedule.unwrap());
    let mut history = History::from_bundle(&save.unwrap().export(), JOURNAL_KIND).unwrap();
    let first = history.requests()[0].clone();
    assert_eq!(first.command(), STORED.as_bytes());

    history.begin("again".parse().unwrap(), STORED.into()).unwrap();
    history.complete(first.outcome().unwrap().to_vec()).unwrap();
    let refusal = Save::verify(&history.to_bundle(), false).unwrap_err();
    assert_eq!(refusal.code(), "replay_mismatch");
}
