//! Slots, selection, the freeze and the ledger.

use std::cell::Cell;

use crewlab_study::{Brief, Phase, SlotState, Study, Submission};

use crate::common::{Bench, NEEDS, ONCE, REFERENCE, TWICE, case, code, file, open_case};

#[test]
fn the_cheapest_proved_slot_wins() {
    let bench = Bench::new().with_submissions();
    let summary = bench.study().run().unwrap();
    let [once, terse] = &summary.arms[1].slots[..] else { panic!("two slots") };
    assert!(
        once.training_work < terse.training_work && once.training.iter().all(|trial| trial.passed)
    );
    assert_eq!((once.proved, terse.proved), (Some(false), Some(true)));
    assert_eq!(summary.arms.iter().map(|arm| arm.selected).collect::<Vec<_>>(), [Some(2), Some(2)]);
    assert!(summary.passed && summary.controls[0].as_declared);
}

#[test]
fn a_tie_goes_to_the_earlier_slot() {
    let bench = Bench::new();
    let study = bench.study();
    for _ in 0..2 {
        study.submit(Some("keep"), file("caller.rules", TWICE)).unwrap();
    }
    assert_eq!(code(study.submit(Some("keep"), file("caller.rules", TWICE))), "slots_spent");
    assert_eq!(study.close().unwrap().arms[0].selected, Some(1));
}

#[test]
fn a_malformed_submission_spends_its_slot_and_the_study_goes_on() {
    let wait = r#"{"rules":[{"when":[],"action":{"kind":"wait"}}]}"#;
    let listener = r#"{"rules":[{"when":[{"kind":"has_message","port":0,"value":true}],"action":{"kind":"take_message","port":0,"slot":0}}]}"#;
    let named =
        |id| file("a.json", format!(r#"{{"id":"{id}","caller":{wait},"listener":{listener}}}"#));
    let malformed = [
        file("a.json", "{"),
        file("a.json", [0xff, 0x00]),
        file("a.json", format!(r#"{{"id":"x","caller":{wait}}}"#)),
        file("a.json", format!(r#"{{"id":"x","caller":{wait},"listener":{wait}}}"#)),
        file("a.rules", "do snd 1 to 0"),
        file("a.rules", "program lamp\ndo wait"),
        file("a.rules", " ".repeat(65_537)),
        named("Bad Name"),
        named("good"),
    ];
    let bench = Bench::new();
    bench.edit("study.toml", "slots = 2", "slots = 10");
    let study = bench.study();
    study.submit(Some("keep"), file("a.rules", TWICE).called("good")).unwrap();
    let reasons = malformed.map(|submission| {
        let slot = study.submit(Some("keep"), submission).unwrap();
        assert_eq!(slot.admission, SlotState::Rejected);
        format!("{}: {}", slot.sequence, slot.reason.unwrap())
    });
    insta::assert_snapshot!(reasons.join("\n"));
    study.submit(Some("free"), file("caller.rules", TWICE)).unwrap();
    assert!(study.close().unwrap().passed);
    study.admit().unwrap();
}

#[test]
fn a_mistyped_id_or_an_empty_handover_spends_and_freezes_nothing() {
    let bench = Bench::new();
    let study = bench.study();
    let submit = |id| study.submit(Some("keep"), file("caller.rules", TWICE).called(id));
    assert_eq!(code(submit("Bad Name")), "invalid_submission");
    assert_eq!(code(study.submit(Some("keep"), Submission::new([]))), "invalid_submission");
    assert_eq!(study.status().unwrap().phase, Phase::Draft);
    assert_eq!(submit("good").unwrap().sequence, 1);
    assert_eq!(code(submit("good")), "invalid_submission");
    assert_eq!(submit("better").unwrap().sequence, 2);
}

#[test]
fn a_badly_named_file_spends_no_slot() {
    for name in ["2-My Crew.rules", "2-same.rules"] {
        let bench = Bench::new();
        bench.write("submissions/keep/1-same.rules", "do wait");
        bench.write(&format!("submissions/keep/{name}"), TWICE);
        let study = bench.study();
        let refusal = study.run().unwrap_err().to_string();
        assert!(refusal.contains(name), "{refusal}");
        assert_eq!(study.submit(Some("keep"), file("caller.rules", TWICE)).unwrap().sequence, 2);
    }
}

#[test]
fn a_study_freezes_only_with_an_admission_allowance_that_is_sure_to_do() {
    let allowing = |executions: u64| {
        let bench = Bench::new().with_submissions();
        bench.write("submissions/keep/1-same.rules", "do wait");
        bench.edit(
            "study.toml",
            "slots = 2",
            &format!("slots = 2\nallowances.admission = {executions}"),
        );
        bench
    };
    let short = allowing(35);
    assert_eq!(
        short.study().run().unwrap_err().to_string(),
        "the study cannot be frozen: `allowances.admission` is 35, and it may take 36 executions"
    );

    let enough = allowing(36);
    let proofs = enough.study().run().unwrap().executions["proofs"];
    let executions = enough.study().admit().unwrap().executions;
    assert!(executions > 36 && executions - proofs <= 36, "{executions} with {proofs} for proofs");
}

#[test]
fn a_cut_at_a_milestone_that_is_never_reached_is_refused_before_the_freeze() {
    let bench = Bench::new();
    bench.edit(
        "study.toml",
        "restores = [3] }",
        r#"restores = [3] }, { name = "late", case = "far", cuts = ["brith"] }"#,
    );
    assert!(bench.study().run().unwrap_err().to_string().contains("reach no `brith` on `far`"));
}

#[test]
fn a_tolerance_that_cannot_be_searched_is_refused_before_the_freeze() {
    for (bounds, why) in [
        (r#"kinds = ["delay"], max_delay = 0"#, "max_delay is 0"),
        (r#"kinds = ["yield"]"#, "`yield` is no fault"),
        ("kinds = []", "no kind of fault is given"),
    ] {
        let bench = Bench::new().with_submissions();
        bench.edit("study.toml", r#"kinds = ["drop"]"#, bounds);
        assert!(bench.study().run().unwrap_err().to_string().contains(why), "{bounds}");
        assert_eq!(bench.study().status().unwrap().phase, Phase::Draft, "{bounds}");
    }
}

#[test]
fn a_variant_that_does_not_fit_its_trajectory_is_refused_before_the_freeze() {
    let bench = Bench::new();
    bench.edit("cases/farther.toml", "ticks = 12", "ticks = 11");
    let clear = r#"cell = "caller" }, { do = "clear_memory", cell = "caller", tick = 12 }"#;
    bench.edit("study.toml", r#"cell = "caller" }"#, clear);
    let late = r#"[3] }, { name = "late", case = "farther", variant = "mute", cuts = [1] }]"#;
    bench.edit("study.toml", "[3] }]", late);
    assert!(bench.study().run().unwrap_err().to_string().contains("12 is out of range"));
}

#[test]
fn programs_that_fit_only_some_cases_leave_a_partial_slot() {
    let bench = Bench::new();
    bench.write("cases/near.toml", &(case(1) + "stocks.pile = { at = \"C\", units = 1 }\nblueprints.pup = { at = \"L\", program = \"do wait\" }"));
    let study = bench.study();
    let slot = study
        .submit(Some("keep"), file("a.rules", format!("when m3 is 1 do gather from pile\n{TWICE}")))
        .unwrap();
    assert_eq!(
        (slot.admission, slot.training.len(), slot.eligible),
        (SlotState::Partial, 1, false)
    );
    study.close().unwrap();
    study.admit().unwrap();
}

#[test]
fn an_arm_with_no_eligible_slot_fails_and_ends_the_study_early() {
    let bench = Bench::new();
    let study = bench.study();
    study.submit(Some("keep"), file("caller.rules", "do wait")).unwrap();
    let summary = study.close().unwrap();
    assert!(
        !summary.passed
            && summary.arms[0].transfer.is_empty()
            && summary.trajectories.is_empty()
            && summary.probes.is_empty()
    );
    assert!(!study.admit().unwrap().summary.passed);
}

#[test]
fn no_transfer_result_shows_while_any_slot_is_open() {
    let bench = Bench::new();
    let study = bench.study();
    for rules in [TWICE, REFERENCE] {
        study.submit(Some("keep"), file("caller.rules", rules)).unwrap();
    }
    let summary = study.run().unwrap();
    assert_eq!((summary.phase, summary.arms[0].slots.len()), (Phase::Open, 2));
    assert!(!serde_json::to_string(&summary).unwrap().contains("farther"));
    assert_eq!(code(study.admit()), "study_unfinished");
}

#[test]
fn practice_is_counted_apart_and_explains_a_lacking_tolerance() {
    let bench = Bench::new();
    let practice = bench.study().practice(Some("keep"), &file("caller.rules", ONCE)).unwrap();
    insta::assert_snapshot!(practice.cases[0].verdicts.last().unwrap().explanation);
    let summary = bench.study().status().unwrap();
    assert!(!practice.passed && summary.executions["tries"] >= 2);
    assert_eq!(
        (summary.phase, summary.executions["study"], summary.arms[0].slots_left),
        (Phase::Draft, 0, 2)
    );
    assert_eq!(
        code(bench.study().practice(Some("keep"), &file("listener.rules", "do wait"))),
        "forbidden_edit"
    );
}

#[test]
fn a_failed_qualification_stays_in_the_record_after_its_repair() {
    let bench = Bench::new().with_submissions();
    bench.write("cases/farther.toml", &case(16));
    assert_eq!(code(bench.study().run()), "unqualified");
    assert_eq!(code(bench.study().run()), "unqualified");
    bench.write("cases/farther.toml", &case(6));
    assert_eq!(bench.study().run().unwrap().executions["qualification"], 2 * 8);
    bench.study().admit().unwrap();
}

#[test]
fn a_control_that_fails_for_the_wrong_reason_is_no_finding() {
    let bench = Bench::new().with_submissions();
    bench.edit("study.toml", r#"fails = ["heard"], holds = ["service"]"#, r#"fails = ["service"]"#);
    assert_eq!(code(bench.study().qualify()), "unqualified");
    bench.edit("study.toml", r#"controls = ["mute"]"#, "");
    assert!(!bench.study().run().unwrap().controls[0].as_declared);
}

#[test]
fn a_forgery_that_edits_nothing_does_not_count_as_refused() {
    let bench = Bench::new().with_submissions();
    bench.edit("study.toml", "flip = true", "flip = false");
    let summary = bench.study().run().unwrap();
    assert!(!summary.probes["flipped"] && summary.probes["fuel"] && !summary.passed);
}

#[test]
fn nothing_may_change_after_the_freeze() {
    let bench = Bench::new();
    bench.study().run().unwrap();
    bench.write("cases/far.toml", &case(4));
    let refusal = bench.study().submit(Some("keep"), file("caller.rules", TWICE)).unwrap_err();
    assert_eq!(refusal.to_string(), "the case `far` has changed since the freeze");
    bench.write(
        "cases/far.toml",
        &format!("\u{feff}# The same world.\r\n{}", case(3).replace('\n', "\r\n")),
    );
    assert_eq!(bench.study().status().unwrap().phase, Phase::Open);
    bench.edit("study.toml", "slots = 2", "slots = 3");
    assert_eq!(code(bench.study().run()), "study_changed");
}

#[test]
fn a_study_that_could_run_out_is_refused_before_anything_runs() {
    for (key, need) in NEEDS {
        let bench = Bench::new();
        bench.edit(
            "study.toml",
            "slots = 2",
            &format!("slots = 2\nallowances.{key} = {}", need - 1),
        );
        let study = bench.study();
        let refusal = study.submit(Some("keep"), file("caller.rules", TWICE)).unwrap_err();
        let cause =
            format!("`allowances.{key}` is {}, and it may take {need} executions", need - 1);
        assert_eq!(refusal.to_string(), format!("the study cannot be frozen: {cause}"));
        assert_eq!(code(study.status()), "allowance_exhausted");
        assert!(!bench.path("ledger").exists());
    }
}

#[test]
fn what_a_study_is_said_to_need_is_what_full_slots_take() {
    let spent = Bench::tight().with_submissions().study().run().unwrap().executions;
    for (key, need) in NEEDS.into_iter().filter(|(key, _)| *key != "proofs") {
        // The auditor refuses the flipped signal, so that probe takes no replay.
        let need = need - u64::from(key == "study");
        assert_eq!(spent[if key == "arm" { "arm keep" } else { key }], need, "{key}");
    }
}

#[test]
fn a_second_process_is_turned_away() {
    let bench = Bench::new();
    let (rival, is_first) = (bench.study(), Cell::new(true));
    let intrude =
        move |_: &str| assert!(!is_first.replace(false) || code(rival.run()) == "study_busy");
    assert_eq!(bench.study().with_progress(intrude).run().unwrap().phase, Phase::Open);
}

#[test]
fn a_fork_is_empty_and_a_rerun_gives_the_same_record() {
    let bench = Bench::finished();
    let (study, [fork, again]) = (bench.study(), ["fork", "again"].map(|name| bench.path(name)));
    study.fork(&fork).unwrap();
    let empty = Study::open(&fork, &open_case).unwrap().status().unwrap();
    assert_eq!((empty.phase, empty.arms[0].slots_left), (Phase::Draft, 2));
    assert_eq!(code(study.fork(&fork)), "output_exists");

    study.replicate(&again).unwrap();
    let again = Study::open(again, &open_case).unwrap();
    again.run().unwrap();
    assert!(again.has_same_record(&study).unwrap());
}

#[test]
fn a_rerun_keeps_entries_however_they_were_handed_in() {
    let named = |names: &[&str]| Submission::new(names.iter().map(|&it| (it.into(), TWICE.into())));
    let bench = Bench::new();
    bench.edit("study.toml", "slots = 2", "slots = 10");
    let study = bench.study();
    for submission in [
        file("caller.rules", TWICE).called("twice"),
        file("caller.rules", REFERENCE),
        file("caller.rules", REFERENCE),
        file("a.json", "{"),
        named(&["../My Caller.rules"]),
        named(&["b.rules", "a.json"]),
    ] {
        study.submit(Some("keep"), submission).unwrap();
    }
    bench.write("submissions/keep/0-late.rules", ONCE);
    let rerun = |name: &str| {
        study.replicate(bench.path(name)).unwrap();
        Study::open(bench.path(name), &open_case).unwrap()
    };
    let (midway, finished) = (rerun("midway").close().unwrap(), study.close().unwrap());
    assert_eq!(midway.arms, finished.arms);
    assert_eq!(finished.arms[0].slots[6].id.as_deref(), Some("late"));
    assert!(bench.path("midway/submissions/keep/1-twice/caller.rules").is_file());

    // What is published has no ledger.
    std::fs::remove_dir_all(bench.path("ledger")).unwrap();
    let again = rerun("again");
    again.run().unwrap();
    assert!(again.has_same_record(&study).unwrap());
}

#[test]
fn a_brief_reads_no_transfer_case() {
    let bench = Bench::new();
    bench.write("cases/farther.toml", "not a world");
    assert_eq!(Brief::open(bench.path(""), Some("free"), &open_case).unwrap().training.len(), 2);
    assert!(bench.open().is_err());
}
