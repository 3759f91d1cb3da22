//! What a run has come to: its counts, and its trips.

use crewlab_haul::{Answer, Question, TripEnd};
use serde::Serialize;

use crate::event::Event;
use crate::site::Facts;

/// Counts of what has happened so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Units put into storage.
    pub delivered: u64,
    /// Questions asked of pawns.
    pub calls: u64,
    /// Replies that were missing, malformed, late or out of bounds.
    pub discarded: u64,
    /// Negotiations opened.
    pub agreements: u64,
    /// Trips on which a pawn set out.
    pub begun: u64,
    /// Trips that delivered.
    pub completed: u64,
    /// Trips that could not be made.
    pub failed: u64,
    /// Trips whose agreement ended first.
    pub interrupted: u64,
    /// Dispatches that did nothing, being repeats or stale.
    pub ignored: u64,
}

/// A trip that is over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trip {
    /// Its dispatch id, such as `a1.t2`.
    pub id: String,
    /// Whose it was.
    pub pawn: String,
    /// Where from.
    pub stack: String,
    /// Where to.
    pub cell: String,
    /// How many units it was for.
    pub quantity: u32,
    /// `completed`, `failed` or `interrupted`.
    pub state: &'static str,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// When it ended.
    pub tick: u64,
}

impl Summary {
    pub(crate) fn count(&mut self, event: &Event) {
        match event {
            Event::Asked { question, .. } => {
                self.calls += 1;
                self.agreements += u64::from(*question == Question::Offer(0));
            }
            Event::Replied { heard, .. } if heard.answer == Answer::Unusable => self.discarded += 1,
            Event::Discarded { .. } => self.discarded += 1,
            Event::Began(_) => self.begun += 1,
            Event::Ignored(_) => self.ignored += 1,
            Event::Delivered(job) => self.delivered += u64::from(job.quantity),
            Event::TripEnded(_, TripEnd::Completed) => self.completed += 1,
            Event::TripEnded(_, TripEnd::Failed(_)) => self.failed += 1,
            Event::TripEnded(_, TripEnd::Interrupted) => self.interrupted += 1,
            _ => {}
        }
    }
}

impl Trip {
    pub(crate) fn ended_by(facts: Facts<'_>, tick: u64, event: &Event) -> Option<Self> {
        let Event::TripEnded(job, end) = event else { return None };
        let (state, reason) = match end {
            TripEnd::Completed => ("completed", None),
            TripEnd::Failed(failure) => ("failed", Some(failure.to_string())),
            TripEnd::Interrupted => ("interrupted", None),
        };
        Some(Self {
            id: job.id.to_string(),
            pawn: facts.pawn_name(job.pawn).to_owned(),
            stack: facts.pile_name(job.stack).into_owned(),
            cell: facts.pile_name(job.cell).into_owned(),
            quantity: job.quantity,
            state,
            reason,
            tick,
        })
    }
}
