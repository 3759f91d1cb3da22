//! The default decider. Receipts replay it, so its decisions are frozen.

use crewlab_haul::Question;
use crewlab_source::counted;

use crate::question::Inquiry;
use crate::{Answer, Word};

/// Ticks that a trip spends on its dispatch, picking up and putting in.
const HANDLING_TICKS: u64 = 4;

/// Promises no more than the pawn likes to, and than it expects to finish.
pub(super) fn decide(inquiry: &Inquiry<'_>) -> Answer {
    let Inquiry { facts, terms, .. } = *inquiry;
    let (stack, cell) = (facts.pile(terms.stack).at, facts.pile(terms.cell).at);
    let approach = u64::from(facts.pawn(inquiry.pawn).at.distance(stack));
    let round_trip = 2 * u64::from(stack.distance(cell)) + HANDLING_TICKS;
    let trips_within =
        |ticks: u64| u32::try_from(ticks.saturating_sub(approach) / round_trip).unwrap_or(u32::MAX);
    let stamina = trips_within(inquiry.ticks_fit());

    if let Question::Review(_) = inquiry.question {
        return if stamina >= terms.trips - inquiry.trips_completed() {
            Answer::new(Word::Continue, "I can finish this")
        } else {
            Answer::new(Word::Withdraw, "I need food or rest before I could finish")
        };
    }

    let character = facts.plan.character(inquiry.pawn);
    let (trips, why) = [
        (terms.trips, ""),
        (character.trips_max, "I do not care to haul for longer"),
        (stamina, "I will need food or rest soon"),
        (trips_within(terms.time_limit), "the time limit is too short"),
    ]
    .into_iter()
    .min_by_key(|&(trips, _)| trips)
    .expect("the list is not empty");
    let quantity = terms.quantity.min(character.quantity_max);
    let reason = match (trips, trips < terms.trips, quantity < terms.quantity) {
        (0, ..) if character.trips_max == 0 => return Answer::new(Word::Refuse, "I do not haul"),
        (0, ..) => return Answer::new(Word::Refuse, why),
        (_, false, false) => return Answer::new(Word::Accept, "that suits me"),
        (_, true, _) => format!("{} only: {why}", counted(trips.into(), "trip")),
        (_, false, true) => format!("I carry {quantity} at most"),
    };
    Answer { quantity: Some(quantity), trips: Some(trips), ..Answer::new(Word::Counter, reason) }
}
