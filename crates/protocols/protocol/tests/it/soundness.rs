//! The search agrees with the naive one on generated protocols.

use std::collections::BTreeMap;

use crewlab_protocol::{Conclusion, FaultKind, Limits, Outcome, Play, Search, count_faults};

use crate::generated::Generated;
use crate::naive;

/// Compares the two on `seeds`, and counts what was covered, so that the test cannot be vacuous.
fn compare(seeds: std::ops::Range<u64>, states_max: usize) -> BTreeMap<String, u32> {
    let mut tally = BTreeMap::new();
    let mut count = |what: String| *tally.entry(what).or_insert(0) += 1;
    for seed in seeds {
        let program = Generated::new(seed, seed % 2 == 0, seed % 7 != 0);
        let kinds = [seed / 2 % 8, seed / 16 % 8].map(|place| FaultKind::ALL[place as usize]);
        let max_faults = 1 + (seed / 128 % 2) as u32;
        let Some(expected) = naive::search(&program, &kinds, max_faults, states_max) else {
            continue;
        };
        count(format!("{} {:?}", expected.result, expected.least.values().min()));
        let search = Search::new(&program)
            .kinds(kinds)
            .max_faults(max_faults)
            .limits(Limits::default().threads(1));
        for (reductions, all) in [(false, true), (true, true), (true, false)] {
            let found = search.clone().reductions(reductions).all(all).explore().unwrap();
            assert_eq!(found.result, expected.result, "seed {seed}");
            let least: BTreeMap<_, _> = found
                .counterexamples
                .iter()
                .map(|one| (one.verdict.clone(), one.faults() as u32))
                .collect();
            assert_eq!(least.values().min(), expected.least.values().min(), "seed {seed}");
            let is_merged =
                found.space.bounds.get("interchangeable").is_some_and(|nodes| nodes == "a = b");
            if all {
                assert_eq!(least, expected.least, "seed {seed}");
                let states = found.states.unwrap() as usize;
                assert!(
                    states == expected.states || is_merged && states < expected.states,
                    "seed {seed}: {states}"
                );
                count(format!("merged {}", states < expected.states));
            }
            for one in &found.counterexamples {
                let run = Play::new(&program).schedule(&one.schedule).steps(0).run().unwrap();
                let verdict =
                    run.verdicts.iter().find(|verdict| verdict.id == one.verdict).unwrap();
                assert_eq!(verdict.result, Outcome::Fail, "seed {seed}");
                assert_eq!(count_faults(&one.schedule) as usize, one.faults());
                one.cause.iter().chain([&one.verdict]).for_each(|what| count(what.clone()));
                count(format!("cut {}", one.schedule.iter().any(|step| step.cut.is_some())));
            }
        }
        let only_commuting = Search::new(&program).space({
            let mut space = crewlab_protocol::Space::default();
            space.reductions.truncate(1);
            space
        });
        let found = only_commuting.kinds(kinds).max_faults(max_faults).all(true).explore().unwrap();
        assert_eq!(
            (found.result, found.states),
            (expected.result, Some(expected.states as u64)),
            "seed {seed}"
        );
        if expected.result != Conclusion::Broken {
            assert_eq!(
                search.sample(seed, 3, seed % 2 == 0).unwrap().result,
                Conclusion::Undecided,
                "seed {seed}"
            );
        }
    }
    tally
}

#[test]
fn the_search_agrees_with_the_naive_one() {
    let tally = compare(0..256, 300);
    for what in [
        "proved None",
        "undecided None",
        "broken Some(0)",
        "broken Some(1)",
        "safe",
        "live",
        "merged true",
    ] {
        assert!(tally.contains_key(what), "no case gave {what}: {tally:?}");
    }
}

#[test]
#[ignore = "takes a minute"]
fn the_search_agrees_with_the_naive_one_on_every_kind_of_fault() {
    let tally = compare(256..2304, 1500);
    for what in FaultKind::ALL.map(FaultKind::name).into_iter().chain([
        "broken Some(2)",
        "cut true",
        "no-error",
    ]) {
        assert!(tally.contains_key(what), "no case gave {what}: {tally:?}");
    }
    println!("{tally:?}");
}
