//! Events in words.

use crewlab_haul::{Answer, Need, Question, TripEnd};
use serde::Serialize;

use crate::Scope;
use crate::event::{Event, Heard};
use crate::plan::{Hold, Job};
use crate::question::{because, revision};
use crate::site::Facts;

/// One line of a colony's log. Names and reasons in it are users' text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// When it happened.
    pub tick: u64,
    /// A stable word for what happened: `offer`, `review`, `accept`, `refuse`, `counter`,
    /// `continue`, `withdraw`, `unusable`, `discarded`, `agreed`, `dispatch`, `begin`, `ignored`,
    /// `pick_up`, `deliver`, `put_down`, `completed`, `failed`, `interrupted`, `hold`, `release`,
    /// `ended`, `skipped`, `need` or `fault`.
    pub kind: &'static str,
    /// Whom it concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pawn: Option<String>,
    /// The agreement that it is part of, such as `a1`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreement: Option<String>,
    /// A sentence for people. The wording may change between releases.
    pub text: String,
}

impl Entry {
    /// Whether it is bookkeeping that a short account of the run leaves out.
    pub fn is_detail(&self) -> bool {
        ["agreed", "dispatch", "begin", "pick_up", "completed", "hold", "release", "need"]
            .contains(&self.kind)
    }

    pub(crate) fn of(facts: Facts<'_>, tick: u64, event: &Event) -> Self {
        let pawn = match event {
            Event::Struck(fault) => fault.pawn(),
            _ => event.pawn().map(|pawn| facts.pawn_name(pawn)),
        };
        let (kind, text) = tell(facts, pawn.unwrap_or_default(), event);
        let agreement = event.agreement().map(|id| id.to_string());
        Self { tick, kind, pawn: pawn.map(str::to_owned), agreement, text }
    }
}

fn tell(facts: Facts<'_>, name: &str, event: &Event) -> (&'static str, String) {
    let load = |job: &Job| format!("{} {}", job.quantity, facts.item_name(job.stack));
    match event {
        Event::Asked { question: Question::Review(cue), .. } => {
            ("review", format!("{name} is asked whether to go on: {}", because(*cue)))
        }
        Event::Asked { terms, question, .. } => {
            let back = if revision(*question) > 0 { "back " } else { "" };
            ("offer", format!("{name} is offered {back}{}", Scope::of(facts, terms)))
        }
        Event::Replied { heard, .. } => tell_reply(facts, name, heard),
        Event::Discarded { call, why, .. } => {
            ("discarded", format!("{name}'s reply to {call} does not count: {why}"))
        }
        Event::Straggled(text) => ("discarded", format!("a reply came too late to count: {text}")),
        Event::Agreed { agreement, expires, .. } => {
            ("agreed", format!("{name}'s agreement {agreement} stands until tick {expires}"))
        }
        Event::Dispatched(job) => ("dispatch", format!("trip {} is dispatched to {name}", job.id)),
        Event::Began(job) => ("begin", format!("{name} sets out on trip {}", job.id)),
        Event::Ignored(job) => {
            ("ignored", format!("{name} ignores dispatch {}: it is a repeat, or is over", job.id))
        }
        Event::PickedUp(job) => (
            "pick_up",
            format!("{name} picks up {} from {}", load(job), facts.pile_name(job.stack)),
        ),
        Event::Delivered(job) => {
            ("deliver", format!("{name} delivers {} to {}", load(job), facts.pile_name(job.cell)))
        }
        Event::PutDown { stack, quantity, .. } => {
            let (item, stack) = (facts.item_name(*stack), facts.pile_name(*stack));
            ("put_down", format!("{name} puts down {quantity} {item} as {stack}"))
        }
        Event::TripEnded(job, end) => match end {
            TripEnd::Completed => ("completed", format!("{name}'s trip {} is completed", job.id)),
            TripEnd::Failed(why) => ("failed", format!("{name}'s trip {} fails: {why}", job.id)),
            TripEnd::Interrupted => {
                ("interrupted", format!("{name}'s trip {} is interrupted", job.id))
            }
        },
        Event::Held(hold) => tell_hold(facts, name, hold),
        Event::Withdrew(_) => ("withdraw", format!("{name} withdraws")),
        Event::Ended { agreement, end, .. } => {
            ("ended", format!("{name}'s agreement {agreement} ends: {end}"))
        }
        Event::Skipped { why, .. } => ("skipped", why.clone()),
        Event::Tending(_, Need::Food) => ("need", format!("{name} goes to eat")),
        Event::Tending(..) => ("need", format!("{name} goes to sleep")),
        Event::Struck(fault) => ("fault", format!("fault: {fault}")),
    }
}

fn tell_reply(facts: Facts<'_>, name: &str, heard: &Heard) -> (&'static str, String) {
    let (kind, does) = match &heard.answer {
        Answer::Accept => ("accept", "accepts".to_owned()),
        Answer::Refuse => ("refuse", "refuses".to_owned()),
        Answer::Counter(terms) => ("counter", format!("counters with {}", Scope::of(facts, terms))),
        Answer::Continue => ("continue", "goes on".to_owned()),
        Answer::Withdraw => ("withdraw", "withdraws".to_owned()),
        _ => return ("unusable", format!("{name} gives no usable reply: {}", heard.reason)),
    };
    let reason =
        if heard.reason.is_empty() { String::new() } else { format!(": \"{}\"", heard.reason) };
    (kind, format!("{name} {does}{reason}"))
}

fn tell_hold(facts: Facts<'_>, name: &str, hold: &Hold) -> (&'static str, String) {
    let Hold { supply, room, expires, .. } = *hold;
    if (supply, room) == (0, 0) {
        return ("release", format!("{name} holds nothing"));
    }
    let (stack, cell) = (facts.pile_name(hold.stack), facts.pile_name(hold.cell));
    (
        "hold",
        format!(
            "{name} holds {supply} of {stack} and room for {room} in {cell} until tick {expires}"
        ),
    )
}

/// "1 trip", "2 trips".
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
