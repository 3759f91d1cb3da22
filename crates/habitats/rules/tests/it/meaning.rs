//! What the shorthands do when they run.

use crewlab_rules::{Action, Port, Program, Script, Senses, Slot, Thing, ValveId, Write};
use crewlab_source::Source;

use crate::script;

/// One tick of a cell that can only remember.
fn step(program: &Program, senses: &mut Senses) -> Action {
    let Ok(Some(at)) = program.select(*senses, |_| None, |_| Ok::<(), ()>(())) else {
        return Action::Wait;
    };
    let rule = &program.rules()[at];
    if let Action::WriteMemory { slot, value } = rule.action {
        *senses = senses.with_memory(slot, value);
    }
    if let Some(Write { slot, value }) = rule.remember {
        *senses = senses.with_memory(slot, value);
    }
    rule.action
}

/// The ticks, of the first 70, in which the program drops.
fn drops(text: &str) -> Vec<u32> {
    let (program, mut senses) = (script(text).program(), Senses::default());
    (1..=70).filter(|_| step(&program, &mut senses) == Action::Drop).collect()
}

fn expanded(text: &str) -> Vec<String> {
    let script = script(text);
    script.lines().iter().flat_map(|line| script.expansion(line)).collect()
}

#[test]
fn every_period_acts_on_its_first_tick_and_takes_a_rule_for_each() {
    for period in 1..=32 {
        let text = format!("every {period} ticks do drop");
        assert_eq!(drops(&text), (1..=70).step_by(period).collect::<Vec<_>>());
        assert_eq!(script(&text).program().rules().len(), period);
    }
}

#[test]
fn a_counter_times_out_and_stops_at_its_limit() {
    let timeout =
        "counter waited to 29\nwhen waited is 29 do drop then reset waited\ndo count waited";
    assert_eq!(drops(timeout), [30, 60]);
    assert_eq!(drops("counter n to 3\nwhen n < 3 do drop then count n"), [1, 2, 3]);
    let stays = "counter n to 3\nwhen n >= 3 do drop then count n\ndo count n";
    assert_eq!(drops(stays), (4..=70).collect::<Vec<_>>());
}

#[test]
fn a_bit_flips() {
    let text = "slot bit\nwhen bit is 1 do drop then flip bit\ndo flip bit";
    assert_eq!(drops(text), (2..=70).step_by(2).collect::<Vec<_>>());
}

#[test]
fn a_message_is_compared_with_a_slot_only_when_there_is_one() {
    let program =
        script("when message from 0 is m0 do drop\nwhen message from 0 is not m0 do pick up")
            .program();
    for held in [0, 1] {
        let hears = |bit| {
            program.decide(
                Senses::default().with_memory(Slot::ALL[0], held).with_message(Port::ALL[0], bit),
            )
        };
        assert_eq!(hears(Some(held == 1)), Action::Drop);
        assert_eq!(hears(Some(held == 0)), Action::Pickup);
        assert_eq!(hears(None), Action::Wait);
    }
}

#[test]
fn choices_expand_to_the_combinations_that_can_occur() {
    assert_eq!(
        expanded(
            "slot s: a, b = 5, c\nwhen s is not a and s is a or c and facing north or south do drop"
        ),
        [
            "when s is c and s is c and facing north do drop",
            "when s is c and s is c and facing south do drop"
        ],
    );
    assert_eq!(expanded("counter n to 9\nwhen n is 4 do count n"), ["when n is 4 do set n to 5"]);
}

#[test]
fn a_timer_takes_a_slot_that_nothing_else_uses() {
    let script = script("slot a\nwhen carrying do set m3 to 1\nevery 2 ticks do drop");
    assert_eq!(script.vocabulary().find_slot("timer"), Some(Slot::ALL[2]));
}

#[test]
fn layout_and_letter_case_change_nothing() {
    let clean =
        script("slot s: a, b\nwhen s is a and not carrying do pick up then set s to b").program();
    let typed = "\u{feff}# top\r\n\r\n\tWHEN s = a AND Not Carrying DO PickUp Then SET s TO b # why\r\nSlot\ts :a,b";
    assert_eq!(script(typed).program(), clean);
}

#[test]
fn a_world_gives_names_their_ids_and_sections_their_names() {
    let text = "# two\nprogram a\ndo route 1 through gate\n\nprogram b\nwhen carrying do route 0 through 0\ndo route 0 through gate";
    let scripts = Script::parse_each(&Source::new("two.rules", text)).unwrap();
    assert_eq!(
        scripts.iter().map(|(name, _)| name.as_deref()).collect::<Vec<_>>(),
        [Some("a"), Some("b")]
    );
    let valve = |program: Program| match program.rules().last().unwrap().action {
        Action::Route { valve, .. } => valve,
        other => panic!("{other:?}"),
    };
    let linked = scripts[0]
        .1
        .link(|thing, word| Ok(u16::from((thing, word) == (Thing::Valve, "gate")) * 30));
    assert_eq!(valve(linked.unwrap()), ValveId(30));
    assert_eq!(valve(scripts[1].1.program()), ValveId(1), "0 is taken");
}
