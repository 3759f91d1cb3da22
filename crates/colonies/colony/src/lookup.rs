//! Finding pawns, stacks and cells by the names that files, orders and faults use.

use crewlab_source::{Diagnostic, suggest};

use crate::plan::{PawnId, PileId, Plan};
use crate::site::Facts;

impl Plan {
    pub(crate) fn pawn_named(&self, name: &str) -> Result<PawnId, Diagnostic> {
        self.pawn_ids.get(name).copied().ok_or_else(|| {
            Diagnostic::error("unknown_pawn", format!("there is no pawn `{name}`"))
                .with_hint(suggest(name, self.pawns.iter().map(|pawn| pawn.name.as_str())))
        })
    }
}

impl Facts<'_> {
    fn pile_named(self, name: &str) -> Option<PileId> {
        let mut dropped = self.every_pile().skip(self.plan.piles.len());
        let declared = self.plan.pile_ids.get(name).copied();
        declared.or_else(|| dropped.find(|&id| self.pile_name(id) == name))
    }

    pub(crate) fn pile_or_hint(self, name: &str, what: &str) -> Result<PileId, Diagnostic> {
        self.pile_named(name).ok_or_else(|| {
            let names: Vec<_> = self.every_pile().map(|id| self.pile_name(id)).collect();
            Diagnostic::error("unknown_place", format!("there is no {what} `{name}`"))
                .with_hint(suggest(name, names.iter().map(AsRef::as_ref)))
        })
    }

    /// The cell called `name`, if goods from `stack` may go there.
    pub(crate) fn cell_for(self, stack: PileId, name: &str) -> Result<PileId, Diagnostic> {
        let cell = self.pile_or_hint(name, "cell")?;
        let (from, to) = (self.pile(stack), self.pile(cell));
        let problem = if from.feeds(to) {
            return Ok(cell);
        } else if to.capacity == 0 {
            format!("`{name}` is a loose stack, not a storage cell")
        } else if from.item != to.item {
            format!("`{name}` stores {}, not {}", self.item_name(cell), self.item_name(stack))
        } else {
            format!("`{name}` has no higher priority than `{}`", self.pile_name(stack))
        };
        Err(Diagnostic::error("unsuitable_cell", problem)
            .with_hint("goods move only to a cell for that item, of a higher priority"))
    }
}
