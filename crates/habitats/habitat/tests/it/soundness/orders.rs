//! The orders that a search tries, against every permutation of turns.

use std::collections::BTreeSet;

use crewlab_engine::activation_key;
use crewlab_experiment::{CellId, Fault, FaultKind, Names, Tick};
use crewlab_explore::{Conclusion, Limits};
use crewlab_grade::Contract;
use crewlab_habitat::{Bounds, Habitat};
use crewlab_model::{Key, Model, Outcome, Stepwise};
use itertools::Itertools;

use super::{brute, cases};
use crate::{fixture, written};

/// A larger crew has too many permutations to run, so this many of them are drawn.
const PERMUTED_MAX: usize = 5;
const DRAWS: u64 = 24;

fn any_order(kinds: impl Into<Vec<FaultKind>>, faults: u32) -> Bounds {
    let mut bounds = Bounds::new(kinds, faults);
    (bounds.any_order, bounds.max_delay) = (true, 2);
    bounds
}

fn permutations(habitat: &Habitat, tick: Tick) -> Vec<Vec<Fault>> {
    let cells = || habitat.experiment().all_cells().map(|cell| cell.id);
    let orders: Vec<Vec<CellId>> = match cells().count() {
        count @ ..=PERMUTED_MAX => cells().permutations(count).collect(),
        _ => (0..DRAWS)
            .map(|draw| cells().sorted_by_key(|&id| activation_key(!draw, tick, id)).collect())
            .collect(),
    };
    orders
        .into_iter()
        .map(|order| order.into_iter().map(|cell| Fault::Yield { cell, tick }).collect())
        .collect()
}

/// Along one run with stray faults and orders: no permutation leads where no listed order does. Gives
/// the number of ticks in which the order mattered.
fn compare_each_tick(habitat: &Habitat, seed: u64) -> usize {
    let habitat = habitat.extended(0).unwrap();
    let model = habitat.within(&any_order(FaultKind::ALL, 9)).unwrap();
    let (mut state, mut mattered) = (model.start(), 0);
    for tick in 0..habitat.experiment().ticks {
        let roll = |sides: usize| activation_key(seed, tick, CellId(sides as u16)) as usize % sides;
        let mut open = Vec::new();
        model.open_faults(&state, &mut open);
        open.retain(|fault| fault.kind() != FaultKind::Stop);
        if !open.is_empty() && roll(8) == 0 {
            model.inject(&mut state, &open[roll(open.len())]);
        }
        let after = |order: &Vec<Fault>| {
            let mut next = state.clone();
            order.iter().for_each(|entry| model.inject(&mut next, entry));
            model.step(&mut next);
            model.tidy(&mut next);
            next
        };
        let mark = |order: &Vec<Fault>| {
            let (next, mut key) = (after(order), Key::default());
            model.key(&next, &mut key);
            (key.bytes().to_vec(), model.work(&next))
        };
        let mut listed = vec![Vec::new()];
        model.free_choices(&state, &mut listed);
        let known: BTreeSet<_> = listed.iter().map(mark).collect();
        for order in permutations(&habitat, tick) {
            assert!(
                model.caveat().is_some() || known.contains(&mark(&order)),
                "{order:?} in world {seed}"
            );
        }
        mattered += usize::from(known.len() > 1);
        state = after(&listed[roll(listed.len())]);
    }
    mattered
}

fn sweep_ticks(seeds: std::ops::Range<u64>) {
    let mattered = seeds.map(|seed| {
        let world = if seed % 4 == 0 {
            crewlab_testkit::editing_world(seed)
        } else {
            crewlab_testkit::world(seed)
        };
        let world = if seed % 3 == 0 { crewlab_testkit::extended(&world, seed) } else { world };
        compare_each_tick(
            &Habitat::new(world, Contract::default(), Names::default()).unwrap(),
            seed,
        )
    });
    assert!(mattered.filter(|&ticks| ticks > 0).count() >= 5);
}

#[test]
fn no_permutation_of_a_tick_is_left_out() {
    sweep_ticks(0..60);
    assert!(compare_each_tick(&fixture("ports/ports-full-depot"), 1) > 0);
}

#[test]
#[ignore = "second tier: a million ticks"]
fn no_permutation_is_left_out_in_many_worlds_or_under_any_contract() {
    sweep_ticks(60..700);
    for name in [
        "first-answer/answer-calm",
        "construction/construction-lineage",
        "ark/ark-carry",
        "bloom/bloom-east",
    ] {
        (0..6).for_each(|seed| _ = compare_each_tick(&fixture(name), seed));
    }
}

/// Whole runs by `judge`, under every permutation in every tick and up to `faults` drops and delays.
fn compare_whole_runs(seeds: std::ops::Range<u64>, faults: u32) {
    let mut broken_by_order = 0;
    for seed in seeds {
        let world = crewlab_testkit::world(seed);
        let ticks = match world.all_cells().count() {
            2 => 6,
            3 => 3,
            4 => 2,
            _ => continue,
        };
        let habitat = cases::promising(world, ticks, 0..4).extended(0).unwrap();
        let bounds = any_order([FaultKind::Drop, FaultKind::Delay], faults);
        let mut can_fail = vec![false; habitat.verdict_ids().len()];
        for orders in (0..ticks).map(|tick| permutations(&habitat, tick)).multi_cartesian_product()
        {
            let mut schedules = vec![orders.concat()];
            if faults > 0 {
                // Yields that are said to come first let the brute force add a fault at any tick.
                let latest_first: Vec<Fault> = orders.iter().rev().flatten().copied().collect();
                let singles = brute::next_faults(&habitat, &bounds, &latest_first).into_iter();
                schedules.extend(singles.map(|fault| [&latest_first[..], &[fault]].concat()));
            }
            for outcomes in schedules.iter().map(|schedule| habitat.judge(schedule).unwrap()) {
                can_fail
                    .iter_mut()
                    .zip(outcomes)
                    .for_each(|(can, outcome)| *can |= outcome == Outcome::Fail);
            }
        }
        let fails = |bounds: &Bounds| -> Vec<bool> {
            let model = habitat.within(bounds).unwrap();
            let found = model.search(&model.explorer().all(true)).unwrap();
            found.verdicts.iter().map(|tally| tally.result == Outcome::Fail).collect()
        };
        assert_eq!(fails(&bounds), can_fail, "world {seed}");
        let mut seeded = bounds.clone();
        seeded.any_order = false;
        broken_by_order += usize::from(fails(&seeded) != can_fail);
    }
    assert!(broken_by_order > 0);
}

#[test]
fn verdicts_agree_with_every_permutation_of_every_tick() {
    compare_whole_runs(0..40, 0);
}

#[test]
#[ignore = "second tier: a hundred thousand runs"]
fn verdicts_agree_with_every_permutation_under_a_fault() {
    compare_whole_runs(0..100, 1);
}

const RACE: &str = r#"
ticks = 3
map = "A . B"
[cells]
west = { at = "A", program = "do move forward" }
east = { at = "B", program = "do move forward", facing = "west" }
[promises]
west-wins = "eventually west is at 1,0"
east-wins = "eventually east is at 1,0"
"#;

#[test]
fn a_race_that_the_seed_wins_is_lost_with_no_fault() {
    let habitat = written(RACE);
    let lucky =
        ["west-wins", "east-wins"][usize::from(habitat.judge(&[]).unwrap()[1] == Outcome::Fail)];
    let search = |bounds: Bounds| {
        let model = habitat.within(&bounds).unwrap();
        model.search(&model.explorer().verdicts([lucky])).unwrap()
    };
    assert_eq!(search(Bounds::default()).result, Conclusion::Proved);
    let found = search(any_order([FaultKind::Drop], 2));
    let least = &found.counterexamples[0];
    assert!(matches!(least.schedule[..], [Fault::Yield { tick: 0, .. }]), "{least:?}");
    assert_eq!((least.faults(), found.tolerance_of("drop").survives), (0, None));
    let receipt = habitat.run_through(&least.schedule, &mut ()).unwrap().receipt().unwrap();
    assert_eq!(
        crewlab_habitat::verify(&receipt).unwrap().report().verdict(lucky).unwrap().result,
        Outcome::Fail
    );
}

#[test]
fn only_a_search_that_tries_every_order_says_so() {
    let model = written(RACE).within(&any_order([FaultKind::Drop], 1)).unwrap();
    let order =
        |found: Result<_, _>| model.annotate(found.unwrap()).space.bounds["turn_order"].clone();
    assert_eq!(order(model.explorer().merge_states()), "any");
    assert_eq!(order(model.explorer().enumerate_open()), "that of seed 0");
}

#[test]
fn orders_that_were_not_tried_prove_nothing() {
    let starved =
        cases::changed(&written(&RACE.replace("eventually", "sometimes")), |world| world.fuel = 1);
    let starved =
        cases::changed(&starved, |world| world.fuel = starved.experiment().canonical_len() + 40);
    let model = starved.within(&any_order([FaultKind::Drop], 0)).unwrap();
    let found = model.search(&model.explorer().verdicts(["west-wins"])).unwrap();
    assert_eq!(found.result, Conclusion::Undecided);
    assert!(found.unsettled[0].explanation.contains("fuel"), "{found:?}");

    // Nine senders share the last places of the queue, in any of 9! orders.
    let mut text =
        "ticks = 1\nqueue_capacity = 3\nmap = \"A B C D E F G H I J\"\n[cells]\n".to_owned();
    text.extend(
        ('A'..='J')
            .map(|at| format!("c{at} = {{ at = \"{at}\", program = \"do send 1 to 0\" }}\n")),
    );
    text += "[links]\n";
    text.extend(
        ('A'..='J')
            .tuple_windows()
            .map(|(from, to)| format!("l{from} = {{ from = \"c{from}\", to = \"c{to}\" }}\n")),
    );
    let found = written(&text).prove(&any_order([FaultKind::Drop], 0), &Limits::default()).unwrap();
    assert_eq!((found.result, found.covered), (Conclusion::Undecided, None));
    assert!(found.unsettled[0].explanation.contains("queue_capacity"), "{found:?}");
}
