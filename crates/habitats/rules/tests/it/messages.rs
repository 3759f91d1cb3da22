//! What an author is told.

use crewlab_rules::{Program, Surroundings};
use crewlab_source::Diagnostics;

use crate::script;

#[test]
fn each_faulty_line_gets_its_place_and_its_fix() {
    let text = "\
slot state: idle, busy
slot state
counter tries to 99
port peer
if carrying do drop
when carying do drop
when state is idel do wait
when stat is idle do wait
when carrying, at depot do drop
when message from per do wait
when message from boss do wait
when m2 > 3 do wait
when at home do wait
do move north
do send 2 to peer
do send 1 on peer
do drop then move forward
do drop and wait
do count state
every 40 ticks do drop
every 2 ticks do drop then set state to busy
when carrying";
    insta::assert_snapshot!(text.parse::<Program>().unwrap_err());
}

#[test]
fn limits_are_refused_at_the_line_that_passes_them() {
    let place = |text: &str| {
        let problems = text.parse::<Program>().unwrap_err().0;
        assert_eq!(problems.len(), 1, "{problems:?}");
        (problems[0].code, problems[0].place.as_ref().unwrap().line)
    };
    assert_eq!(place(&"do wait\n".repeat(10_000)), ("too_many", 33));
    assert_eq!(place(&("do set late to 1\n".repeat(99) + "slot late")), ("too_many", 33));
    assert_eq!(place("do wait\nevery 32 ticks do drop"), ("too_many", 2));
    assert_eq!(
        place(&format!("when {}carrying do wait", "carrying and ".repeat(8))),
        ("too_many", 1)
    );
    let wide = "counter a to 31\ncounter b to 31\nwhen a > 0 and b > 0 do wait";
    assert_eq!(place(wide), ("too_many", 3));
    assert_eq!(
        place("slot a\nslot b\nslot c\nslot d\nevery 2 ticks do drop"),
        ("invalid_rules", 5)
    );
    assert_eq!(place("# nothing"), ("invalid_rules", 1));
}

#[test]
fn rules_that_cannot_fire_and_ports_with_no_link_are_doubted() {
    let script = script(
        "\
slot state: idle, busy, done
port boss
input peer
when at source and at receiver do wait
when message from boss is 0 do set state to busy
when message from boss is 1 do send 1 to boss
when message from boss and carrying do drop
when state is done do wait
when state is busy and message from peer do wait
otherwise move forward
do wait",
    );
    let mut around = Surroundings::default();
    around.inputs[0] = true;
    insta::assert_snapshot!(Diagnostics(script.warnings(Some(&around))));

    let lines =
        script.warnings(None).into_iter().map(|warning| warning.place.as_ref().unwrap().line);
    assert_eq!(lines.collect::<Vec<_>>(), [4, 7, 11], "with no world, only the logic is known");
}

#[test]
fn a_then_that_takes_success_for_granted_is_doubted() {
    let mut around = Surroundings::default();
    around.unsteady_outputs[1] = true;
    let is_doubted = |rule: &str| {
        let warnings = script(&format!("counter n to 2\n{rule}")).warnings(Some(&around));
        warnings.iter().any(|warning| warning.code == "assumed_success")
    };
    for (rule, expected) in [
        ("do pick up then set n to 1", true),
        ("do pick up then anyway set n to 1", false),
        ("do pick up then on success set n to 1", false),
        ("do move left then count n", true),
        ("when not blocked left do move left then count n", false),
        ("do take 0 into m1 then flip n", true),
        ("when message from 0 is 1 do take 0 into m1 then flip n", false),
        ("do send 1 to 0 then set n to 1", false),
        ("do send 1 to 1 then set n to 1", true),
        ("do send 1 to 1 then count n", false),
        ("every 2 ticks do drop", false),
    ] {
        assert_eq!(is_doubted(rule), expected, "{rule}");
    }
}

#[test]
fn durable_slots_and_writes_on_success_print_as_they_read() {
    let text = "slot a\ndurable slot b\n\ndo drop then on success set b to 1\n";
    let (script, plain) = (script(text), script(&text.replace("durable ", "")).program());
    assert_eq!(script.printer().program(&script.program()), text);
    assert_ne!(script.program(), plain);
    assert_eq!(
        script.program().to_string().parse::<crewlab_rules::Program>().unwrap(),
        script.program()
    );
}
