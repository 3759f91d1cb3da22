//! The search for all time, against searches whose last tick lies well past every repeat.

use crewlab_experiment::{Fault, FaultKind, Slot};
use crewlab_explore::{Conclusion, Exploration, Limits, MaxFaults};
use crewlab_grade::{Act, Claim, Comparison, Contract, Fact, Number, Promise};
use crewlab_habitat::{Bounds, Habitat};
use crewlab_model::{Model, Outcome};

use super::cases;
use crate::{fixture, written};

/// Worlds with more states than this are passed over, so that no run can go so long without a repeat.
const STATES_MAX: u32 = 120;

fn forever(habitat: &Habitat, bounds: &Bounds, verdict: &str) -> Exploration<Fault> {
    habitat.prove_forever(bounds, &[verdict.to_owned()], &Limits::default().steps(20_000)).unwrap()
}

fn claims(habitat: &Habitat) -> Vec<Claim> {
    let run = habitat.run_through(&[], &mut ()).unwrap();
    let eventually = |fact| Claim::Eventually { fact, by: None, within: None };
    let compare = |left, how, right| Fact::Compare(left, how, right);
    let mut claims = Vec::new();
    for cell in run.view().cells().take(2) {
        let (id, slot) = (cell.id(), Slot::ALL[0]);
        let here = Fact::At { cell: id, position: cell.position() };
        let late = compare(Number::Tick, Comparison::Greater, Number::Constant(9));
        claims.push(eventually(Fact::All(vec![here.clone(), late.clone()])));
        claims.push(Claim::Always(Fact::Any(vec![
            Fact::Not(late.into()),
            Fact::remembers(id, slot, cell.memory()[0]),
        ])));
        claims.push(Claim::Always(compare(
            Number::Count(here.into()),
            Comparison::AtMost,
            Number::Constant(12),
        )));
    }
    for link in habitat.experiment().links.iter().take(1) {
        let heard = Fact::does(Act::Receives { cell: link.to_cell, port: link.to_port });
        claims.push(eventually(compare(
            Number::Count(heard.clone().into()),
            Comparison::AtLeast,
            Number::Constant(2),
        )));
        claims.push(Claim::Eventually { fact: heard, by: Some(4), within: None });
    }
    claims
}

fn sweep(seeds: std::ops::Range<u64>) {
    let (mut proved, mut loops, mut late, mut by_faults) = (0, 0, 0, 0);
    for seed in seeds {
        let short = cases::promising(crewlab_testkit::world(seed), 6, 0..0).extended(0).unwrap();
        let short = if seed % 3 == 0 { cases::extended(&short, seed) } else { short };
        for (turn, claim) in (0..).zip(claims(&short)) {
            let habitat = short
                .with_contract(Contract::default().with_promises([Promise::new("p", claim)]))
                .unwrap();
            let mut bounds =
                Bounds::new([FaultKind::ALL[(seed + turn) as usize % FaultKind::ALL.len()]], 1);
            (bounds.max_delay, bounds.any_order, bounds.reliable_after) =
                (2, true, (turn % 2 == 0).then_some(3));
            let found = forever(&habitat, &bounds, "p");
            let states = found.states.unwrap() as u32;
            if found.covered.is_none() && found.counterexamples.is_empty()
                || found.stopped.is_some()
                || states > STATES_MAX
            {
                continue;
            }
            let long = habitat.extended(2 * states + 20).unwrap().within(&bounds).unwrap();
            let expected =
                long.explorer().verdicts(["p"]).counterexamples(1).merge_states().unwrap();
            let gist = |it: &Exploration<Fault>| {
                (it.result, it.counterexamples.first().map(|it| it.faults()))
            };
            assert_eq!(gist(&found), gist(&expected), "world {seed}, claim {turn}: {found:?}");
            proved += usize::from(found.result == Conclusion::Proved);
            for example in &found.counterexamples {
                loops += usize::from(example.details.contains_key("loop"));
                late += usize::from(example.details.contains_key("extend_to"));
                by_faults += example.faults();
            }
        }
    }
    assert!(
        [proved, loops, late, by_faults].iter().all(|&count| count > 0),
        "{proved} {loops} {late} {by_faults}"
    );
}

#[test]
fn generated_worlds_agree_with_a_far_horizon() {
    sweep(0..14);
}

#[test]
#[ignore = "second tier: a thousand long searches"]
fn many_generated_worlds_agree_with_a_far_horizon() {
    sweep(14..100);
}

const PING: &str = r#"
ticks = 6
map = "A B L"
[cells]
asker = { at = "A", program = "every 4 ticks do send 1 to 0" }
helper = { at = "B", program = "do wait" }
[beacons]
lamp = { at = "L", accepts = 1, initial_charge = 9, drain_every = 3, drain_amount = 1 }
[links]
line = { from = "asker", to = "helper" }
[promises]
no-surplus = "always count(helper receives from 0) <= count(asker sends to 0)"
few = "always count(asker sends to 0) < 10"
again = "whenever asker sends to 0, eventually helper receives from 0"
lit = "always charge of lamp > 0"
slower = "always count(asker sends to 0) <= tick"
drifts = "always count(asker sends to 0) <= count(helper.m0 is 0)"
idle = "whenever helper.m0 is 1, eventually asker sends to 0"
"#;

#[test]
fn counts_and_charges_are_followed_past_the_last_tick() {
    let (habitat, drops) = (written(PING), Bounds::new([FaultKind::Drop], 3));
    for verdict in ["no-surplus", "again", "slower"] {
        assert_eq!(forever(&habitat, &drops, verdict).result, Conclusion::Proved, "{verdict}");
    }
    assert_eq!(
        forever(&habitat, &Bounds::new([FaultKind::Drop], MaxFaults::Any), "again").result,
        Conclusion::Proved
    );
    assert_eq!(forever(&habitat, &Bounds::default(), "no-surplus").counterexamples[0].faults(), 1);
    for (verdict, tick) in [("few", 37), ("lit", 27)] {
        assert_eq!(
            forever(&habitat, &drops, verdict).counterexamples[0].details["extend_to"],
            tick
        );
    }
    let drifts = forever(&habitat, &drops, "drifts");
    assert!(drifts.result == Conclusion::Undecided && drifts.advice.is_some());
    let idle = forever(&habitat, &drops, "idle");
    assert!(idle.result == Conclusion::Undecided && idle.stopped.is_none());
    assert!(habitat.prove_forever(&drops, &["service".to_owned()], &Limits::default()).is_err());
}

#[test]
fn what_can_never_come_is_shown_as_a_loop() {
    let ports = fixture("ports/ports-calm");
    let found = forever(&ports, &Bounds::new([FaultKind::Drop], 1), "acknowledgment");
    let example = &found.counterexamples[0];
    assert!(example.faults() == 1 && example.details.contains_key("loop"), "{example:?}");
    assert_eq!(ports.extended(2000).unwrap().judge(&example.schedule).unwrap()[1], Outcome::Fail);
}

#[test]
fn a_loop_says_whether_another_order_would_leave_it() {
    let habitat = written(
        r#"
        ticks = 6
        map = "A B C"
        [cells]
        west = { at = "A", program = "do send 0 to 0" }
        judge = { at = "B", program = "do wait" }
        east = { at = "C", program = "do send 1 to 0" }
        [links]
        zeros = { from = "west", to = "judge" }
        ones = { from = "east", to = "judge" }
        [promises]
        starved = "eventually judge receives 1 from 0"
        deaf = "eventually judge consumes from 0"
        "#,
    );
    let says = |verdict| {
        let found = forever(&habitat, &Bounds::new([FaultKind::Drop], 0), verdict);
        found.counterexamples[0].explanation.split(',').next().unwrap().to_owned()
    };
    assert_eq!(says("starved"), "it never comes while the cells keep to this order of turns");
    assert_eq!(says("deaf"), "it can never come");
}

#[test]
fn nothing_is_proved_for_all_time_that_fails_by_the_last_tick() {
    let lasting = PING.split("few = ").next().unwrap();
    let prove = |text: &str| {
        let drops = Bounds::new([FaultKind::Drop], 1);
        written(text).prove_forever(&drops, &[], &Limits::default()).unwrap()
    };
    let lit = prove(&lasting.replace("accepts = 1", "accepts = 1, required_deliveries = 0"));
    assert_eq!((lit.result, &*lit.space.bounds["to_last_tick"]), (Conclusion::Proved, "service"));
    let unserved = prove(&lasting.replace("accepts = 1", "accepts = 1, required_deliveries = 1"));
    assert_eq!(unserved.result, Conclusion::Broken);
    assert_eq!(unserved.counterexamples[0].verdict, "service");
}
