//! The rules of one agreement.

use crewlab_haul::{Answer, Cue, Discarded, Limits, Need, Refused, Terms};

use crate::host::{A1, Haul, TERMS, agreed, call, news, offered, trip, yard};

#[test]
fn terms_are_bounded_at_both_ends() {
    let is_admitted = |quantity, trips, time_limit| {
        let terms = Terms { quantity, trips, time_limit, ..TERMS };
        let offered = Haul::new(Limits::default()).offer(&yard(), 1, terms);
        !matches!(offered, Err(Refused::OutOfBounds(_)))
    };
    assert!(is_admitted(1, 1, 60) && is_admitted(25, 3, 3_600));
    for (quantity, trips, ticks) in
        [(0, 1, 60), (26, 1, 60), (1, 0, 60), (1, 4, 60), (1, 1, 59), (1, 1, 3_601)]
    {
        assert!(!is_admitted(quantity, trips, ticks));
    }
}

#[test]
fn offers_compete_for_quantities_and_a_refused_one_changes_nothing() {
    let (mut yard, mut haul) = offered();
    haul.offer(&yard, 1, TERMS).unwrap();
    let before = haul.clone();
    assert!(matches!(haul.offer(&yard, 2, TERMS), Err(Refused::Room { free: 10, needed: 20, .. })));
    assert_eq!(haul.offer(&yard, 0, TERMS), Err(Refused::Busy(A1)));
    let prospect = haul.prospect(&yard, &0, &0, &0);
    assert_eq!(
        (prospect.supply_observed, prospect.supply_free, prospect.trip_quantity_max),
        (75, 55, 25)
    );
    yard.food = 34;
    assert_eq!(haul.offer(&yard, 2, TERMS), Err(Refused::Unfit(Need::Food)));
    assert_eq!(haul, before);
}

#[test]
fn a_counter_holds_nothing_and_an_old_accept_is_not_consent_to_it() {
    let (yard, mut haul) = offered();
    haul.reply(&yard, call(1), Answer::Counter(Terms { trips: 1, ..TERMS })).unwrap();
    assert_eq!(news(&mut haul), ["hold 0 0", "countered"]);
    assert_eq!(haul.retract(&yard, A1), Err(Refused::NotPending));
    haul.offer_back(&yard, A1).unwrap();
    assert_eq!(haul.reply(&yard, call(1), Answer::Accept), Err(Discarded::Late));
    assert_eq!(news(&mut haul), ["ask a1.c2", "hold 10 10"]);
    assert!(!haul.begin(&yard, trip(1)));
}

#[test]
fn a_cancellation_during_a_call_is_cleaned_up_once() {
    let (yard, mut haul) = offered();
    haul.retract(&yard, A1).unwrap();
    assert_eq!(haul.retract(&yard, A1), Err(Refused::NotPending));
    assert_eq!(haul.reply(&yard, call(1), Answer::Accept), Err(Discarded::Late));
    assert_eq!(news(&mut haul), ["cancel a1.c1", "hold 0 0", "ended: retracted"]);
}

#[test]
fn a_cancellation_during_a_dispatch_is_cleaned_up_once() {
    let (yard, mut haul) = agreed();
    haul.withdraw(&yard, &0).unwrap();
    assert_eq!(haul.withdraw(&yard, &0), Err(Refused::NotAgreed));
    assert!(!haul.begin(&yard, trip(1)));
    assert_eq!(news(&mut haul), ["stop a1.t1", "Interrupted", "hold 0 0", "ended: withdrawn"]);
}

#[test]
fn an_agreement_expires_though_nobody_advances_the_coordinator() {
    let (mut yard, mut haul) = agreed();
    assert!(haul.begin(&yard, trip(1)));
    yard.now = 59;
    assert!(haul.pick_up(&yard, trip(1)));
    yard.now = 60;
    assert!(!haul.deliver(&yard, trip(1)));
    assert_eq!(
        news(&mut haul),
        ["hold 10 20", "stop a1.t1", "Interrupted", "hold 0 0", "ended: expired"]
    );
}

#[test]
fn the_hold_of_an_unanswered_offer_expires() {
    let (mut yard, mut haul) = offered();
    yard.now = haul.wakes_at().unwrap();
    haul.offer(&yard, 1, Terms { quantity: 25, ..TERMS }).unwrap();
    assert_eq!(news(&mut haul)[..3], ["cancel a1.c1", "hold 0 0", "ended: no reply in time"]);
}

#[test]
fn a_trip_fails_for_good_when_the_world_changes_under_its_hold() {
    let (mut yard, mut haul) = agreed();
    assert!(haul.begin(&yard, trip(1)) && haul.pick_up(&yard, trip(1)));
    yard.room = 9;
    assert!(!haul.deliver(&yard, trip(1)));
    assert_eq!(
        news(&mut haul)[1..],
        ["stop a1.t1", "Failed(CellFull)", "hold 0 0", "ended: failed"]
    );
    yard.room = 50;
    assert!(!haul.deliver(&yard, trip(1)) && haul.wakes_at().is_none());
}

#[test]
fn a_review_never_stops_the_work_unless_the_pawn_says_so() {
    let (mut yard, mut haul) = agreed();
    assert!(!haul.notice(&yard, &0, Cue::NeedFell(Need::Rest, 51)));
    assert!(haul.notice(&yard, &0, Cue::NeedFell(Need::Rest, 50)));
    assert!(!haul.notice(&yard, &0, Cue::Other(100)), "a call is open");
    assert_eq!(haul.reply(&yard, call(2), Answer::Unusable), Err(Discarded::NoAnswer));
    assert!(haul.begin(&yard, trip(1)));
    yard.food = 34;
    assert!(!haul.notice(&yard, &0, Cue::NeedFell(Need::Food, 34)));
    assert_eq!(
        news(&mut haul),
        ["ask a1.c2", "stop a1.t1", "Interrupted", "hold 0 0", "ended: food is too low"]
    );
}

#[test]
fn the_defaults_can_be_changed() {
    let mut limits = Limits::default();
    (limits.quantity_max, limits.calls_max) = (40, 1);
    let (heavy, mut haul) = (Terms { quantity: 40, trips: 1, ..TERMS }, Haul::new(limits));
    assert_eq!(haul.offer(&yard(), 0, heavy), Ok(A1));
    assert_eq!(haul.offer(&yard(), 1, heavy), Err(Refused::AllowanceSpent));
}
