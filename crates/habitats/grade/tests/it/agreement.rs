//! Monitors against the naive grader, on crews with damaged programs under every kind of fault.

use std::collections::BTreeSet;

use crewlab_engine::{Engine, Recorder, Schedule, View};
use crewlab_experiment::*;
use crewlab_grade::{Grader, Mission, Record, SumBit, Trip};
use crewlab_model::Outcome;
use crewlab_rules::{Action, BitSource};
use crewlab_worldfile::World;

use crate::common::world;
use crate::naive::{ArkFacts, BerthFacts, Built, LaneFacts, Trace};

/// A number below `bound` that depends on nothing but `seed` and `draw`.
pub(crate) fn roll(seed: u64, draw: u16, bound: usize) -> usize {
    (crewlab_engine::activation_key(seed, 0, CellId(draw)) % bound as u64) as usize
}

/// `base` with a few small edits, most of which leave a crew that nearly works.
pub(crate) fn damaged(base: &ValidExperiment, seed: u64) -> ValidExperiment {
    let mut world = base.to_experiment();
    world.seed = seed;
    for edit in 0..roll(seed, 0, 4) as u16 {
        let roll = |draw: u16, bound| roll(seed, 1 + 8 * edit + draw, bound);
        let foreign = crewlab_testkit::program(&world, seed + u64::from(edit)).rules()[0].clone();
        let cells = world.all_cells().count();
        let cell = world.all_cells_mut().nth(roll(0, cells)).unwrap();
        let (id, mut rules) = (cell.id, cell.program.rules().to_vec());
        let at = roll(1, rules.len());
        match (roll(2, 8), &mut rules[at]) {
            (0, _) => rules.insert(at, foreign),
            (1, rule) => rule.remember = None,
            (2 | 3, rule) if !rule.when.is_empty() => {
                _ = rule.when.remove(roll(3, rule.when.len()))
            }
            (4, rule) => match &mut rule.action {
                Action::Send { bit, .. } | Action::Route { bit, .. } => {
                    *bit = BitSource::Constant { value: roll(3, 2) == 1 }
                }
                other => *other = Action::Wait,
            },
            _ => {}
        }
        cell.program = Program::new(rules);
        match roll(2, 8) {
            5 if world.cells.iter().any(|cell| cell.id == id) => {
                world.events.push(Event {
                    tick: 1 + roll(3, 30) as Tick,
                    event: EventBody::ClearMemory { cell: id },
                });
            }
            6 => world
                .links
                .iter_mut()
                .for_each(|link| (link.enabled, link.delay) = (true, 1 + roll(3, 3) as u32)),
            7 if roll(3, 3) == 0 => world.fuel = base.canonical_len() + roll(4, 9000) as u64,
            _ => {}
        }
    }
    world.validate(Limits::CREWLAB).unwrap_or_else(|_| base.clone())
}

/// Faults that mostly strike signals which the undisturbed run sends.
pub(crate) fn faults(world: &ValidExperiment, seed: u64) -> Vec<Fault> {
    let frames = Engine::new(world).record(&Schedule::NONE).frames;
    let queued = frames
        .iter()
        .flat_map(|frame| frame.state.pending.iter().filter(|it| it.sent_tick == frame.tick));
    let sent: Vec<_> = queued.map(|signal| (signal.link, signal.sent_tick)).collect();
    let mut faults = crewlab_testkit::schedule(world, seed, roll(seed, 100, 5));
    for (draw, fault) in (101..).zip(&mut faults).filter(|_| !sent.is_empty()) {
        let (Fault::Drop { link, tick }
        | Fault::Delay { link, tick, .. }
        | Fault::Duplicate { link, tick, .. }
        | Fault::Flip { link, tick }
        | Fault::Outage { link, tick, .. }) = fault
        else {
            continue;
        };
        (*link, *tick) = sent[roll(seed, draw, sent.len())];
    }
    faults
}

/// Compares the record with the frames, and gives what each verdict would be if the run ended here.
fn compare(
    mission: &Mission,
    record: &Record,
    trace: &Trace<'_>,
    faults: &[Fault],
    view: View<'_>,
) -> Vec<bool> {
    let mut passed = match mission {
        Mission::Ports(lanes) | Mission::StrictPorts(lanes) => {
            let facts: Vec<_> = lanes.iter().map(|lane| trace.lane(lane)).collect();
            let ours = record.lanes().iter().map(|it| LaneFacts {
                heard: [it.requested, it.acknowledged]
                    .map(|heard| heard.map(|it| (it.tick, it.signal))),
                moved: [it.picked_up, it.accepted, it.serviced],
                passed: [
                    it.custody_passed(),
                    it.acknowledgment_passed(),
                    it.spare_preserved(),
                    it.safety_passed(),
                ],
                attempts: [it.request_attempts, it.ack_attempts],
            });
            assert_eq!(ours.collect::<Vec<_>>(), facts);
            let mut passed = [0, 1, 3].map(|at| facts.iter().all(|lane| lane.passed[at])).to_vec();
            passed.push(facts.iter().all(|lane| lane.moved[2].is_some()));
            if matches!(mission, Mission::StrictPorts(_)) {
                passed[2] &= lanes.iter().all(|lane| trace.strictly(lane)[0]);
                passed.push(lanes.iter().all(|lane| trace.strictly(lane)[1]));
            }
            passed
        }
        Mission::FirstAnswer(roles) => {
            let (milestones, passed) = trace.answer(roles);
            let ours = record
                .answer()
                .milestones(roles)
                .into_iter()
                .map(|it| (it.kind, it.tick, it.spark, it.signal));
            assert_eq!(ours.collect::<Vec<_>>(), milestones);
            passed.into()
        }
        Mission::Construction(roles) => {
            let ((built, passed), it) = (trace.construction(roles), record.construction().clone());
            let (birth_tick, other_routed) = (it.birth_tick, it.other_router.is_some());
            assert_eq!(
                Built { birth_tick, other_routed, sparks: [it.routed, it.guided, it.read] },
                built
            );
            vec![passed, !built.sparks[0].is_empty() && !other_routed]
        }
        Mission::Ark(roles) => {
            let crash = Fault::Crash { cell: roles.keeper, tick: roles.decide_at - 1 };
            let ((facts, passed), it) = (trace.ark(roles, faults.contains(&crash)), record.ark());
            let brief = |it: &SumBit| (it.tick, it.bit, it.signal);
            let ours = ArkFacts {
                outputs: it.outputs.iter().map(brief).collect(),
                selected: it.selected.as_ref().map(brief),
                decision: it.decision.map(|it| (it.bit, it.delivered)),
                arithmetic: it.arithmetic_passed,
                retained: it.retained,
            };
            assert_eq!(ours, facts);
            passed.into()
        }
        Mission::Bloom(roles) => {
            let ((facts, choice, passed), it) = (trace.bloom(roles), record.bloom());
            let trip = |it: Trip| [it.picked_up, it.accepted, it.serviced];
            let ours = it.candidates.map(|it| BerthFacts {
                ticks: [it.born, it.departed, it.returned, it.requested],
                trial: trip(it.trial),
                confirmation: trip(it.confirmation),
                passed: [it.changed, it.family_passed, it.trial_passed, it.confirmation_passed],
            });
            let selection = it.selection.map(|it| (it.tick, it.candidate, it.signal));
            assert_eq!((ours, selection, it.passed), (facts, choice, passed));
            passed.into()
        }
        _ => unreachable!(),
    };
    passed.push(view.service().passed);
    passed
}

/// Compares one run with the naive grader at `pause` and at its end. Gives its outcomes, and whether it
/// was lost by the pause.
pub(crate) fn compare_run(case: &World, faults: &[Fault], pause: Tick) -> (Vec<Outcome>, bool) {
    let world = &case.experiment;
    let (engine, schedule) = (Engine::new(world), Schedule::new(world, faults).unwrap());
    let grader = Grader::new(&case.contract, world, case.names.clone()).unwrap();
    let (mut monitor, mut record, mut recorder) =
        (grader.monitor(), grader.record(), Recorder::default());
    let mut state =
        engine.start(&mut (grader.watch(&mut monitor, Some(&mut record)), &mut recorder));
    let [prefix, whole] = [pause, Tick::MAX].map(|until| {
        engine.advance(
            &mut state,
            until,
            &schedule,
            &mut (grader.watch(&mut monitor, Some(&mut record)), &mut recorder),
        );
        let (view, trace) = (engine.view(&state), Trace { world, frames: recorder.frames() });
        let outcomes: Vec<_> =
            grader.verdicts(&monitor, &record, view).iter().map(|it| it.result).collect();
        (
            outcomes,
            compare(&case.contract.mission, &record, &trace, faults, view),
            grader.is_lost(&monitor, view),
        )
    });
    assert_eq!(whole.0, Vec::from_iter(whole.1.into_iter().map(Outcome::of)));
    for (early, last) in prefix.0.iter().zip(&whole.0) {
        assert!(*early == Outcome::Unknown || early == last, "a prefix settles only what lasts");
    }
    assert!(!prefix.2 || prefix.0.contains(&Outcome::Fail));

    let mut bare = grader.monitor();
    let end = engine.run(&schedule, &mut grader.watch(&mut bare, None));
    assert_eq!(grader.outcomes(&bare, engine.view(&end)), whole.0, "no outcome needs the record");
    (whole.0, prefix.2)
}

fn agree(fixture: &str, changes: &str, cases: u64) {
    let base = world(fixture, changes);
    let (mut seen, mut lost_early) = (BTreeSet::new(), 0);
    for seed in 0..cases {
        eprintln!("seed {seed}");
        let case = base.clone().with_experiment(damaged(&base.experiment, seed));
        let pause = roll(seed, 99, case.experiment.ticks as usize) as Tick;
        let (outcomes, was_lost) = compare_run(&case, &faults(&case.experiment, seed), pause);
        lost_early += u32::from(was_lost);
        seen.extend(outcomes.into_iter().enumerate());
    }
    let ids = seen.iter().map(|(id, _)| id).collect::<BTreeSet<_>>().len();
    assert_eq!(seen.len(), 2 * ids, "each verdict both passed and failed: {seen:?}");
    assert!(lost_early > 0);
}

pub(crate) const GULLIBLE: &str = r#"ticks = 44
contract.kind = "strict-ports"
cells.east-requester.program = """
slot state
slot answer
slot wanted
port adapter
when message from adapter do take adapter into answer then set state to 1
when state is 0 do send wanted to adapter
"""
"#;

#[test]
fn ports_agrees_with_the_definitions() {
    agree("ports/ports-echoed-requests", "ticks = 44", 200);
}

#[test]
fn strict_ports_agrees_with_the_definitions() {
    agree("ports/ports-calm", GULLIBLE, 200);
}

#[test]
fn first_answer_agrees_with_the_definitions() {
    agree("first-answer/answer-calm", "", 120);
}

#[test]
fn construction_agrees_with_the_definitions() {
    agree("construction/construction-calm", "", 120);
}

#[test]
fn ark_agrees_with_the_definitions() {
    agree("ark/ark-carry", "ticks = 56", 150);
}

#[test]
fn bloom_agrees_with_the_definitions() {
    agree("bloom/bloom-west", "", 80);
}
