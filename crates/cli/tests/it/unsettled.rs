//! Runs that end with a verdict unknown, and the files in which the first release judged them.

use std::fs;

use crewlab::{Crewlab, Options, Outcome, Receipt, SavedExploration};
use crewlab_explore::Conclusion;
use serde_json::{Value, json};

use crate::common::{Lab, checkout};

const GOLDEN: &str = "crates/cli/tests/it/golden/corrected";

fn lab() -> Lab {
    let lab = Lab::new();
    for name in ["bell.toml", "failed.receipt", "failed.bundle", "broken.json", "proved.json"] {
        lab.write(name, fs::read(checkout().join(GOLDEN).join(name)).unwrap());
    }
    lab.write("lost.json", lost().to_string());
    lab
}

fn lost() -> Value {
    json!([{"kind": "drop", "link": 1, "tick": 1}])
}

fn json_of(lab: &Lab, command: &str, exit: i32) -> Value {
    lab.run(&format!("{command} --format json")).exits(exit).json()
}

#[test]
fn a_run_that_owes_is_unknown_until_it_has_the_ticks_that_it_names() {
    let lab = lab();
    let owed = json_of(&lab, "run bell.toml --schedule lost.json", 3);
    assert_eq!([&owed["verdicts"][1]["due"], &owed["verdicts"][2]["due"]], [9, 7]);
    assert_eq!(lab.run("shrink bell.toml --schedule lost.json").exit, 2);
    for (ticks, exit) in [(8, 3), (9, 1)] {
        lab.write("longer.toml", format!("extends = 'bell.toml'\nticks = {ticks}"));
        lab.run("explore longer.toml --kinds drop --verdicts wakes").exits(exit);
    }
}

#[test]
fn an_undecided_search_shows_what_is_owed_and_what_never_came() {
    insta::assert_snapshot!(
        lab().run("explore bell.toml --kinds drop --tolerance").exits(3).stdout
    );
}

#[test]
fn every_way_of_searching_finds_the_unsettled_schedule() {
    let lab = lab();
    let search = "explore bell.toml --kinds drop --verdicts wakes";
    lab.run(&format!("{search} --shard 1/2 -o 1.json")).exits(3);
    lab.run(&format!("{search} --shard 2/2 -o 2.json")).exits(3);
    let ways = [
        search,
        &format!("{search} --strategy random --budget 9"),
        "explore --merge 1.json 2.json",
    ];
    for way in ways {
        let found = json_of(&lab, way, 3);
        let open = &found["unsettled"][0];
        assert_eq!(
            [&found["result"], &open["schedule"], &open["due"]],
            [&json!("undecided"), &lost(), &json!(9)]
        );
    }
}

#[test]
fn a_verdict_that_one_fault_leaves_owing_and_another_vacuous_shows_both() {
    let lab = lab();
    let promise = "after maid.woken is 1, eventually count(maid.woken is 1) > 2 within 3 ticks";
    lab.write("w.toml", format!("extends = 'bell.toml'\npromises.up = '{promise}'"));
    let found = json_of(&lab, "explore w.toml --kinds drop,delay --max-delay 1 --verdicts up", 3);
    let shown = found["unsettled"].as_array().unwrap().iter();
    let shown: Vec<_> =
        shown.map(|it| (it["schedule"].as_array().unwrap().len(), it["due"].as_u64())).collect();
    assert_eq!(shown, [(1, None), (2, Some(7))]);
}

#[test]
fn a_tolerance_stops_short_of_the_fault_that_leaves_something_owed() {
    let search = "explore bell.toml --kinds delay --max-delay 4 --max-faults 0";
    let found = json_of(&lab(), search, 0);
    assert_eq!(found["tolerance"], json!([{"kind": "delay", "survives": 0, "exact": false}]));
}

#[test]
fn a_receipt_with_a_corrected_verdict_is_true_and_says_what_it_is_today() {
    let lab = lab();
    let verified = json_of(&lab, "verify failed.receipt", 3);
    let corrected = |id| json!({"id": id, "recorded": "fail", "today": "unknown"});
    assert_eq!(verified["corrected"], json!([corrected("wakes"), corrected("in-time")]));
    assert!(
        lab.run("verify failed.receipt").stdout.contains("recorded as fail; today it is unknown")
    );
    assert_eq!(json_of(&lab, "verify failed.bundle", 3)["verdicts"], verified["verdicts"]);
    lab.run("run bell.toml --schedule lost.json --receipt new.receipt").exits(3);
    assert_eq!(json_of(&lab, "verify new.receipt", 3)["corrected"], Value::Null);
}

#[test]
fn no_other_result_passes_for_a_corrected_one() {
    use Outcome::{Fail, Pass, Unknown};
    let stored = fs::read(lab().path("failed.receipt")).unwrap();
    let stored = Receipt::from_bytes(&stored).unwrap();
    let mut report =
        Crewlab::default().registry().replay(&stored, &Options::default()).unwrap().run.report;
    let faults: Vec<Value> = stored.schedule().unwrap();
    for claim in [[Pass, Pass, Unknown], [Fail, Unknown, Unknown], [Fail, Fail, Fail]] {
        report.verdicts[1..].iter_mut().zip(claim).for_each(|(it, result)| it.result = result);
        let (input, points) = (stored.input().to_vec(), stored.points().to_vec());
        let forged = Receipt::new(stored.model(), input, &faults, &report, points).unwrap();
        let refusal =
            Crewlab::default().registry().replay(&forged, &Options::default()).unwrap_err();
        assert_eq!(refusal.code(), "forged_receipt", "{claim:?}");
    }
}

#[test]
fn a_stored_search_says_what_it_was_and_what_it_is_today() {
    let lab = lab();
    for (file, recorded) in
        [("proved.json", Conclusion::Proved), ("broken.json", Conclusion::Broken)]
    {
        let source = crewlab_source::Source::new(file, fs::read_to_string(lab.path(file)).unwrap());
        let found =
            SavedExploration::parse(&source, Crewlab::default().registry()).unwrap().exploration;
        assert_eq!((found.recorded, found.result), (Some(recorded), Conclusion::Undecided));
        lab.run(&format!("view {file} -o page.html")).exits(0);
    }
}

#[test]
fn a_stored_study_is_admitted_and_names_the_proof_that_is_none_today() {
    let study = checkout().join(GOLDEN).join("study");
    let admitted = json_of(&Lab::new(), &format!("study admit '{}'", study.display()), 0);
    assert_eq!(admitted["corrected"].as_array().unwrap().len(), 1);
}

#[test]
fn a_printed_case_keeps_its_contract_in_a_save() {
    let lab = Lab::new();
    lab.write("lost.json", r#"[{"kind": "outage", "link": 43, "tick": 0, "ticks": 128}]"#);
    let results = |run: Value| -> Vec<Value> {
        run["verdicts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["id"], it["result"]]))
            .collect()
    };
    let expected = results(json_of(&lab, "run example:ports-calm --schedule lost.json", 1));
    lab.shell("crewlab habitat case ports-calm | crewlab habitat init s - --schedule lost.json")
        .exits(0);
    assert_eq!(results(json_of(&lab, "habitat advance s --until 128", 1)), expected);
    lab.shell("crewlab habitat case ports-calm | crewlab --format platonik habitat init old -")
        .exits(0);
    assert_eq!(results(json_of(&lab, "habitat advance old --until 128", 0)).len(), expected.len());
    let bare = lab.run("--format platonik habitat case ports-calm").exits(0).json();
    assert_eq!(bare["contract"], Value::Null);
}
