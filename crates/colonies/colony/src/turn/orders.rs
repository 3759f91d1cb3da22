//! Offers, withdrawals and retractions that come from outside.

use crewlab_haul::Refused;
use crewlab_source::Diagnostic;

use super::Turn;
use crate::event::Event;
use crate::plan::{PawnId, PileId, Terms};
use crate::{Offer, Order};

impl Turn<'_, '_> {
    pub(super) fn follow_orders(&mut self) {
        for order in self.colony.orders.get(&self.now()).into_iter().flatten() {
            if let Err(problem) = self.follow(order)
                && let Some(&pawn) = self.plan.pawn_ids.get(order.pawn())
            {
                let why = format!("{}: {}", order.when_refused(), problem.message);
                self.emit(Event::Skipped { pawn, why });
            }
        }
    }

    /// Carries out `order`, or changes nothing and says why.
    pub(crate) fn follow(&mut self, order: &Order) -> Result<(), Diagnostic> {
        let pawn = self.plan.pawn_named(order.pawn())?;
        let followed = match order {
            Order::Offer(offer) => {
                let terms = self.terms(pawn, offer)?;
                self.coordinate(|haul, facts| haul.offer(facts, pawn, terms)).map(drop)
            }
            Order::Withdraw(_) => self.withdraw(pawn),
            Order::Retract(_) => self.retract(pawn),
        };
        followed.map_err(diagnose)
    }

    pub(super) fn withdraw(&mut self, pawn: PawnId) -> Result<(), Refused> {
        if self.state.has_consent_of(pawn) {
            self.emit(Event::Withdrew(pawn));
        }
        self.coordinate(|haul, facts| haul.withdraw(facts, &pawn))
    }

    fn retract(&mut self, pawn: PawnId) -> Result<(), Refused> {
        let id = self.state.haul.agreement_of(&pawn).ok_or(Refused::NotPending)?.id();
        self.coordinate(|haul, facts| haul.retract(facts, id))
    }

    fn terms(&self, pawn: PawnId, offer: &Offer) -> Result<Terms, Diagnostic> {
        let Offer { quantity, trips, .. } = *offer;
        let stack = self.facts().pile_or_hint(&offer.stack, "stack")?;
        let cell = match &offer.cell {
            Some(name) => self.facts().cell_for(stack, name)?,
            None => self.pick_cell(pawn, stack, quantity.saturating_mul(trips))?,
        };
        let time_limit = offer.time_limit.unwrap_or(self.plan.planner.time_limit);
        Ok(Terms { stack, cell, quantity, trips, time_limit })
    }

    /// The best cell with room for `units`; failing that the best of all, so that the refusal can
    /// say how much room there is.
    fn pick_cell(&self, pawn: PawnId, stack: PileId, units: u32) -> Result<PileId, Diagnostic> {
        let facts = self.facts();
        let from = facts.pile(stack);
        let cells = (self.plan.cells[from.item.0 as usize].iter().copied())
            .filter(|&cell| self.plan.grid.connects(from.at, facts.pile(cell).at));
        let roomy = cells.clone().filter(|&cell| self.believed(pawn, stack, cell).1 >= units);
        self.best_cell(stack, roomy).or_else(|| self.best_cell(stack, cells)).ok_or_else(|| {
            let message =
                format!("no cell within reach is a better place for `{}`", facts.pile_name(stack));
            Diagnostic::error("no_cell", message).with_hint(format!(
                "add a stockpile for {}, or raise its priority",
                facts.item_name(stack)
            ))
        })
    }
}

fn diagnose(refused: Refused) -> Diagnostic {
    let (code, hint) = match refused {
        Refused::OutOfBounds(_) => ("out_of_bounds", "the colony's `[limits]` set these bounds"),
        Refused::Busy(_) => ("pawn_busy", "wait for that agreement to end"),
        Refused::Unfit(_) => ("pawn_unfit", "left alone, it will see to that"),
        Refused::Supply { .. } => ("short_supply", "offer fewer units or fewer trips"),
        Refused::Room { .. } => ("short_room", "offer fewer units or trips, or name another cell"),
        Refused::AllowanceSpent => ("allowance_spent", "`calls_max` under `[limits]` sets it"),
        Refused::NotAgreed => ("not_agreed", "an offer that is still pending can be retracted"),
        _ => ("not_pending", "once a pawn has consented, only it can withdraw"),
    };
    Diagnostic::error(code, refused.to_string()).with_hint(hint)
}
