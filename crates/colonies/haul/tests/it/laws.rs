//! What holds whatever a host does, in whatever order.

use std::collections::BTreeSet;

use crewlab_haul::{
    AgreementId, Answer, CallId, Cue, DispatchId, Event, Failure, Limits, Reserve, Terms,
};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::host::{Haul, TERMS, Yard, news, yard};

/// Makes one call, aimed at the open agreement of `pawn` or at a stale one, and returns the trip
/// that it began, if any.
fn act(haul: &mut Haul, yard: &mut Yard, (action, pawn, n): (u8, u8, u32)) -> Option<DispatchId> {
    let open = haul.agreement_of(&pawn);
    let agreement = open.map_or(AgreementId(n.into()), |it| it.id());
    let call = open.and_then(|it| it.open_call()).unwrap_or(CallId { agreement, number: 1 });
    let job = open.and_then(|it| it.job());
    let trip = job.as_ref().map_or(DispatchId { agreement, trip: 1 }, |job| job.id);
    let quantity = job.map_or(0, |job| job.quantity);
    let terms = Terms { quantity: n, trips: n % 3 + 1, ..TERMS };
    match action {
        0..3 => drop(haul.offer(yard, pawn, terms)),
        3..6 => drop(haul.reply(yard, call, Answer::Accept)),
        6 => drop(haul.reply(yard, call, Answer::Counter(terms))),
        7 => drop(haul.offer_back(yard, agreement)),
        8..11 => return haul.begin(yard, trip).then_some(trip),
        11..14 if haul.pick_up(yard, trip) => yard.supply -= quantity,
        14..17 if haul.deliver(yard, trip) => yard.room -= quantity,
        17 if n % 2 == 0 => drop(haul.withdraw(yard, &pawn)),
        17 => drop(haul.retract(yard, agreement)),
        18 if n < 5 => haul.fail(yard, trip, Failure::Abandoned),
        18 => drop(haul.notice(yard, &pawn, Cue::Other(99))),
        _ => yard.now += u64::from(n % 4),
    }
    None
}

#[test]
fn holds_fit_ids_begin_once_snapshots_restore_and_everything_ends_once() {
    let config = ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Default::default()
    };
    let actions = prop::collection::vec((0..20u8, 0..3u8, 0..27u32), 200);
    let delivered = std::cell::Cell::new(0);
    let result = TestRunner::new(config).run(&(any::<bool>(), actions), |(early, actions)| {
        let mut limits = Limits::default();
        limits.reserve = if early { Reserve::AtOffer } else { Reserve::AtDispatch };
        let (mut haul, mut yard) = (Haul::new(limits), yard());
        let (mut begun, mut asked, mut ended) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        let last = [(19, 0, 0)];
        for (step, &action) in actions.iter().chain(&last).enumerate() {
            prop_assert!(act(&mut haul, &mut yard, action).is_none_or(|trip| begun.insert(trip)));
            if step == actions.len() {
                yard.now += 3_600;
                haul.advance(&yard);
            }
            while let Some(event) = haul.poll() {
                match event {
                    Event::Ask { call, .. } => drop(asked.insert(call.agreement)),
                    Event::Ended { agreement, .. } => ended.push(agreement),
                    _ => {}
                }
            }
            prop_assert!(haul.holds().map(|hold| hold.supply).sum::<u32>() <= yard.supply);
            prop_assert!(haul.holds().map(|hold| hold.room).sum::<u32>() <= yard.room);
            let snapshot = haul.snapshot(&yard, b"save").unwrap();
            let mut restored = Haul::restore(&yard, b"save", &snapshot).unwrap();
            news(&mut restored);
            prop_assert_eq!(&restored, &haul);
        }
        ended.sort();
        prop_assert_eq!(ended, Vec::from_iter(asked));
        prop_assert_eq!(haul.prospect(&yard, &9, &0, &0).room_free, yard.room);
        delivered.set(delivered.get() + 50 - yard.room);
        Ok(())
    });
    result.unwrap();
    assert!(delivered.get() > 500, "the runs did too little: {}", delivered.get());
}
