//! How agreements are made, kept and ended.

use crate::common::{colony, faults, fixture, play, play_with, yard};

#[test]
fn a_planner_that_ignores_reservations_loses_the_third_trip() {
    let run = play(&fixture("three-pawns"));
    assert_eq!((run.summary.delivered, run.summary.calls), (20, 6));
    assert_eq!(run.states(), ["failed", "completed", "completed"]);
    insta::assert_snapshot!(run.log());
}

#[test]
fn the_default_planner_delivers_all_three_loads() {
    let run = play(&fixture("three-pawns-planned"));
    assert_eq!((run.summary.delivered, run.summary.calls), (30, 6));
    assert_eq!(run.piles(), [("wreck", 45), ("shelf-1", 10), ("shelf-2", 10), ("shelf-3", 10)]);
}

#[test]
fn an_automatic_planner_brings_everything_to_its_best_place() {
    let run = play(&fixture("outpost"));
    let total = |name: &str| -> u32 {
        run.piles().iter().filter(|pile| pile.0.starts_with(name)).map(|pile| pile.1).sum()
    };
    assert_eq!([total("yard"), total("shed"), total("porch")], [160, 100, 20]);
    assert!(run.trips.iter().all(|trip| trip.pawn != "Lev"));
    assert!(
        run.scenes
            .iter()
            .flat_map(|scene| &scene.pawns)
            .any(|it| it.doing == "eating" && it.at == [1, 1])
    );
}

#[test]
fn a_refusal_hauls_nothing_and_frees_the_hold() {
    let run = play(&yard(r#"script = [{ answer = "refuse", reason = "not today" }]"#, ""));
    assert_eq!(run.all("ended"), ["3 is done with a1: refused"]);
    assert_eq!((run.trips.len(), run.piles()), (0, vec![("steel", 75)]));
    assert_eq!([run.scenes[2].holds.len(), run.scenes[3].holds.len()], [1, 0]);
}

#[test]
fn a_withdrawal_between_trips_keeps_the_first_and_skips_the_second() {
    let run = play(&yard("", r#"withdrawals = [{ pawn = "Ada", tick = 11 }]"#));
    assert_eq!(
        (run.states(), run.piles()),
        (vec!["completed"], vec![("steel", 65), ("shelf", 10)])
    );
}

#[test]
fn a_withdrawal_during_a_trip_puts_the_cargo_down() {
    let run = play(&yard("", r#"withdrawals = [{ pawn = "Ada", tick = 8 }]"#));
    assert_eq!(
        (run.states(), run.piles()),
        (vec!["interrupted"], vec![("steel", 65), ("steel@4,0", 10)])
    );
}

#[test]
fn a_pawn_may_withdraw_when_a_salient_event_makes_it_think_again() {
    let script = r#"food = 51, script = [{ answer = "accept" }, { answer = "withdraw", reason = "hungry" }]"#;
    let run = play(&yard(script, "needs = { food_ticks = 5 }"));
    assert_eq!(run.all("review"), ["5 is asked whether to go on: food fell to 50%"]);
    assert_eq!(run.all("ended"), ["8 is done with a1: withdrawn"]);
}

#[test]
fn routine_events_cost_no_call_unless_the_threshold_is_lowered() {
    assert_eq!(play(&yard("", "")).summary.calls, 1);
    let curious = play(&yard("", "limits = { salience_min = 20 }"));
    assert_eq!((curious.summary.calls, curious.summary.delivered), (2, 20));
    let thrifty = play(&yard("", "limits = { salience_min = 20, calls_max = 1 }"));
    assert_eq!((thrifty.summary.calls, thrifty.summary.delivered), (1, 20));
}

#[test]
fn haggling_stops_after_two_revisions() {
    let counter = |quantity| format!(r#"{{ answer = "counter", quantity = {quantity} }}"#);
    let run = play(&yard(&format!("script = [{}]", [9, 8, 7, 6].map(counter).join(",")), ""));
    assert_eq!(run.all("ended"), ["9 is done with a1: no revision left"]);
    assert_eq!((run.summary.calls, run.summary.delivered), (3, 0));
}

#[test]
fn a_counter_that_is_declined_or_cannot_be_met_starts_nothing() {
    let declined = play(&yard("trips_max = 1", r#"planner = { counters = "decline" }"#));
    assert_eq!(declined.all("ended"), ["3 is done with a1: counter declined"]);
    let greedy = play(&yard(r#"script = [{ answer = "counter", quantity = 25, trips = 3 }]"#, ""));
    assert_eq!(
        greedy.all("skipped"),
        ["3 cannot be offered that: the cell has room free for 50 units, and the terms need 75"]
    );
    assert_eq!(declined.trips.len() + greedy.trips.len(), 0);
}

#[test]
fn an_agreement_expires_in_the_middle_of_a_trip() {
    let run = play(&colony(
        r#"
        size = [80, 1]
        pawns = [{ name = "Ada", at = [0, 0], script = [{ answer = "accept" }] }]
        stacks = [{ name = "steel", at = [0, 0], quantity = 10 }]
        stockpiles = [{ name = "shelf", item = "steel", at = [79, 0], capacity = 10 }]
        offers = [{ pawn = "Ada", stack = "steel", quantity = 10, time_limit = 60 }]"#,
    ));
    assert_eq!(run.all("ended"), ["63 is done with a1: expired"]);
    assert_eq!(run.piles(), [("steel@58,0", 10)]);
}

#[test]
fn a_repeated_dispatch_does_nothing_and_a_lost_one_is_sent_again() {
    let repeat =
        faults(r#"[{"kind":"duplicate","message":"dispatch","pawn":"Ada","tick":3,"after":4}]"#);
    let run = play_with(&yard("", ""), &repeat, None);
    assert_eq!((run.summary.ignored, run.summary.begun, run.summary.delivered), (1, 2, 20));

    let loss = faults(r#"[{"kind":"drop","message":"dispatch","pawn":"Ada","tick":3}]"#);
    let run = play_with(&yard("", ""), &loss, None);
    assert_eq!(run.all("dispatch")[..2], ["3 is sent trip a1.t1", "13 is sent trip a1.t1"]);
    assert_eq!(run.summary.delivered, 20);
}

#[test]
fn a_retraction_during_a_call_is_cleaned_up_once_and_the_late_accept_is_not_consent() {
    let run = play(&yard(
        "",
        r#"retractions = [{ pawn = "Ada", tick = 2 }, { pawn = "Ada", tick = 2 }]"#,
    ));
    insta::assert_snapshot!(run.log());
    assert_eq!((run.all("release").len(), run.all("ended").len(), run.summary.begun), (1, 1, 0));
}

#[test]
fn a_withdrawal_during_a_dispatch_is_cleaned_up_once() {
    let run = play(&yard(
        "",
        r#"withdrawals = [{ pawn = "Ada", tick = 3 }, { pawn = "Ada", tick = 3 }]"#,
    ));
    assert_eq!((run.all("release").len(), run.all("ended").len()), (1, 1));
    assert_eq!((run.states(), run.summary.begun, run.summary.ignored), (vec!["interrupted"], 0, 1));
}

#[test]
fn consent_cannot_be_retracted() {
    let run = play(&yard("", r#"retractions = [{ pawn = "Ada", tick = 5 }]"#));
    assert_eq!(run.all("skipped"), ["5 has no offer to retract: no offer is pending"]);
    assert_eq!(run.summary.delivered, 20);
}

#[test]
fn a_restart_at_any_tick_changes_nothing_and_costs_no_call() {
    let plain = play(&yard("", ""));
    for tick in 0..22 {
        let restart = faults(&format!(r#"[{{"kind":"restart","tick":{tick}}}]"#));
        let run = play_with(&yard("", ""), &restart, None);
        assert_eq!(run.all("fault").len(), 1);
        assert_eq!((&run.scenes, &run.summary), (&plain.scenes, &plain.summary), "tick {tick}");
    }
}
