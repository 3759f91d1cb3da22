//! Each kind of fault, on a caller that says 0, 1, 0, 1 to a listener.

use crewlab_engine::{Engine, Observer, Schedule};
use crewlab_experiment::{CellId, Edge, Experiment, Fault, Limits, LinkId, Point, Program};
use crewlab_rules::Rule;
use crewlab_testkit::terse::{FORWARD, always, beacon, cell, link, listener, remembers, say, slot};
use crewlab_trace::{Signal, SignalOutcome};

use crate::against_reference::agreed;

const LINK: LinkId = LinkId(1);

fn line() -> Experiment {
    let caller = Program::new([
        Rule::new([remembers(0, 0)], say(false)).remembering(slot(0), 1),
        Rule::new([], say(true)).remembering(slot(0), 0),
    ]);
    let mut world = Experiment::new(9, 3, 5);
    world.beacons.push(beacon(1, (8, 0), true));
    world.cells.extend([
        cell(1, (0, 0), caller),
        cell(2, (1, 0), listener()),
        cell(3, (0, 2), always(FORWARD)),
    ]);
    world.links.push(link(1, 1, 2));
    world
}

/// What the listener took in ticks 2 to 5, as `id:bit`.
fn heard(world: &Experiment, faults: &[Fault]) -> String {
    let result = agreed(world, faults);
    let ticks = result.frames[2..].iter().map(|frame| {
        let taken = frame.signals.iter().find(|entry| entry.outcome == SignalOutcome::Consumed);
        taken.map_or("-".to_owned(), |entry| {
            format!("{}:{}", entry.signal.id, u8::from(entry.signal.bit))
        })
    });
    ticks.collect::<Vec<_>>().join(" ")
}

#[test]
fn each_fault_changes_what_is_heard() {
    let (link, tick) = (LINK, 1);
    let (drop, flip) = (Fault::Drop { link, tick }, Fault::Flip { link, tick });
    let duplicate = Fault::Duplicate { link, tick, after: 2 };
    for (faults, expected) in [
        (vec![], "1:0 2:1 3:0 4:1"),
        (vec![drop], "- 2:1 3:0 4:1"),
        (vec![flip], "1:1 2:1 3:0 4:1"),
        // The late signal is ahead in the queue, so it gets the port.
        (vec![Fault::Delay { link, tick, by: 1 }], "- 1:0 3:0 4:1"),
        (vec![duplicate], "1:0 3:1 2:0 5:1"),
        (vec![duplicate, flip], "1:1 3:1 2:1 5:1"),
        (vec![duplicate, drop], "- 3:1 4:0 5:1"),
        (vec![drop, duplicate], "- 2:1 3:0 4:1"),
        (vec![Fault::Outage { link, tick: 2, ticks: 2 }], "1:0 - - 4:1"),
        (vec![Fault::Crash { cell: CellId(1), tick }], "1:0 2:0 3:1 4:0"),
        (vec![Fault::Drop { link, tick: 0 }], "1:0 2:1 3:0 4:1"),
    ] {
        assert_eq!(heard(&line(), &faults), expected, "{faults:?}");
    }
}

#[test]
fn a_full_queue_takes_no_copy() {
    let world = Experiment { queue_capacity: 1, ..line() };
    assert_eq!(
        heard(&world, &[Fault::Duplicate { link: LINK, tick: 1, after: 2 }]),
        "1:0 2:1 3:0 4:1"
    );
}

#[test]
fn a_block_holds_a_walker_for_its_ticks_and_is_not_a_closed_edge() {
    let edge = Edge::between(Point::new(1, 2), Point::new(2, 2));
    let result = agreed(&line(), &[Fault::Block { edge, tick: 0, ticks: 3 }]);
    let columns: Vec<_> =
        result.frames.iter().map(|frame| frame.state.cells[2].position.x).collect();
    assert_eq!(columns, [0, 1, 1, 1, 2, 3]);
    assert_eq!(result.costs.checking, agreed(&line(), &[]).costs.checking);
}

#[test]
fn the_longest_faults_do_not_overflow_and_an_observer_sees_what_they_hit() {
    struct Hits(Vec<(Fault, Option<u64>)>);
    impl Observer for Hits {
        fn fault(&mut self, fault: &Fault, signal: Option<&Signal>) {
            self.0.push((*fault, signal.map(|signal| signal.id)));
        }
    }
    let (link, ticks) = (LINK, u32::MAX);
    let faults = [
        Fault::Delay { link, tick: 1, by: ticks },
        Fault::Block { edge: Edge::between(Point::new(1, 2), Point::new(2, 2)), tick: 1, ticks },
        Fault::Outage { link, tick: 3, ticks },
    ];
    let (world, mut hits) = (line().validate(Limits::CREWLAB).unwrap(), Hits(Vec::new()));
    Engine::new(&world).run(&Schedule::new(&world, &faults).unwrap(), &mut hits);
    let lost = |tick| (Fault::Drop { link, tick }, Some(tick.into()));
    assert_eq!(hits.0, [(faults[0], Some(1)), (faults[1], None), lost(3), lost(4)]);
}
