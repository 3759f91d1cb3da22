//! Each built-in example shows what it says that it does.

use crewlab_protocol::examples::{self, ALL};
use crewlab_protocol::{
    Conclusion, Exploration, MaxFaults, Outcome, Play, Search, System, summary,
};
use itertools::Itertools;

/// The verdict that fails first, and with how few faults.
type Failure = Option<(&'static str, usize)>;

const QUICK: &[(&str, Failure)] = &[
    ("payment", None),
    ("payment-fresh-key", Some(("charged-once", 1))),
    ("lease-unfenced", Some(("one-owner", 1))),
    ("lease-half-fenced", Some(("one-owner", 1))),
    ("failover", None),
    ("failover-split-brain", Some(("unique", 1))),
    ("commit", None),
    ("commit-blocked", Some(("unlocked", 1))),
    ("commit-impatient", Some(("all-or-nothing", 1))),
    ("raft", None),
    ("raft-unstored-vote", Some(("one-leader", 2))),
    ("handoff", None),
    ("handoff-reset", Some(("custody", 1))),
    ("handoff-reset-fifo", None),
    ("handoff-wraparound", Some(("custody", 1))),
    ("handoff-wraparound-fifo", None),
    ("handoff-any-id", None),
    ("handoff-last-id", Some(("custody", 1))),
    ("handoff-signed", None),
    ("handoff-unsigned", Some(("acknowledgment", 1))),
    ("handoff-lying-courier", Some(("acknowledgment", 1))),
    ("handoff-forgetful", Some(("custody", 1))),
    ("handoff-noted-late", Some(("custody", 1))),
];

const SLOW: &[(&str, Failure)] =
    &[("lease", None), ("paxos", None), ("paxos-forgetful", Some(("agreement", 1)))];

fn search<'a>(system: &'a System, flags: &str) -> Search<'a> {
    flags.split_whitespace().tuples().fold(Search::new(system), |search, flag| match flag {
        ("--kinds", kinds) => search.kinds(kinds.split(',').map(|kind| kind.parse().unwrap())),
        ("--max-faults", most) => search.max_faults(most.parse::<MaxFaults>().unwrap()),
        ("--nodes", nodes) => search.nodes(nodes.split(',')),
        other => panic!("{other:?} is no flag"),
    })
}

fn explore(name: &str, more_flags: &str) -> (System, Exploration) {
    let example = examples::named(name).unwrap();
    let system = (example.build)();
    let found = search(&system, &format!("{} {more_flags}", example.flags)).explore().unwrap();
    (system, found)
}

fn check(name: &str, more_flags: &str, expected: Failure) {
    let (system, found) = explore(name, more_flags);
    let told = summary(name, &found);
    assert!(!told.contains("not used"), "{told}");
    let Some((verdict, faults)) = expected else {
        return assert_eq!(found.result, Conclusion::Proved, "{told}");
    };
    let least = found.counterexamples.first().unwrap_or_else(|| panic!("{told}"));
    assert_eq!((&*least.verdict, least.faults(), least.minimal), (verdict, faults, true), "{told}");
    let run = Play::new(&system).schedule(&least.schedule).steps(0).run().unwrap();
    assert!(run.verdicts.iter().any(|one| one.id == verdict && one.result == Outcome::Fail));
    let fewer = format!("{more_flags} --max-faults {}", faults - 1);
    assert_eq!(explore(name, &fewer).1.result, Conclusion::Proved, "{name} {fewer}");
}

#[test]
fn every_example_has_its_own_name_and_an_expected_result() {
    let expected = QUICK.iter().chain(SLOW).map(|(name, _)| *name).sorted().dedup().collect_vec();
    assert_eq!(ALL.iter().map(|example| example.name).sorted().collect_vec(), expected);
}

#[test]
fn the_sound_are_proved_and_the_broken_fail_with_their_fewest_faults() {
    QUICK.iter().for_each(|(name, expected)| check(name, "", *expected));
}

#[test]
#[ignore = "second tier: takes some seconds"]
fn so_do_the_large_ones() {
    SLOW.iter().for_each(|(name, expected)| check(name, "", *expected));
}

#[test]
fn a_killed_shard_blocks_nobody() {
    check("commit", "--kinds kill --nodes flights,hotels", None);
}

#[test]
fn giving_up_ends_the_blocking_only_by_breaking_the_agreement() {
    check("commit-impatient", "--kinds kill --nodes coordinator", Some(("all-or-nothing", 1)));
}

#[test]
fn a_mistake_in_one_verdict_of_the_handoff_shows_in_the_other_too() {
    let (_, found) = explore("handoff-unsigned", "");
    let failing = found.counterexamples.iter().map(|one| (&*one.verdict, one.faults()));
    assert_eq!(failing.sorted().collect_vec(), [("acknowledgment", 1), ("custody", 1)]);
}

#[test]
fn the_sound_handoffs_survive_any_number_of_losses_and_crashes_of_the_courier() {
    for name in ["handoff", "handoff-reset-fifo", "handoff-wraparound-fifo", "handoff-any-id"] {
        check(name, "--kinds drop,crash --nodes courier --max-faults any", None);
    }
}

#[test]
fn a_counterexample_reads_as_a_story() {
    let (_, found) = explore("payment-fresh-key", "");
    insta::assert_snapshot!(found.counterexamples[0].story.join("\n"));
}
