//! Colonies under every fault.

use crewlab_colony::{Fault, Message};
use crewlab_explore::{Conclusion, Explorer};
use crewlab_model::{Model, Outcome, Stepwise};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::{colony, faults, fixture, play_with, yard};

#[test]
fn the_three_pawns_keep_every_promise_under_any_two_faults() {
    for name in ["three-pawns", "three-pawns-planned"] {
        let found = Explorer::new(&fixture(name)).max_faults(2).merge_states().unwrap();
        assert_eq!(found.result, Conclusion::Proved, "{name}: {:?}", found.counterexamples);
        assert!(found.states > Some(1_000));
    }
}

#[test]
fn a_schedule_that_names_nobody_is_rejected() {
    let refusal = |json| yard("", "").judge(&faults(json)).unwrap_err().reason;
    assert_eq!(
        refusal(r#"[{"kind":"withdraw","pawn":"ada","tick":1}]"#),
        "fault 1: there is no pawn `ada` (did you mean `Ada`?)"
    );
    assert!(refusal(r#"[{"kind":"restart","tick":10000}]"#).contains("before the colony's last"));
}

#[test]
fn milder_delays_are_shorter_and_start_from_one() {
    let delay = |by| Fault::Delay { message: Message::Reply, pawn: "Ada".into(), tick: 1, by };
    assert_eq!(yard("", "").milder(&delay(9)), [1, 5, 7, 8].map(delay));
    assert_eq!(yard("", "").milder(&delay(1)), []);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(9), ..Default::default() })]

    #[test]
    fn a_busy_colony_keeps_its_promises_under_a_hail_of_faults(
        draws in prop::collection::vec(any::<prop::sample::Index>(), 900),
    ) {
        let colony = fixture("outpost");
        let (mut state, mut schedule) = (colony.start(), Vec::new());
        for (tick, draw) in draws.iter().enumerate() {
            let mut open = Vec::new();
            colony.open_faults(&state, &mut open);
            // Messages are rare and withdrawals always open, so favour the ticks that have one.
            if open.len() > 6 || tick % 40 == 0 {
                schedule.push(draw.get(&open).clone());
                colony.inject(&mut state, draw.get(&open));
            }
            colony.step(&mut state);
        }
        prop_assert_eq!(colony.outcomes(&state), Some(vec![Outcome::Pass; 7]));
        let run = play_with(&colony, &schedule, None);
        prop_assert_eq!(run.all("fault").len(), schedule.len());
        prop_assert!(run.summary.delivered > 0);
    }
}

/// A cramped colony with odd limits, hungry pawns, a wall that may cut it in two, and little room.
fn any_colony() -> impl Strategy<Value = String> {
    let pawn = (0..4u8, 30..70u8, 0..4u8, 1..6u8).prop_map(|(y, food, trips, think)| {
        format!("at = [0, {y}], food = {food}, trips_max = {trips}, think_ticks = {think}")
    });
    let limits = (1..30u8, 0..3u8, 1..9u8, 0..60u8, 0..80u8).prop_map(
        |(time, revisions, reply, need, salience)| {
            format!(
                "time_limit_min = 1, time_limit_max = {time}, revisions_max = {revisions}, \
             reply_ticks = {reply}, resend_ticks = 2, need_min = {need}, salience_min = {salience}"
            )
        },
    );
    let choices = (prop::sample::select(&["respect", "ignore"]), prop::sample::select(&['.', '#']));
    ([pawn.clone(), pawn.clone(), pawn], limits, choices, 1..90u8).prop_map(
        |([a, b, c], limits, (reservations, door), capacity)| {
            format!(
                "ticks = 150\nmap = '''\nF.#..\n..{door}..\n..#..\n..#.B'''
                limits = {{ {limits} }}
                needs = {{ food_ticks = 3 }}
                planner = {{ automatic = true, every = 2, reservations = '{reservations}' }}
                pawns = [{{ name = 'A', {a} }}, {{ name = 'B', {b} }}, {{ name = 'C', {c} }}]
                stacks = [{{ name = 'ore', at = [1, 0], quantity = 80 }}]
                stockpiles = [
                    {{ name = 'near', item = 'ore', at = [1, 2], capacity = {capacity} }},
                    {{ name = 'far', item = 'ore', at = [3, 1], capacity = 40, priority = 2 }},
                ]
                offers = [{{ pawn = 'A', stack = 'ore', cell = 'far', quantity = 5, trips = 3 }}]"
            )
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(4), ..Default::default() })]

    #[test]
    fn no_colony_breaks_a_promise(text in any_colony(), draws in any::<[prop::sample::Index; 2]>()) {
        let (colony, mut schedule) = (colony(&text), Vec::new());
        for draw in draws {
            schedule.push(draw.get(&colony.faults(&schedule)).clone());
        }
        let outcomes = colony.judge(&schedule).unwrap();
        prop_assert!(!outcomes.contains(&Outcome::Fail), "{outcomes:?} under {schedule:?}");
    }
}
