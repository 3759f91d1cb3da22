//! Events as the bytes that receipts and saves hash. These bytes are frozen.

use crewlab_haul::{Answer, End, Need, Question, TripEnd};

use crate::event::Event;
use crate::plan::{Job, Terms};
use crate::site::Facts;

/// Appends `event` as little-endian 64-bit numbers: the tick, a tag, and the tag's fields. Events
/// that only explain others, and all prose, are left out.
pub(crate) fn encode(facts: Facts<'_>, tick: u64, event: &Event, bytes: &mut Vec<u8>) {
    let Some(pawn) = event.pawn() else { return };
    let agreement = event.agreement().map_or(0, |id| id.0);
    let mut write = |tag: u64, parts: &[&[u64]]| {
        let head = [tick, tag, pawn.0.into(), agreement];
        let numbers = head.iter().chain(parts.iter().copied().flatten());
        numbers.for_each(|number| bytes.extend_from_slice(&number.to_le_bytes()));
    };
    match event {
        Event::Asked { call, terms, question, deadline, .. } => {
            let is_review = matches!(question, Question::Review(_));
            write(1, &[&[call.number.into(), is_review.into(), *deadline], &of_terms(terms)]);
        }
        Event::Replied { call, heard, .. } => {
            let (word, terms) = of_answer(&heard.answer);
            write(2, &[&[call.number.into(), word], &terms]);
        }
        Event::Agreed { expires, .. } => write(3, &[&[*expires]]),
        Event::Dispatched(job) => write(4, &[&of_job(job)]),
        Event::Began(job) => write(5, &[&of_job(job)]),
        Event::PickedUp(job) => write(6, &[&of_job(job)]),
        Event::TripEnded(job, end) => {
            let end = match end {
                TripEnd::Completed => 0,
                TripEnd::Failed(_) => 1,
                TripEnd::Interrupted => 2,
            };
            write(7, &[&of_job(job), &[end]]);
        }
        Event::PutDown { stack, quantity, .. } => {
            write(8, &[&facts.pile(*stack).at.pair().map(u64::from), &[(*quantity).into()]]);
        }
        Event::Held(hold) => write(9, &[&[hold.supply.into(), hold.room.into(), hold.expires]]),
        Event::Ended { end, .. } => write(10, &[&[of_end(*end)]]),
        Event::Tending(_, need) => write(11, &[&[(*need != Need::Food).into()]]),
        _ => {}
    }
}

fn of_terms(terms: &Terms) -> [u64; 5] {
    let Terms { stack, cell, quantity, trips, time_limit } = *terms;
    [stack.0.into(), cell.0.into(), quantity.into(), trips.into(), time_limit]
}

fn of_job(job: &Job) -> [u64; 4] {
    [job.id.trip, job.stack.0, job.cell.0, job.quantity].map(u64::from)
}

fn of_answer(answer: &Answer<crate::plan::PileId, crate::plan::PileId>) -> (u64, [u64; 5]) {
    match answer {
        Answer::Accept => (1, [0; 5]),
        Answer::Refuse => (2, [0; 5]),
        Answer::Counter(terms) => (3, of_terms(terms)),
        Answer::Continue => (4, [0; 5]),
        Answer::Withdraw => (5, [0; 5]),
        _ => (0, [0; 5]),
    }
}

fn of_end(end: End) -> u64 {
    match end {
        End::Fulfilled => 1,
        End::Refused => 2,
        End::NoConsent => 3,
        End::Lapsed => 4,
        End::Retracted => 5,
        End::Declined => 6,
        End::RevisionsSpent => 7,
        End::Withdrawn => 8,
        End::Unfit(_) => 9,
        End::Expired => 10,
        End::TripFailed(_) => 11,
        _ => 0,
    }
}
