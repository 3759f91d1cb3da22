//! Events in words.

use crewlab_haul::{Answer, Need, Question, TripEnd};
use crewlab_model::Moment;

use crate::NamedTerms;
use crate::event::{Event, Heard};
use crate::plan::{Hold, Job};
use crate::question::{because, revision};
use crate::site::Facts;

/// Whether a colony's `moment` is bookkeeping, which a short account of the run leaves out.
pub fn is_detail(moment: &Moment) -> bool {
    ["agreed", "dispatch", "begin", "pick_up", "completed", "hold", "release", "need"]
        .contains(&moment.event.as_str())
}

pub(crate) fn moment(facts: Facts<'_>, tick: u64, event: &Event) -> Moment {
    let pawn = match event {
        Event::Struck(fault) => fault.pawn(),
        _ => event.pawn().map(|pawn| facts.pawn_name(pawn)),
    };
    let (kind, detail) = tell(facts, event);
    Moment::new(tick, pawn.unwrap_or("coordinator"), kind, detail)
}

/// The word for `event`, and the rest of a sentence that starts with whom it concerns.
fn tell(facts: Facts<'_>, event: &Event) -> (&'static str, String) {
    let load = |job: &Job| format!("{} {}", job.quantity, facts.item_name(job.stack));
    match event {
        Event::Asked { question: Question::Review(cue), .. } => {
            ("review", format!("is asked whether to go on: {}", because(*cue)))
        }
        Event::Asked { terms, question, .. } => {
            let back = if revision(*question) > 0 { "back " } else { "" };
            ("offer", format!("is offered {back}{}", NamedTerms::of(facts, terms)))
        }
        Event::Replied { heard, .. } => tell_reply(facts, heard),
        Event::Discarded { call, why, .. } => {
            ("discarded", format!("is not heeded on {call}: {why}"))
        }
        Event::RepliedLate(text) => {
            ("discarded", format!("discards a reply that came too late: {text}"))
        }
        Event::Agreed { agreement, expires, .. } => {
            ("agreed", format!("is in agreement {agreement} until tick {expires}"))
        }
        Event::Dispatched(job) => ("dispatch", format!("is sent trip {}", job.id)),
        Event::Began(job) => ("begin", format!("sets out on trip {}", job.id)),
        Event::Ignored(job) => ("ignored", format!("ignores trip {}: it is begun or over", job.id)),
        Event::PickedUp(job) => {
            ("pick_up", format!("picks up {} from {}", load(job), facts.pile_name(job.stack)))
        }
        Event::Delivered(job) => {
            ("deliver", format!("delivers {} to {}", load(job), facts.pile_name(job.cell)))
        }
        Event::PutDown { stack, quantity, .. } => {
            let (item, stack) = (facts.item_name(*stack), facts.pile_name(*stack));
            ("put_down", format!("puts down {quantity} {item} as {stack}"))
        }
        Event::TripEnded(job, end) => match end {
            TripEnd::Completed => ("completed", format!("completes trip {}", job.id)),
            TripEnd::Failed(why) => ("failed", format!("cannot make trip {}: {why}", job.id)),
            TripEnd::Interrupted => ("interrupted", format!("breaks off trip {}", job.id)),
        },
        Event::Held(hold) => tell_hold(facts, hold),
        Event::Withdrew(_) => ("withdraw", "withdraws".to_owned()),
        Event::Ended { agreement, end, .. } => {
            ("ended", format!("is done with {agreement}: {end}"))
        }
        Event::Skipped { why, .. } => ("skipped", why.clone()),
        Event::Tending(_, Need::Food) => ("need", "goes to eat".to_owned()),
        Event::Tending(..) => ("need", "goes to sleep".to_owned()),
        Event::Struck(fault) => ("fault", format!("meets a fault: {fault}")),
    }
}

fn tell_reply(facts: Facts<'_>, heard: &Heard) -> (&'static str, String) {
    let (kind, does) = match &heard.answer {
        Answer::Accept => ("accept", "accepts".to_owned()),
        Answer::Refuse => ("refuse", "refuses".to_owned()),
        Answer::Counter(terms) => {
            ("counter", format!("counters with {}", NamedTerms::of(facts, terms)))
        }
        Answer::Continue => ("continue", "goes on".to_owned()),
        Answer::Withdraw => ("withdraw", "withdraws".to_owned()),
        _ => return ("unusable", format!("gives no usable reply: {}", heard.reason)),
    };
    (kind, if heard.reason.is_empty() { does } else { format!("{does}: \"{}\"", heard.reason) })
}

fn tell_hold(facts: Facts<'_>, hold: &Hold) -> (&'static str, String) {
    let Hold { supply, room, expires, .. } = *hold;
    if (supply, room) == (0, 0) {
        return ("release", "holds nothing".to_owned());
    }
    let (stack, cell) = (facts.pile_name(hold.stack), facts.pile_name(hold.cell));
    (
        "hold",
        format!("holds {supply} of {stack} and room for {room} in {cell} until tick {expires}"),
    )
}
