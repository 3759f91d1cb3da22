//! Hidden cases, witnesses, kits and rankings.

use std::fs;

use crewlab_model::Digest;
use crewlab_study::{Ranking, Study};

use crate::common::{Bench, ONCE, REFERENCE, case, code, file, open_case};

fn read(bench: &Bench, name: &str) -> String {
    fs::read_to_string(bench.path(name)).unwrap()
}

fn finished(bench: Bench, entries: &[(&str, &str)]) -> Bench {
    for (arm, rules) in entries {
        bench.study().submit(Some(arm), file("caller.rules", *rules)).unwrap();
    }
    bench.study().close().unwrap();
    bench
}

#[test]
fn freezing_shows_a_commitment_and_closing_the_seed_and_the_cases() {
    let (bench, seed) = (Bench::contest("one").frozen(), Digest::of(b"one"));
    let open = serde_json::to_string(&bench.study().status().unwrap()).unwrap();
    assert!(open.contains(&seed.then(b"commitment").to_string()));
    assert!(
        !open.contains(&seed.to_string())
            && !open.contains("hidden-")
            && !bench.path("revealed").exists()
    );

    let bench = finished(bench, &[("ada", REFERENCE)]);
    fs::remove_file(bench.path("seed")).unwrap();
    let hidden = bench.study().admit().unwrap().summary.hidden.unwrap();
    assert_eq!(hidden.seed, Some(seed));
    insta::assert_snapshot!(
        hidden
            .cases
            .iter()
            .map(|it| format!("{}: {}; {}\n", it.case, it.drawn, it.won_by))
            .collect::<String>()
    );
    open_case(&bench.path("revealed/hidden-3.toml"), None).unwrap();
}

#[test]
fn a_study_with_no_seed_draws_a_private_one_and_keeps_it() {
    let commitment = |study: Study| study.status().unwrap().hidden.unwrap().commitment;
    let bench = Bench::contest("one");
    fs::remove_file(bench.path("seed")).unwrap();
    bench.write(".gitignore", "notes");
    let drawn = commitment(bench.study());
    assert_eq!(drawn, commitment(bench.study()));
    bench.study().replicate(bench.path("again")).unwrap();
    assert_eq!(drawn, commitment(Study::open(bench.path("again"), &open_case).unwrap()));
    assert_eq!(read(&bench, ".gitignore"), "/seed\n/ledger/\n/.lock\nnotes");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&bench.path("seed").metadata().unwrap()) & 0o777,
        0o600
    );

    bench.study().fork(bench.path("fork")).unwrap();
    assert_eq!(fs::read_dir(bench.path("fork/cases")).unwrap().count(), 1);
    assert_ne!(drawn, commitment(Study::open(bench.path("fork"), &open_case).unwrap()));
}

#[test]
fn neither_the_seed_nor_a_witness_may_change_after_the_freeze() {
    let bench = Bench::contest("one").frozen();
    bench.write(
        "witnesses/2-tireless.rules",
        &format!("\u{feff}{}", REFERENCE.replace('\n', "\r\n")),
    );
    bench.study().status().unwrap();
    bench.write("witnesses/2-tireless.rules", "do send 1 to 0");
    assert_eq!(
        bench.study().status().unwrap_err().to_string(),
        "`witnesses/tireless` has changed since the freeze"
    );
    fs::remove_file(bench.path("seed")).unwrap();
    assert_eq!(
        bench.study().status().unwrap_err().to_string(),
        "the seed has changed since the freeze"
    );
}

#[test]
fn a_case_that_no_witness_wins_keeps_the_study_from_freezing() {
    let bench = Bench::contest("one");
    fs::remove_file(bench.path("witnesses/2-tireless.rules")).unwrap();
    let refusal = bench.study().run().unwrap_err().to_string();
    assert!(
        refusal.contains("`hidden-1` (near, delay") && refusal.ends_with("no witness wins it"),
        "{refusal}"
    );
    bench.write("witnesses/2-cheat.rules", "program listener\ndo set m0 to 1");
    assert_eq!(code(bench.open()), "invalid_submission");
    bench.write("witnesses/2-cheat.rules", REFERENCE);
    finished(bench, &[]).study().admit().unwrap();
}

#[test]
fn each_slip_in_hidden_worlds_is_named() {
    let slips = [
        ("cases = 3", "cases = 0"),
        ("cases = 3", "cases = 52"),
        ("cases = 3", "cases = 3\nbases = [\"../near\"]"),
        ("[1, 2, 3]", "[]"),
        ("[1, 2, 3]", "[99]"),
        ("[1, 2, 3]", "3"),
        ("from = 4", "from = 40"),
        ("plus = \"start\"", "plus = \"end\""),
        ("{delay}", "1"),
        ("ticks = 30", "cells.caller.program = \"../secret.rules\""),
    ];
    let refusals = slips.map(|(from, to)| {
        let bench = Bench::contest("one");
        bench.edit("study.toml", from, to);
        bench.open().err().unwrap().to_string().replace(&*bench.path("").to_string_lossy(), "")
    });
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn a_kit_is_the_same_whatever_is_held_back() {
    let kit = |seed: &str, delay| {
        let bench = Bench::contest(seed);
        bench.write("cases/far.toml", &case(delay));
        bench.edit("study.toml", "slots = 2", "slots = 2\ntransfer = [\"far\"]");
        bench.edit("study.toml", "to = 20", &format!("to = {}", 15 + delay));
        let commitment =
            bench.study().kit(Some("ada"), bench.path("kit")).unwrap().hidden.unwrap().commitment;
        assert_eq!(code(bench.study().kit(Some("ada"), bench.path("kit"))), "output_exists");
        let count = |name| fs::read_dir(bench.path(name)).unwrap().count();
        assert_eq!(["kit", "kit/cases", "kit/reference"].map(count), [4, 1, 1]);
        ["BRIEF.md", "RULES.md", "cases/near.toml", "reference/caller.rules"].map(|name| {
            read(&bench, &format!("kit/{name}")).replace(&commitment.to_string(), "COMMITMENT")
        })
    };
    let one = kit("one", 2);
    assert_eq!(one, kit("two", 3));
    insta::assert_snapshot!(one[0]);
    let example = one[1].split("```").nth(1).unwrap().trim_start_matches("text");
    crewlab_rules::Script::parse_each(&crewlab_source::Source::new("RULES.md", example)).unwrap();
}

#[test]
fn an_entry_that_memorises_the_training_case_ranks_below_one_that_generalises() {
    let first = finished(Bench::contest("one"), &[("ada", ONCE), ("bo", REFERENCE)]);
    let arms = first.study().status().unwrap().arms;
    assert!(
        arms[0].slots[0].eligible
            && arms[0].slots[0].training_work < arms[1].slots[0].training_work
    );

    let second = Bench::contest("two");
    second.edit(
        "study.toml",
        "slots = 2",
        "slots = 2\ntolerance = { kinds = [\"drop\"], max_faults = 1 }",
    );
    second.edit("study.toml", "arms = [", "arms = [{ name = \"cy\", editable = [\"caller\"] }, ");
    second.study().practice(Some("bo"), &file("caller.rules", REFERENCE)).unwrap();
    let second = finished(second, &[("ada", REFERENCE), ("bo", REFERENCE)]);

    let [first, second] = [first, second].map(|bench| bench.study().results().unwrap());
    let rows = |studies: &[&crewlab_study::Results]| {
        let scores =
            Ranking::new(studies.iter().copied().cloned().collect()).unwrap().overall.scores;
        Vec::from_iter(scores.iter().map(|it| {
            format!("{} {} {} {} {}", it.rank, it.entrant, it.passed, it.proved, it.runs)
        }))
    };
    assert_eq!(rows(&[&first]), ["1 bo 3 0 0", "2 ada 0 0 0"]);
    assert_eq!(rows(&[&second]), ["1 ada 3 3 0", "2 bo 3 3 2", "3 cy 0 0 0"]);
    assert_eq!(rows(&[&first, &second]), ["1 bo 6 3 2", "2 ada 3 3 0", "3 cy 0 0 0"]);
    assert_eq!(code(Ranking::new(vec![first.clone(), first])), "usage");
}
