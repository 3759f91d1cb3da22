use std::collections::BTreeSet;

use crewlab_audit::{Law, Watcher, audit_result};
use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::{CellId, Fault, Limits, SparkId, TokenId};
use crewlab_rules::Action;
use crewlab_trace::{
    Activation, Assembly, ConstructionState, Failure, Hash, RunResult, Signal, SignalOutcome,
    Status,
};
use serde_json::{Value, json};

use crate::workshop::{experiment, record, valid};

type Forgery = (Law, &'static str, fn(&mut RunResult));

const FORGERIES: &[Forgery] = &[
    (Law::Frames, "a frame left out", |run| drop(run.frames.remove(5))),
    (Law::Frames, "an early end", |run| drop(run.frames.pop())),
    (Law::Frames, "no frames", |run| run.frames.clear()),
    (Law::Frames, "a state of another tick", |run| run.frames[3].state.tick = 4),
    (Law::Frames, "a log while loading", |run| run.frames[0].events = run.frames[6].events.clone()),
    (Law::Work, "a counter that falls", |run| run.frames[4].costs.loading -= 1),
    (Law::Work, "more work than fuel", |run| run.frames[20].costs.checking = u64::MAX),
    (Law::Work, "overlapping turns", |run| run.frames[2].activations[1].work_before -= 1),
    (Law::Work, "a stop with fuel left", |run| run.frames[20].complete = false),
    (Law::Work, "refunded copying", |run| run.frames[2].costs.copying -= 1),
    (Law::Identity, "a cell renamed", |run| run.frames[1].state.cells[0].id = CellId(9)),
    (Law::Identity, "a link lost", |run| run.frames[1].state.links.truncate(1)),
    (Law::Space, "a jump", |run| turn(run, 2, 1).position_after.y = 2),
    (Law::Space, "a step over a closed edge", |run| succeed(turn(run, 6, 1))),
    (Law::Sparks, "a spark lost", |run| run.frames[2].state.sources[0].sparks.truncate(1)),
    (Law::Sparks, "a bit changed", |run| run.frames[0].state.sources[0].sparks[0].bit ^= true),
    (Law::Sparks, "a delivery twice", |run| run.frames[20].state.delivered.extend_from_within(..1)),
    (Law::Sparks, "a drop denied", |run| fail(turn(run, 3, 1), Failure::DepotFull)),
    (Law::Beacons, "free charge", |run| run.frames[3].state.beacons[0].charge += 1),
    (Law::Beacons, "false exhaustion", |run| run.frames[3].state.beacons[1].exhausted = true),
    (Law::Events, "an event left out", |run| run.frames[6].events.clear()),
    (Law::Events, "events swapped", |run| run.frames[17].events.reverse()),
    (Law::Events, "a valve shut", |run| run.frames[4].state.valves[0].enabled = false),
    (Law::Events, "an edge opened", |run| run.frames[7].state.closed_edges.clear()),
    (Law::Signals, "a bit flipped", |run| signal(run, SignalOutcome::Delivered).bit ^= true),
    (Law::Signals, "sent earlier", |run| signal(run, SignalOutcome::Consumed).sent_tick = 1),
    (Law::Signals, "false provenance", |run| {
        signal(run, SignalOutcome::Queued).receipt_spark = Some(SparkId(2));
    }),
    (Law::Signals, "a signal lost", |run| run.frames[3].state.pending.clear()),
    (Law::Activations, "a turn left out", |run| _ = run.frames[1].activations.pop()),
    (Law::Activations, "a child in its birth tick", |run| turn(run, 1, 2).cell = CellId(4)),
    (Law::Activations, "an action of no rule", |run| turn(run, 1, 1).action = Action::Wait),
    (Law::Activations, "a rule that is not there", |run| turn(run, 1, 1).rule = Some(4)),
    (Law::Activations, "success with an error", |run| turn(run, 6, 1).success = true),
    (Law::Activations, "out of order", |run| {
        let turns = &mut run.frames[1].activations;
        (turns[0].cell, turns[1].cell) = (turns[1].cell, turns[0].cell);
    }),
    (Law::Effects, "a write from nowhere", |run| run.frames[2].state.cells[0].memory[0] = 1),
    (Law::Effects, "a `remember` skipped", |run| run.frames[1].state.cells[2].memory[3] = 0),
    (Law::Effects, "evidence lost", |run| run.frames[5].state.cells[1].evidence[1] = None),
    (Law::Material, "a token twice", |run| works(run, 2).stocks[0].units.push(TokenId(7))),
    (Law::Material, "a byte miscopied", |run| assembly(run).copied[0] ^= 1),
    (Law::Material, "a stolen assembly", |run| assembly(run).parent = CellId(1)),
    (Law::Material, "an earlier birth", |run| works(run, 20).births[0].tick -= 1),
    (Law::Material, "another child", |run| works(run, 20).births[0].body.cell.mobile = false),
    (Law::Summary, "the status", |run| run.status = Status::ActivationLimit),
    (Law::Summary, "the outcome", |run| run.outcome.passed ^= true),
    (Law::Summary, "the ticks", |run| run.ticks_completed -= 1),
    (Law::Summary, "the sparks", |run| run.initial_sparks += 1),
    (Law::Summary, "the costs", |run| run.costs.sensors -= 1),
    (Law::Summary, "the protocol", |run| run.protocol.push('0')),
    (Law::Summary, "the final state", |run| run.final_state.next_signal += 1),
];

fn turn(run: &mut RunResult, tick: usize, cell: u16) -> &mut Activation {
    run.frames[tick].activations.iter_mut().find(|turn| turn.cell == CellId(cell)).unwrap()
}

fn succeed(turn: &mut Activation) {
    (turn.success, turn.error) = (true, None);
}

fn fail(turn: &mut Activation, failure: Failure) {
    (turn.success, turn.error) = (false, Some(failure));
}

fn signal(run: &mut RunResult, outcome: SignalOutcome) -> &mut Signal {
    let mut entries = run.frames.iter_mut().flat_map(|frame| &mut frame.signals);
    &mut entries.find(|entry| entry.outcome == outcome).unwrap().signal
}

fn works(run: &mut RunResult, tick: usize) -> &mut ConstructionState {
    run.frames[tick].state.construction.as_mut().unwrap()
}

fn assembly(run: &mut RunResult) -> &mut Assembly {
    &mut works(run, 2).assemblies[0]
}

#[test]
fn a_broken_law_of_each_kind_is_named_with_no_replay() {
    let experiment = valid();
    let truth = record(&experiment, &[]);
    assert_eq!(audit_result(&experiment, &[], &truth), Ok(()));
    for (law, what, forge) in FORGERIES {
        let mut forged = truth.clone();
        forge(&mut forged);
        let found = audit_result(&experiment, &[], &forged);
        assert_eq!(found.as_ref().map_err(|it| it.law), Err(*law), "{what}: {found:?}");
    }
    assert_eq!(FORGERIES.iter().map(|(law, ..)| law).collect::<BTreeSet<_>>().len(), 12);
}

#[test]
fn a_violation_says_when_what_and_what_had_to_be() {
    let experiment = valid();
    let mut forged = record(&experiment, &[]);
    forged.frames[2].state.cells[0].memory[0] = 1;
    assert_eq!(
        audit_result(&experiment, &[], &forged).unwrap_err().to_string(),
        "tick 2 breaks the law of effects: the memory of cell 1 is [1, 0, 0, 0], but must be [0, 0, 0, 0]"
    );
}

/// The pointer to each number and flag in `value`.
fn leaves(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| leaves(it, format!("{pointer}/{key}"), found));
        }
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, it)| leaves(it, format!("{pointer}/{at}"), found));
        }
        Value::Number(_) | Value::Bool(_) => found.push(pointer),
        Value::Null | Value::String(_) => {}
    }
}

#[test]
fn no_number_or_flag_of_a_frame_but_prices_and_rule_choice_can_change_unseen() {
    let experiment = valid();
    let mut run = record(&experiment, &[]);
    for tick in [5, 17] {
        let (truth, mut pointers) = (json!(run.frames[tick]), Vec::new());
        leaves(&truth, String::new(), &mut pointers);
        pointers.retain(|it| !["/costs", "/work_", "/rule"].iter().any(|key| it.contains(key)));
        assert!(pointers.len() > 100);
        for pointer in pointers {
            let mut forged = truth.clone();
            let leaf = forged.pointer_mut(&pointer).unwrap();
            *leaf = leaf.as_u64().map_or(json!(*leaf == false), |number| json!(number ^ 1));
            run.frames[tick] = serde_json::from_value(forged).unwrap();
            assert!(audit_result(&experiment, &[], &run).is_err(), "{tick}: {pointer}");
        }
        run.frames[tick] = serde_json::from_value(truth).unwrap();
    }
}

#[test]
fn a_tick_cut_short_may_not_skip_ahead() {
    let mut experiment = experiment();
    // With as many digits of fuel, loading costs the same, and fuel ends in the third turn.
    experiment.fuel = record(&valid(), &[]).frames[9].activations[2].work_before + 1;
    let experiment = experiment.validate(Limits::CREWLAB).unwrap();
    let truth = record(&experiment, &[]);
    let forgeries: [Forgery; 3] = [
        (Law::Activations, "a cell passed over", |run| _ = run.frames[9].activations.remove(0)),
        (Law::Beacons, "an early drain", |run| {
            run.frames[9].costs.checking -= 1;
            run.frames[9].costs.draining += 1;
        }),
        (Law::Frames, "a tick after it", |run| {
            run.frames.extend_from_within(9..);
            run.frames[10].tick = 10;
        }),
    ];
    for (law, what, forge) in forgeries {
        let mut forged = truth.clone();
        forge(&mut forged);
        assert_eq!(
            audit_result(&experiment, &[], &forged).map_err(|it| it.law),
            Err(law),
            "{what}"
        );
    }
}

#[test]
fn an_engine_that_ignores_or_invents_any_fault_is_caught_as_it_runs() {
    let experiment = valid();
    let engine = Engine::new(&experiment);
    let audit = |suffered: &[Fault], declared: &[Fault]| {
        let mut watcher = Watcher::new(&experiment, declared);
        let end = engine.run(&Schedule::new(&experiment, suffered).unwrap(), &mut watcher);
        watcher.check(engine.view(&end))
    };
    let edge = json!({ "a": { "x": 0, "y": 0 }, "b": { "x": 1, "y": 0 } });
    let faults: [Fault; 7] = serde_json::from_value(json!([
        { "kind": "drop", "link": 1, "tick": 3 },
        { "kind": "delay", "link": 1, "tick": 3, "by": 2 },
        { "kind": "duplicate", "link": 1, "tick": 3, "after": 1 },
        { "kind": "flip", "link": 1, "tick": 3 },
        { "kind": "outage", "link": 1, "tick": 1, "ticks": 3 },
        { "kind": "crash", "cell": 2, "tick": 5 },
        { "kind": "block", "edge": edge, "tick": 1, "ticks": 1 },
    ]))
    .unwrap();
    for fault in faults {
        assert_eq!(audit(&[fault], &[fault]), Ok(()));
        assert!(audit(&[], &[fault]).is_err(), "ignored {fault:?}");
        assert!(audit(&[fault], &[]).is_err(), "invented {fault:?}");
    }
}

#[test]
fn no_field_of_an_edit_can_change_unseen() {
    let experiment = crewlab_testkit::crews::editing_workshop().validate(Limits::CREWLAB).unwrap();
    let truth = record(&experiment, &[]);
    assert_eq!(audit_result(&experiment, &[], &truth), Ok(()));
    let born = truth.final_state.construction.as_ref().unwrap().births[0].tick as usize;
    for (tick, list) in [(born - 1, "assemblies"), (born, "births")] {
        let frame = json!(truth.frames[tick]);
        let refuses = |what: &str, forge: &dyn Fn(&mut Value)| {
            let (mut forged, mut run) = (frame.clone(), truth.clone());
            forge(&mut forged["state"]["construction"][list][0]["edits"]);
            run.frames[tick] = serde_json::from_value(forged).unwrap();
            let found = audit_result(&experiment, &[], &run).map_err(|it| (it.law, it.tick));
            assert_eq!(found, Err((Law::Material, tick as u32)), "{what} in {list}");
        };
        let edit = frame["state"]["construction"][list][0]["edits"][1].as_object().unwrap();
        assert_eq!(edit.len(), 8);
        for (key, value) in edit {
            let other = value.as_u64().map_or(json!(Hash::of(key)), |number| json!(number ^ 1));
            refuses(key, &|edits| edits[1][key] = other.clone());
        }
        refuses("one left out", &|edits| _ = edits.as_array_mut().unwrap().pop());
        refuses("another order", &|edits| edits.as_array_mut().unwrap().reverse());
    }
}

/// The forger has the true trace of a builder that holds another direction, with all its hashes.
#[test]
fn a_child_with_other_edits_is_refused_though_its_hashes_agree() {
    let mut world = crewlab_testkit::crews::editing_workshop();
    let experiment = world.clone().validate(Limits::CREWLAB).unwrap();
    world.cells[2].memory[0] = 3;
    let other = record(&world.validate(Limits::CREWLAB).unwrap(), &[]);
    let mut forged = record(&experiment, &[]);
    for (frame, other) in forged.frames.iter_mut().zip(other.frames) {
        frame.state.construction = other.state.construction;
    }
    forged.final_state = other.final_state;
    assert_eq!(audit_result(&experiment, &[], &forged).map_err(|it| it.law), Err(Law::Material));
}
