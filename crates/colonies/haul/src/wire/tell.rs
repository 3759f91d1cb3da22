//! What a game reads.

use serde_json::{Value, json};

use crate::{End, Event, Failure, Hold, Job, Question, TripEnd};

pub(super) fn event(event: Event<String, String, String>) -> Value {
    match event {
        Event::Ask { call, pawn, terms, question, deadline } => {
            let question = match question {
                Question::Offer(_) => "offer",
                Question::Review(_) => "review",
            };
            json!({ "event": "ask", "call": call.to_string(), "pawn": pawn, "question": question, "terms": terms, "deadline": deadline })
        }
        Event::Cancel(call) => json!({ "event": "cancel", "call": call.to_string() }),
        Event::Countered { agreement, pawn, terms } => {
            json!({ "event": "countered", "agreement": agreement.to_string(), "pawn": pawn, "terms": terms })
        }
        Event::Agreed { agreement, pawn, terms, expires } => {
            json!({ "event": "agreed", "agreement": agreement.to_string(), "pawn": pawn, "terms": terms, "expires": expires })
        }
        Event::Dispatch(Job { id, pawn, stack, cell, quantity, expires }) => {
            json!({ "event": "dispatch", "trip": id.to_string(), "pawn": pawn, "stack": stack, "cell": cell, "quantity": quantity, "expires": expires })
        }
        Event::Stop { trip, pawn } => {
            json!({ "event": "stop", "trip": trip.to_string(), "pawn": pawn })
        }
        Event::TripEnded { job, end } => {
            let end = match end {
                TripEnd::Completed => "completed",
                TripEnd::Interrupted => "interrupted",
                TripEnd::Failed(why) => failure(why),
            };
            json!({ "event": "trip_ended", "trip": job.id.to_string(), "pawn": job.pawn, "end": end })
        }
        Event::Held(Hold { agreement, pawn, stack, supply, cell, room, expires }) => {
            json!({ "event": "held", "agreement": agreement.to_string(), "pawn": pawn, "stack": stack, "supply": supply, "cell": cell, "room": room, "expires": expires })
        }
        Event::Ended { agreement, pawn, end } => {
            json!({ "event": "ended", "agreement": agreement.to_string(), "pawn": pawn, "end": ending(end) })
        }
    }
}

fn failure(failure: Failure) -> &'static str {
    match failure {
        Failure::StackShort => "stack_short",
        Failure::StackReserved => "stack_reserved",
        Failure::CellFull => "cell_full",
        Failure::CellReserved => "cell_reserved",
        Failure::Unreachable => "unreachable",
        Failure::Abandoned => "abandoned",
    }
}

fn ending(end: End) -> &'static str {
    match end {
        End::Fulfilled => "fulfilled",
        End::Refused => "refused",
        End::NoConsent => "no_consent",
        End::Lapsed => "lapsed",
        End::Retracted => "retracted",
        End::Declined => "declined",
        End::RevisionsSpent => "revisions_spent",
        End::Withdrawn => "withdrawn",
        End::Unfit(_) => "unfit",
        End::Expired => "expired",
        End::TripFailed(_) => "trip_failed",
    }
}
