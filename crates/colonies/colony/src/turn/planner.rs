//! The planner: which jobs there are, which cell is best, and when to ask again.

use std::cmp::Reverse;

use crewlab_haul::{AgreementId, End, Prospect, Reserve, TripEnd};

use super::Turn;
use crate::event::Event;
use crate::plan::{Job, PawnId, PileId, Terms};

/// A pawn is left alone for at most `every` times two to this power.
const PAUSE_DOUBLINGS_MAX: u32 = 8;

impl Turn<'_, '_> {
    /// Offers a free pawn the nearest job, if the planner is automatic and it is this pawn's turn.
    pub(super) fn propose(&mut self, pawn: PawnId) -> bool {
        let (planner, limits, now) = (&self.plan.planner, &self.plan.limits, self.now());
        let is_due = planner.automatic
            && (now + u64::from(pawn.0)).is_multiple_of(planner.every)
            && self.state.memory.pauses.get(&pawn).is_none_or(|&(_, until)| until <= now)
            && self.state.haul.calls_made() < limits.calls_max;
        if !is_due {
            return false;
        }
        // Offer only what will have ended by the last tick, however long the haggling takes.
        let haggling = limits.reply_ticks * (u64::from(limits.revisions_max) + 1);
        let time_limit = planner.time_limit.min(self.plan.ticks.saturating_sub(now + haggling));
        let Some(&(stack, cell)) = self.jobs_near(pawn, 1).first() else { return false };
        let (supply, room) = self.believed(pawn, stack, cell);
        let quantity = supply.min(room).min(limits.quantity_max);
        let trips = (supply.min(room) / quantity).min(limits.trips_max);
        let terms = Terms { stack, cell, quantity, trips, time_limit };
        self.coordinate(|haul, facts| haul.offer(facts, pawn, terms)).is_ok()
    }

    /// The nearest stacks that have a better place, each with its best cell. Every one of these jobs
    /// has at least one unit to move and room for it.
    pub(super) fn jobs_near(&self, pawn: PawnId, wanted: usize) -> Vec<(PileId, PileId)> {
        let facts = self.facts();
        let at = facts.pawn(pawn).at;
        let (mut stacks, mut cells) = (Vec::new(), Vec::new());
        for pile in facts.piles_near(at) {
            let (supply, room) = self.believed(pawn, pile, pile);
            stacks.extend((supply > 0).then_some(pile));
            cells.extend((room > 0).then_some(pile));
        }
        let priority_max = cells.iter().map(|&cell| facts.pile(cell).priority).max().unwrap_or(0);
        stacks.retain(|&stack| facts.pile(stack).priority < priority_max);
        stacks.sort_unstable_by_key(|&stack| (facts.pile(stack).at.distance(at), stack));
        let job = |stack| {
            let untried = |cell: &PileId| !self.state.memory.failed.contains(&(pawn, stack, *cell));
            Some((stack, self.best_cell(stack, cells.iter().copied().filter(untried))?))
        };
        stacks.into_iter().filter_map(job).take(wanted).collect()
    }

    /// Of the `cells` that `stack` feeds, one of the highest priority, and the nearest of those.
    pub(super) fn best_cell(
        &self,
        stack: PileId,
        cells: impl Iterator<Item = PileId>,
    ) -> Option<PileId> {
        let facts = self.facts();
        let from = facts.pile(stack);
        cells.filter(|&cell| from.feeds(facts.pile(cell))).min_by_key(|&cell| {
            let to = facts.pile(cell);
            (Reverse(to.priority), to.at.distance(from.at), cell)
        })
    }

    /// The supply and the room that the planner counts on.
    pub(super) fn believed(&self, pawn: PawnId, stack: PileId, cell: PileId) -> (u32, u32) {
        let Prospect { supply_observed, supply_free, room_observed, room_free, .. } =
            self.state.haul.prospect(&self.facts(), &pawn, &stack, &cell);
        match self.plan.limits.reserve {
            Reserve::AtDispatch => (supply_observed, room_observed),
            _ => (supply_free, room_free),
        }
    }

    pub(super) fn answer_counter(&mut self, pawn: PawnId, agreement: AgreementId) {
        if self.plan.planner.offers_counters_back {
            match self.ask_coordinator(|haul, facts| haul.offer_back(facts, agreement)) {
                Ok(()) => return,
                Err(refused) => self.emit(Event::Skipped {
                    pawn,
                    why: format!("cannot be offered that: {refused}"),
                }),
            }
        }
        self.ask_coordinator(|haul, facts| haul.decline(facts, agreement))
            .expect("the counter was made on this tick");
    }

    pub(super) fn remember_trip(&mut self, job: &Job, end: TripEnd) {
        if self.plan.planner.automatic && matches!(end, TripEnd::Failed(_)) {
            self.state.memory.failed.insert((job.pawn, job.stack, job.cell));
        }
    }

    /// Each agreement in a row that is not fulfilled doubles the wait before the next offer.
    pub(super) fn remember_end(&mut self, pawn: PawnId, end: End) {
        let (planner, now) = (&self.plan.planner, self.now());
        let pauses = &mut self.state.memory.pauses;
        if end == End::Fulfilled {
            pauses.remove(&pawn);
        } else if planner.automatic {
            let (in_a_row, until) = pauses.entry(pawn).or_default();
            *in_a_row = (*in_a_row + 1).min(PAUSE_DOUBLINGS_MAX);
            *until = now + (planner.every << *in_a_row);
        }
    }
}
