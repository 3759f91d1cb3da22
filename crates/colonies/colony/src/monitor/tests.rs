//! Each promise, shown to fail on a history that is true but for one lie.

use crewlab_haul::Answer;
use crewlab_model::Outcome;
use crewlab_source::Source;

use super::*;
use crate::event::Heard;
use crate::site::Site;
use crate::turn::Turn;
use crate::{Colony, State, verdicts};

const YARD: &str = r#"
    size = [6, 1]
    pawns = [{ name = "Ada", at = [0, 0] }]
    stacks = [{ name = "steel", at = [1, 0], quantity = 30 }]
    stockpiles = [{ name = "shelf", item = "steel", at = [4, 0], capacity = 20 }]
    offers = [{ pawn = "Ada", stack = "steel", quantity = 10, trips = 2, time_limit = 60 }]
"#;

/// The failures that a monitor finds if `lie` may edit each tick's events and site first.
fn failures(mut lie: impl FnMut(&mut Vec<Event>, &mut Site)) -> Vec<String> {
    let colony = Colony::parse(&Source::new("yard.toml", YARD)).unwrap();
    let (mut truth, mut told) = (State::new(&colony.plan), State::new(&colony.plan));
    for tick in 0..=70 {
        let mut events = Vec::new();
        let mut turn = Turn::new(&colony, &mut truth);
        turn.events = Some(&mut events);
        if tick == 0 {
            turn.close_tick()
        } else {
            turn.step()
        }
        let mut events = events.into_iter().map(|(_, event)| event).collect();
        told.site = truth.site.clone();
        lie(&mut events, &mut told.site);
        events.iter().for_each(|event| told.observe(&colony.plan, event));
        told.monitor.sweep(Facts { plan: &colony.plan, site: &told.site }, &truth.haul);
    }
    let verdicts = verdicts::report(&colony.plan, &told).verdicts.into_iter();
    let failed = verdicts.filter(|verdict| verdict.result == Outcome::Fail);
    failed.map(|verdict| format!("{}: {}", verdict.id, verdict.explanation)).collect()
}

#[track_caller]
fn assert_finds(expected: &str, lie: impl FnMut(&mut Vec<Event>, &mut Site)) {
    let found = failures(lie);
    assert!(found.iter().any(|failure| failure.starts_with(expected)), "{found:#?}");
}

fn each(mut edit: impl FnMut(&mut Event)) -> impl FnMut(&mut Vec<Event>, &mut Site) {
    move |events, _| events.iter_mut().for_each(&mut edit)
}

#[test]
fn the_truth_breaks_nothing() {
    assert_eq!(failures(|_, _| {}), [""; 0]);
}

#[test]
fn consent_fails_on_work_after_a_refusal_or_on_other_terms() {
    let refuse = each(|event| {
        if let Event::Replied { heard, .. } = event {
            *heard = Arc::new(Heard { answer: Answer::Refuse, reason: String::new() });
        }
    });
    assert_finds("consent: Ada began a1.t1 without consent", refuse);
    let lighten = each(|event| {
        if let Event::Asked { terms, .. } = event {
            terms.quantity = 9;
        }
    });
    assert_finds("consent: Ada began a1.t1 without consent", lighten);
}

#[test]
fn bounds_fail_on_an_extra_trip_a_late_one_or_a_starving_pawn() {
    let offer = |edit: fn(&mut Terms)| {
        each(move |event| {
            if let Event::Asked { terms, .. } = event {
                edit(terms);
            }
        })
    };
    assert_finds("bounds: Ada began a1.t2 beyond the agreed trips", offer(|terms| terms.trips = 1));
    assert_finds("bounds: Ada got offer a1.c1, which is out", offer(|terms| terms.trips = 4));
    assert_finds("bounds: Ada began a1.t1 while short of food", |_, site| site.pawns[0].food = 34);
    assert_finds("bounds: Ada delivered a1.t1 after the time limit", |events, site| {
        if events.iter().any(|event| matches!(event, Event::Delivered(_))) {
            site.tick += 60;
        }
    });
}

#[test]
fn conservation_fails_on_vanished_goods_and_forgotten_cargo() {
    assert_finds("conservation: there are 29 steel", |_, site| site.quantities[0] -= 1);
    assert_finds("conservation: Ada carried 0 units", |_, site| site.pawns[0].cargo = None);
    assert_finds("conservation: Ada kept 10 units in hand", |_, site| {
        site.pawns[0].doing = Doing::Nothing
    });
}

#[test]
fn overbooking_is_found_in_holds_and_in_cells() {
    assert_finds("no_overbooking: Ada brought the holds on shelf to 20, of 19", |_, site| {
        site.quantities[1] += 1;
    });
    assert_finds("no_overbooking: Ada filled shelf to 21", |_, site| {
        site.quantities[1] += u32::from(site.quantities[1] == 20);
    });
}

#[test]
fn a_hold_that_outlives_its_agreement_is_a_leak() {
    assert_finds("no_leaked_hold: Ada kept its hold for a1 with no offer", |events, _| {
        events.retain(|event| !matches!(event, Event::Held(hold) if hold.room == 0));
    });
}

#[test]
fn a_dispatch_begun_twice_is_found() {
    assert_finds("no_repeated_dispatch: Ada began a1.t1 a second time", |events, _| {
        let began = events.iter().find(|event| matches!(event, Event::Began(_))).cloned();
        events.extend(began);
    });
}

#[test]
fn an_agreement_that_never_ends_is_found() {
    assert_finds("agreements_end: Ada was still in a1", |events, _| {
        events.retain(|event| !matches!(event, Event::Ended { .. }));
    });
}
