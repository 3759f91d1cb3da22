//! Outside deciders: what they see, and what their replies can and cannot do.

use crewlab_colony::{Colony, Question, Reply};
use crewlab_model::Model;

use crate::common::{Played, fixture, play, play_with, yard};

fn answered(colony: &Colony, text: &str) -> Played {
    play_with(colony, &[], Some(&mut |_: &Question| Reply::parse(text)))
}

#[test]
fn a_pawn_sees_its_own_facts_and_the_supply_apart_from_its_trip() {
    let mut asked = Vec::new();
    let mut decider = |question: &Question| {
        asked.push(serde_json::to_string_pretty(question).unwrap());
        Reply::parse(r#"{"answer":"refuse"}"#)
    };
    play_with(&fixture("three-pawns-planned"), &[], Some(&mut decider));
    assert!(!asked[0].contains("Bram"));
    insta::assert_snapshot!(asked[0]);
}

#[test]
fn only_a_clear_accept_is_consent() {
    for consent in [
        r#"{"answer":"accept","reason":"fine"}"#,
        r#"{"answer":"accept","quantity":10,"trips":2,"stack":"steel","cell":null}"#,
        "```json\n{\"answer\": \"accept\"}\n```",
    ] {
        assert_eq!(answered(&yard("", ""), consent).summary.delivered, 20, "{consent}");
    }
    for not_consent in [
        "",
        "Sure, I accept!",
        r#"["accept"]"#,
        r#"{"answer":"accept""#,
        r#"{"answer":"yes"}"#,
        r#"{"answer":"accept","call":"a2.c1"}"#,
        r#"{"answer":"continue"}"#,
        r#"{"answer":"accept","trips":1}"#,
        r#"{"answer":"accept","only_if":"paid"}"#,
        r#"{"answer":"refuse","answer":"accept"}"#,
        r#"{"answer":"accept"} {"answer":"refuse"}"#,
        r#"{"answer":"counter","quantity":26}"#,
        r#"{"answer":"counter","quantity":-1}"#,
        r#"{"answer":"counter","trips":4}"#,
        r#"{"answer":"counter","time_limit":3601}"#,
        r#"{"answer":"counter","cell":"the moon"}"#,
    ] {
        let run = answered(&yard("", ""), not_consent);
        assert_eq!(run.all("ended"), ["3 is done with a1: no consent"], "{not_consent}");
        assert_eq!((run.summary.begun, run.colony.replies_recorded()), (0, 1));
    }
}

#[test]
fn an_accept_that_comes_too_late_is_logged_and_is_not_consent() {
    let run = play(&yard("think_ticks = 29", ""));
    assert_eq!(run.all("ended"), ["30 is done with a1: no reply in time"]);
    assert_eq!(run.all("discarded"), ["30 is not heeded on a1.c1: its call is closed"]);
    assert_eq!(play(&yard("think_ticks = 28", "")).summary.delivered, 20);
}

#[test]
fn a_counter_may_name_another_option() {
    let mut decider = |question: &Question| match question.options.get(1) {
        Some(other) if question.call == "a1.c1" => Reply::parse(&format!(
            r#"{{"answer":"counter","stack":"{}","cell":"{}","quantity":5,"trips":1}}"#,
            other.stack, other.cell
        )),
        _ if question.call == "a1.c2" => Reply::parse(r#"{"answer":"accept"}"#),
        _ => Reply::Missing("asleep".to_owned()),
    };
    let run = play_with(&fixture("outpost"), &[], Some(&mut decider));
    let offers: Vec<_> = run.moments.iter().filter(|it| it.event == "offer").collect();
    assert!(
        !offers[0]
            .detail
            .contains(&format!("from {} to {}", run.trips[0].stack, run.trips[0].cell))
    );
    assert_eq!(run.summary.delivered, 5);
}

#[test]
fn the_allowance_stops_calls() {
    let mut calls = 0;
    let mut haggler = |_: &Question| {
        calls += 1;
        Reply::parse(r#"{"answer":"counter","trips":1}"#)
    };
    let run = play_with(&yard("", "limits = { calls_max = 2 }"), &[], Some(&mut haggler));
    assert_eq!(run.all("skipped"), ["6 cannot be offered that: the allowance of calls is spent"]);
    assert_eq!(calls, 2);
}

#[test]
fn a_replay_makes_no_call_and_is_never_a_proof() {
    let live = answered(&fixture("three-pawns"), r#"{"answer":"accept","reason":"gladly"}"#);
    let stored = Colony::from_bytes(&live.colony.to_bytes()).unwrap();
    let replay =
        play_with(&stored, &[], Some(&mut |_: &Question| -> Reply { panic!("it was asked") }));
    assert_eq!(replay.log(), live.log());
    assert!(replay.log().contains("gladly") && !stored.is_self_contained());
}
