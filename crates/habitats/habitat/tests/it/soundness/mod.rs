//! The merged search against plainly running every schedule.

mod brute;
mod cases;
mod forever;
mod orders;
mod parts;
mod rounds;

use crewlab_experiment::{Fault, FaultKind};
use crewlab_explore::{Conclusion, Count, Limits, MaxFaults};
use crewlab_habitat::{Bounds, Habitat};
use crewlab_model::{Model, Outcome};

/// What a sweep came across, to show that it could have failed.
#[derive(Debug, Default)]
struct Seen {
    proved: u32,
    /// By the least number of faults that fails a verdict which passes with none.
    broken: [u32; 4],
    starved_by_faults: u32,
}

/// Compares at the greatest depth, up to three, that takes about `runs_max` runs.
fn compare(habitat: &Habitat, mut bounds: Bounds, runs_max: usize, seen: &mut Seen) {
    let singles = brute::next_faults(habitat, &bounds, &[]).len().max(1);
    let depth = (2..=3).take_while(|&depth| singles.pow(depth) <= 2 * runs_max).last().unwrap_or(1);
    bounds.per_message = Some(depth);
    let case = format!("{bounds:?} in {:?}", habitat.experiment().to_experiment());
    let expected = brute::least_faults(habitat, &bounds, depth as usize);

    let mut least = vec![None; expected.per_verdict.len()];
    for faults in (0..=depth).rev() {
        bounds.max_faults = MaxFaults::UpTo(faults);
        let bounded = habitat.within(&bounds).unwrap();
        let found = bounded.explorer().all(true).counterexamples(1).merge_states().unwrap();
        for (least, tally) in least.iter_mut().zip(&found.verdicts) {
            *least = (tally.result == Outcome::Fail).then_some(faults as usize).or(*least);
        }
        if faults == depth {
            let runs = brute::unmerged(&bounded, depth as usize);
            assert_eq!(found.schedules, Count::from(runs.len() as u64), "{case}");
            for (place, tally) in found.verdicts.iter().enumerate() {
                let count = |wanted| runs.iter().filter(|run| run[place] == wanted).count() as u64;
                let counts =
                    [Outcome::Pass, Outcome::Fail].map(|wanted| Count::from(count(wanted)));
                assert_eq!(
                    [&tally.passing, &tally.failing],
                    counts.each_ref(),
                    "{}: {case}",
                    tally.id
                );
            }
        }
    }
    assert_eq!(least, expected.per_verdict, "{case}");

    bounds.max_faults = MaxFaults::UpTo(depth);
    let found = habitat.prove(&bounds, &Limits::default()).unwrap();
    let fewest = least.iter().flatten().min().copied();
    assert_eq!(found.counterexamples.first().map(|found| found.schedule.len()), fewest, "{case}");
    assert_eq!(found.result == Conclusion::Proved, fewest.is_none(), "{case}");
    seen.proved += u32::from(fewest.is_none());
    least.into_iter().flatten().for_each(|faults| seen.broken[faults] += 1);
    seen.starved_by_faults += u32::from(expected.starved_by_faults);
}

/// Each kind alone, and then all together.
fn kinds() -> impl Iterator<Item = Vec<FaultKind>> {
    FaultKind::ALL.iter().map(|&kind| vec![kind]).chain([FaultKind::ALL.to_vec()])
}

fn sweep_generated_worlds(seeds: std::ops::Range<u64>, runs_max: usize) {
    let mut seen = Seen::default();
    for seed in seeds {
        let habitat = cases::generated(seed);
        let habitat = if seed % 4 == 2 { cases::extended(&habitat, seed) } else { habitat };
        for kinds in kinds() {
            let mut bounds = Bounds::new(kinds, 0);
            bounds.max_delay = 2;
            bounds.reliable_after = (seed % 3 == 0).then_some(2);
            compare(&habitat, bounds, runs_max, &mut seen);
        }
    }
    let Seen { proved, broken: [_, singles, pairs, _], starved_by_faults } = seen;
    assert!([proved, singles, pairs, starved_by_faults].iter().all(|&count| count > 0), "{seen:?}");
}

fn sweep_contract(world: &str, ticks: u32, seeds: std::ops::Range<u64>, runs_max: usize) {
    let mut seen = Seen::default();
    for seed in seeds {
        for (index, kinds) in (0..).zip(kinds()) {
            let (habitat, bounds) = cases::varied(world, ticks, kinds, seed * 8 + index);
            compare(&habitat, bounds, runs_max, &mut seen);
        }
    }
    assert!(seen.proved > 0 && seen.broken[1] > 0, "{seen:?}");
}

/// A crash changes what a builder writes, so children differ only in their directions.
fn sweep_editing_worlds(worlds: std::ops::Range<usize>, runs_max: usize) {
    let mut seen = Seen::default();
    for (habitat, builder) in (0..).filter_map(cases::editing).take(worlds.end).skip(worlds.start) {
        for kinds in [vec![FaultKind::Crash], vec![FaultKind::Crash, FaultKind::Flip]] {
            let mut bounds = Bounds::new(kinds, 0);
            bounds.cells = vec![builder];
            compare(&habitat, bounds, runs_max, &mut seen);
        }
    }
    assert!(seen.broken[1] > 0, "{seen:?}");
}

#[test]
fn generated_worlds_that_edit_agree() {
    sweep_editing_worlds(0..4, 100);
}

#[test]
#[ignore = "second tier: tens of thousands of runs"]
fn many_generated_worlds_that_edit_agree() {
    sweep_editing_worlds(4..16, 400);
}

#[test]
fn generated_worlds_with_promises_agree() {
    sweep_generated_worlds(0..12, 150);
}

#[test]
fn a_ports_contract_agrees() {
    sweep_contract("ports/ports-calm", 26, 0..1, 60);
}

#[test]
#[ignore = "second tier: tens of thousands of runs"]
fn many_generated_worlds_agree() {
    sweep_generated_worlds(12..40, 500);
}

#[test]
#[ignore = "second tier: thousands of long runs"]
fn every_contract_agrees() {
    sweep_contract("ports/ports-echoed-requests", 36, 1..3, 100);
    sweep_contract("ports/ports-wrong-reply", 48, 0..2, 100);
    sweep_contract("first-answer/answer-calm", 128, 0..1, 60);
    sweep_contract("construction/construction-calm", 128, 0..1, 60);
    sweep_contract("ark/ark-carry", 53, 0..2, 60);
    sweep_contract("bloom/bloom-west", 128, 0..1, 60);
}

#[test]
fn only_a_faulty_path_runs_out_of_fuel() {
    let habitat = cases::with_spare_fuel(&crate::fixture("teaching/errand"), 3);
    assert_eq!(Outcome::worst(habitat.judge(&[]).unwrap()), Outcome::Pass);
    let bounds = Bounds::new([FaultKind::Duplicate], 2);
    let found = habitat.prove(&bounds, &Limits::default()).unwrap();
    let least = &found.counterexamples[0];
    assert!(matches!(least.schedule[..], [Fault::Duplicate { .. }, _]), "{least:?}");
    assert!(brute::least_faults(&habitat, &bounds, 1).per_verdict.iter().all(Option::is_none));
    assert!(least.explanation.contains("fuel"), "{least:?}");
    let ample = cases::with_spare_fuel(&habitat, 500);
    assert_eq!(ample.prove(&bounds, &Limits::default()).unwrap().result, Conclusion::Proved);
}
