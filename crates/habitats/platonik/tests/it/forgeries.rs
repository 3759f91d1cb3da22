//! Edited traces whose hashes have all been recomputed.

use crewlab_experiment::*;
use crewlab_platonik::{Receipt, Refusal};
use crewlab_rules::Action;
use crewlab_trace::SignalOutcome::{Consumed, Delivered, Queued};
use crewlab_trace::{
    Activation, Assembly, Birth, ConstructionState, Frame, RunResult, Signal, SignalOutcome,
    Snapshot,
};

use crate::traces::workshop;

fn signal(result: &mut RunResult, link: u16, outcome: SignalOutcome) -> &mut Signal {
    let mut entries = result.frames.iter_mut().flat_map(|frame| &mut frame.signals);
    &mut entries
        .find(|entry| entry.outcome == outcome && entry.signal.link.0 == link)
        .unwrap()
        .signal
}

fn turn(result: &mut RunResult, is_wanted: fn(&Activation) -> bool) -> &mut Activation {
    result
        .frames
        .iter_mut()
        .flat_map(|frame| &mut frame.activations)
        .find(|turn| is_wanted(turn))
        .unwrap()
}

fn at_the_end(result: &mut RunResult, edit: fn(&mut Snapshot)) {
    edit(&mut result.frames.last_mut().unwrap().state);
    edit(&mut result.final_state);
}

fn built(frame: &mut Frame) -> &mut ConstructionState {
    frame.state.construction.as_mut().unwrap()
}

/// The first frame with a partly copied body.
fn copying(result: &mut RunResult) -> &mut Frame {
    &mut result.frames[2]
}

fn assembly(result: &mut RunResult) -> &mut Assembly {
    &mut built(copying(result)).assemblies[0]
}

fn birth_frame(result: &mut RunResult) -> &mut Frame {
    let tick = result.final_state.construction.as_ref().unwrap().births[0].tick;
    &mut result.frames[tick as usize]
}

fn birth(result: &mut RunResult) -> &mut Birth {
    &mut built(birth_frame(result)).births[0]
}

fn body() -> Body {
    workshop().blueprints()[0].body.clone()
}

type Forgery<T> = (&'static str, fn(&mut T));

const OF_RESULTS: &[Forgery<RunResult>] = &[
    ("a delivered bit", |r| signal(r, 2, Delivered).bit ^= true),
    ("a consumed bit", |r| signal(r, 2, Consumed).bit ^= true),
    ("a sender", |r| {
        signal(r, 2, Consumed).from = Endpoint::Cell { id: CellId(3), port: Port::ALL[0] }
    }),
    ("another spark as provenance", |r| signal(r, 2, Consumed).receipt_spark = Some(SparkId(3))),
    ("no spark as provenance", |r| signal(r, 2, Consumed).receipt_spark = Some(SparkId(999))),
    ("a depot's report", |r| signal(r, 1, Queued).receipt_spark = Some(SparkId(3))),
    ("an early send", |r| signal(r, 2, Consumed).sent_tick = 1),
    ("a delivery twice", |r| at_the_end(r, |state| state.delivered.push(state.delivered[0]))),
    ("another beacon", |r| at_the_end(r, |state| state.delivered[0].beacon = BeaconId(0))),
    ("a spark gone", |r| _ = r.frames[5].state.sources[0].sparks.pop()),
    ("a delivery gone", |r| at_the_end(r, |state| _ = state.delivered.pop())),
    ("a drop that failed", |r| turn(r, |turn| turn.action == Action::Drop).success = false),
    ("a token twice", |r| built(copying(r)).stocks[0].units.push(TokenId(1))),
    ("a copied byte", |r| assembly(r).copied[0] ^= 1),
    ("a byte for free", |r| assembly(r).copied.push(canonical_bytes(&body())[32])),
    ("another parent", |r| assembly(r).parent = CellId(1)),
    ("an early wire", |r| assembly(r).wired = body().links),
    ("an early birth", |r| birth(r).tick -= 1),
    ("another child", |r| birth(r).body.cell.program = Program::idle()),
    ("a refund", |r| {
        copying(r).costs.copying -= 1;
        turn(r, |turn| matches!(turn.action, Action::Build { .. })).work_after -= 1;
    }),
    ("a child that acts at birth", |r| {
        let first = *turn(r, |turn| turn.cell == CellId(4));
        birth_frame(r).activations.push(first);
    }),
    ("a frame short", |r| _ = r.frames.pop()),
    ("a frame over", |r| r.frames.push(r.frames[60].clone())),
    ("no frames", |r| r.frames.clear()),
    ("another verdict", |r| r.outcome.passed = false),
];

#[test]
fn every_forged_receipt_is_refused() {
    let original = Receipt::issue(&workshop());
    for (name, forge) in OF_RESULTS {
        let mut result = original.result.clone();
        forge(&mut result);
        let refusal = Receipt::new(original.experiment.clone(), result).verify(Limits::PLATONIK);
        assert!(
            matches!(refusal, Err(Refusal::Law(_) | Refusal::Differs { .. })),
            "{name}: {refusal:?}"
        );
    }
}

/// The laws cannot tell which of two rules with one action should have fired. Only a run can.
#[test]
fn a_lawful_trace_of_another_program_is_refused_by_the_replay() {
    let mut world = workshop().to_experiment();
    let twice = |first: u8| {
        let rule = |value| {
            crewlab_rules::Rule::new([crewlab_testkit::terse::remembers(0, value)], Action::Wait)
        };
        Program::new([rule(first), rule(0)])
    };
    world.cells[1].program = twice(1);
    let result = Receipt::issue(&world.clone().validate(Limits::PLATONIK).unwrap()).result;
    world.cells[1].program = twice(0);
    let refusal = Receipt::new(world, result).verify(Limits::PLATONIK).unwrap_err();
    assert!(
        matches!(refusal, Refusal::Differs { path, .. } if path == "result.frames[1].activations")
    );
}
