//! What a search takes a grader's word for: which states are equal, and which turns commute.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_engine::{Engine, State, View, activation_key};
use crewlab_experiment::{CellId, Experiment, Fault, Names, Slot, Tick, ValidExperiment};
use crewlab_grade::{Comparison, Contract, Fact, Grader, Monitor, Number, Station};
use crewlab_model::Key;

use crate::agreement::{GULLIBLE, damaged, faults, roll};
use crate::common::world;
use crate::promises::Dice;

struct Graded {
    engine: Engine,
    grader: Grader,
}

type Run = (State, Monitor);

impl Graded {
    fn new(world: &ValidExperiment, contract: &Contract) -> Self {
        let grader = Grader::new(contract, world, Names::default()).unwrap();
        Self { engine: Engine::new(world), grader }
    }

    fn start(&self) -> Run {
        let mut monitor = self.grader.monitor();
        (self.engine.start(&mut self.grader.watch(&mut monitor, None)), monitor)
    }

    fn view<'a>(&'a self, run: &'a Run) -> View<'a> {
        self.engine.view(&run.0)
    }

    /// Strikes with those of `faults` whose tick has just ended.
    fn strike(&self, (state, _): &mut Run, faults: &[Fault]) {
        faults.iter().for_each(|fault| _ = self.engine.strike(state, fault, &mut ()));
    }

    /// The next tick, in which the cells of `last` act last.
    fn step(&self, mut run: Run, last: &[CellId]) -> Run {
        let tick = run.0.tick();
        self.strike(
            &mut run,
            &Vec::from_iter(last.iter().map(|&cell| Fault::Yield { cell, tick })),
        );
        self.engine.step(&mut run.0, &mut self.grader.watch(&mut run.1, None));
        self.engine.tidy(&mut run.0, false);
        run
    }

    fn key(&self, run: &Run) -> Vec<u8> {
        let mut key = Key::default();
        self.view(run).write_key(&mut key);
        self.grader.write_key(&run.1, self.view(run), &mut key);
        key.bytes().to_vec()
    }

    fn endless_key(&self, run: &Run) -> Vec<u8> {
        let mut key = Key::default();
        self.view(run).write_crew_key(&mut key);
        self.grader.write_endless_key(&run.1, self.view(run), &mut key);
        key.bytes().to_vec()
    }
}

/// Runs that differ before `tick`, and have equal keys there, must end alike.
fn merge(fixture: &str, changes: &str, tick: Tick) {
    let case = world(fixture, changes);
    let graded = Graded::new(&case.experiment, &case.contract);
    let (mut endings, mut merged) = (BTreeMap::new(), 0);
    let links = case.experiment.all_links().map(|link| link.id);
    let sends = links.flat_map(|link| (tick - 3..=tick).map(move |tick| (link, tick)));
    let early = sends.flat_map(|(link, tick)| {
        [Fault::Drop { link, tick }, Fault::Flip { link, tick }, Fault::Delay { link, tick, by: 2 }]
    });
    for fault in early {
        let (mut run, mut key) = (graded.start(), None);
        while !graded.view(&run).is_over() {
            graded.strike(&mut run, &[fault]);
            run = graded.step(run, &[]);
            key = key.or_else(|| (run.0.tick() > tick).then(|| graded.key(&run)));
        }
        let outcomes = graded.grader.outcomes(&run.1, graded.view(&run));
        if let Some(other) = endings.insert(key, outcomes.clone()) {
            assert_eq!(other, outcomes, "{fault:?}");
            merged += 1;
        }
    }
    assert!(merged > 0 && endings.values().collect::<BTreeSet<_>>().len() > 1);
}

#[test]
fn equal_keys_have_equal_endings() {
    merge("ports/ports-calm", GULLIBLE, 20);
    merge("teaching/alternating-bit", "", 12);
    merge("ark/ark-carry", "", 10);
    merge("bloom/bloom-west", "", 65);
}

/// In each tick of a damaged crew, an order of all its cells and the reverse of that each lead where some
/// listed order does. Pauses shift the cells against each other, so that turns meet that seldom do.
fn commute(fixture: &str, changes: &str, seeds: std::ops::Range<u64>) {
    let base = world(fixture, &format!("fuel = 1000000000\n{changes}"));
    for seed in seeds {
        let world = damaged(&base.experiment, seed);
        let graded = Graded::new(&world, &base.contract);
        let mut cells: Vec<CellId> = world.all_cells().map(|cell| cell.id).collect();
        let pauses = (0..8).map(|draw| Fault::Pause {
            cell: cells[roll(seed, 200 + draw, cells.len())],
            tick: roll(seed, 210 + draw, world.ticks as usize) as Tick,
            ticks: 1 + roll(seed, 220 + draw, 3) as u32,
        });
        let faults = Vec::from_iter(pauses.chain(faults(&world, seed)));
        let mut run = graded.start();
        for tick in 0..world.ticks {
            graded.strike(&mut run, &faults);
            let rivals =
                graded.engine.rivals(&run.0, |cell, it| graded.grader.minds_order(cell, it));
            let (listed, is_whole) = rivals.orders();
            let next = graded.step(run.clone(), &[]);
            if !is_whole || !graded.view(&next).is_complete() {
                break;
            }
            let mark = |run: &Run| (graded.key(run), run.0.work());
            let after = |order: &Vec<CellId>| mark(&graded.step(run.clone(), order));
            let known = BTreeSet::from_iter(listed.iter().map(after).chain([mark(&next)]));
            cells.sort_by_key(|&id| activation_key(!seed, tick, id));
            for _ in 0..2 {
                assert!(
                    known.contains(&after(&cells)),
                    "{fixture}, seed {seed}, after tick {tick}"
                );
                cells.reverse();
            }
            run = next;
        }
    }
}

fn commute_under_each_contract(seeds: std::ops::Range<u64>) {
    commute("ports/ports-echoed-requests", "ticks = 44", seeds.clone());
    commute("ports/ports-calm", GULLIBLE, seeds.clone());
    commute("first-answer/answer-calm", "", seeds.clone());
    commute("construction/construction-calm", "", seeds.clone());
    commute("ark/ark-carry", "ticks = 56", seeds.clone());
    commute("bloom/bloom-west", "", seeds);
}

#[test]
fn no_monitor_tells_apart_two_orders_that_count_as_one() {
    commute_under_each_contract(0..8);
}

#[test]
#[ignore = "second tier: a hundred thousand ticks"]
fn no_monitor_tells_them_apart_in_many_crews() {
    commute_under_each_contract(8..60);
}

fn number(dice: &mut Dice, world: &Experiment) -> Number {
    match dice.below(8) {
        0 => Number::Constant(dice.below(30) as u32),
        1 => Number::Tick,
        2 => Number::Memory { cell: CellId(1), slot: Slot::ALL[dice.below(2)] },
        3 => Number::Sparks(Station::Beacon(world.beacons[0].id)),
        4 => Number::Charge(world.beacons[0].id),
        _ => Number::Count(dice.fact(world, 1).into()),
    }
}

/// Any fact, or more often a comparison of any two numbers.
fn fact(dice: &mut Dice, world: &Experiment) -> Fact {
    let ways = [Comparison::Equal, Comparison::Unequal, Comparison::Less, Comparison::AtLeast];
    match ways.get(dice.below(5)) {
        Some(&how) => Fact::Compare(number(dice, world), how, number(dice, world)),
        None => dice.fact(world, 2),
    }
}

#[test]
fn equal_endless_keys_lead_to_equal_keys_whatever_their_ticks() {
    let beacon = "beacons.west-zero = { initial_charge = 12, drain_every = 5, drain_amount = 1 }";
    let case = world("ports/ports-calm", &format!("ticks = 60\n{beacon}"));
    let (world, mut repeats) = (&case.experiment, 0);
    let order: Vec<CellId> = world.cells.iter().map(|cell| cell.id).collect();
    let schedules = [0, 1, 2].map(|seed| faults(world, seed));
    for id in 0..150 {
        let promise = Dice(id as u64).promise(id, |dice| fact(dice, world));
        let graded = Graded::new(world, &case.contract.clone().with_promises([promise.clone()]));
        let mut futures = BTreeMap::new();
        for faults in &schedules {
            let mut run = graded.start();
            while !graded.view(&run).is_over() {
                graded.strike(&mut run, faults);
                let key = graded.endless_key(&run);
                run = graded.step(run, &order);
                let (tick, next) = (run.0.tick(), graded.endless_key(&run));
                let (first, known) = futures.entry(key).or_insert((tick, next.clone()));
                assert!(
                    *known == next || tick == world.ticks,
                    "ticks {first} and {tick}: {promise:?}"
                );
                repeats += usize::from(*first != tick);
            }
        }
    }
    assert!(repeats > 1000, "{repeats}");
}
