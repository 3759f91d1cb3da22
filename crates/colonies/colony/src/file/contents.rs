//! The pawns, stacks and stockpiles of a colony file.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_source::Diagnostic;

use super::TICKS_MAX;
use super::checker::Checker;
use super::syntax::{self, File, Name};
use crate::grid::Position;
use crate::plan::{DeclaredPawn, DeclaredPile, ItemId, PawnId, Pile, PileId, Plan};

/// The most pawns, and the most stacks and cells together.
const THINGS_MAX: usize = 65_535;
/// In one stack or cell, so that all the goods of a colony together fit in 32 bits.
const UNITS_MAX: u32 = 60_000;

struct PlanBuilder<'a, 'b> {
    checker: &'a mut Checker<'b>,
    plan: &'a mut Plan,
    item_ids: BTreeMap<String, ItemId>,
    storage_tiles: BTreeSet<Position>,
}

pub(super) fn read(checker: &mut Checker<'_>, file: &File, plan: &mut Plan) {
    let pawns = file.pawns.get_ref();
    if pawns.is_empty() || pawns.len() > THINGS_MAX {
        let message = format!("there are {} pawns", pawns.len());
        let hint = format!("a colony has 1 to {THINGS_MAX}");
        return checker.refuse(file.pawns.span(), "out_of_range", &message, &hint);
    }
    let mut builder =
        PlanBuilder { checker, plan, item_ids: BTreeMap::new(), storage_tiles: BTreeSet::new() };
    pawns.iter().for_each(|pawn| builder.pawn(pawn));
    file.stacks.iter().for_each(|stack| builder.stack(stack));
    file.stockpiles.iter().for_each(|stockpile| builder.stockpile(stockpile));
}

impl PlanBuilder<'_, '_> {
    fn pawn(&mut self, pawn: &syntax::Pawn) {
        let (checker, limits) = (&mut *self.checker, &self.plan.limits);
        let character = DeclaredPawn {
            name: checker.name(&pawn.name),
            persona: pawn.persona.clone(),
            home: checker.floor(&self.plan.grid, &pawn.at),
            food: checker.or("food", &pawn.food, 0..=100, 100),
            rest: checker.or("rest", &pawn.rest, 0..=100, 100),
            quantity_max: checker.or(
                "quantity_max",
                &pawn.quantity_max,
                1..=UNITS_MAX,
                limits.quantity_max,
            ),
            trips_max: checker.or("trips_max", &pawn.trips_max, 0..=1_000, limits.trips_max),
            think_ticks: checker.or("think_ticks", &pawn.think_ticks, 1..=TICKS_MAX, 2),
            script: pawn.script.clone(),
        };
        let id = PawnId(self.plan.pawns.len() as u32);
        if self.plan.pawn_ids.insert(character.name.clone(), id).is_some() {
            checker.report(pawn.name.span(), taken("pawn", &character.name));
        }
        self.plan.pawns.push(character);
    }

    fn stack(&mut self, stack: &syntax::Stack) {
        let name = self.checker.name(&stack.name);
        let item = stack.item.as_ref().map_or_else(|| name.clone(), |item| self.checker.name(item));
        let (item, at) = (self.item(item), self.checker.floor(&self.plan.grid, &stack.at));
        let quantity = self.checker.number("quantity", &stack.quantity, 1..=UNITS_MAX);
        if self.has_room_for(1, &stack.name) {
            let pile = Pile { at, item, capacity: 0, priority: 0 };
            self.pile(&stack.name, DeclaredPile { name, quantity, pile });
        }
    }

    fn stockpile(&mut self, stockpile: &syntax::Stockpile) {
        let checker = &mut *self.checker;
        let (name, item) = (checker.name(&stockpile.name), checker.name(&stockpile.item));
        let corner = checker.floor(&self.plan.grid, &stockpile.at);
        let (width, height) = stockpile.size.as_ref().map_or((1, 1), |size| checker.size(size));
        let capacity = checker.number("capacity", &stockpile.capacity, 1..=UNITS_MAX);
        let quantity = checker.or("stored", &stockpile.stored, 0..=capacity, 0);
        let priority = checker.or("priority", &stockpile.priority, 1..=u8::MAX, 1);
        let (item, cells) = (self.item(item), usize::from(width) * usize::from(height));
        if self.checker.is_full() || !self.has_room_for(cells, &stockpile.name) {
            return;
        }
        let tiles = (0..height)
            .flat_map(|y| (0..width).map(move |x| Position { x: corner.x + x, y: corner.y + y }));
        for (number, at) in (1..).zip(tiles) {
            // The corner has been checked, and reported if it is a wall.
            let is_floor = at == corner || self.plan.grid.is_floor(at);
            if !is_floor || !self.storage_tiles.insert(at) {
                let what =
                    if is_floor { "is in another stockpile" } else { "is a wall or off the map" };
                let message = format!("its tile [{}, {}] {what}", at.x, at.y);
                let (span, hint) = (stockpile.at.span(), "move it, or change its `size`");
                return self.checker.refuse(span, "invalid_stockpile", &message, hint);
            }
            let name = if cells == 1 { name.clone() } else { format!("{name}-{number}") };
            let pile = Pile { at, item, capacity, priority };
            let id = self.pile(&stockpile.name, DeclaredPile { name, quantity, pile });
            self.plan.cells[item.0 as usize].push(id);
        }
    }

    fn has_room_for(&mut self, piles: usize, name: &Name) -> bool {
        let fits = self.plan.piles.len() + piles <= THINGS_MAX;
        if !fits {
            let message = format!("a colony has at most {THINGS_MAX} stacks and cells");
            self.checker.refuse(
                name.span(),
                "input_limit",
                &message,
                "use fewer, with more in each",
            );
        }
        fits
    }

    fn pile(&mut self, written: &Name, declared: DeclaredPile) -> PileId {
        let id = PileId(self.plan.piles.len() as u32);
        if self.plan.pile_ids.insert(declared.name.clone(), id).is_some() {
            self.checker.report(written.span(), taken("stack or cell", &declared.name));
        }
        self.plan.piles_nearby.insert(declared.pile.at, id);
        self.plan.piles.push(declared);
        id
    }

    fn item(&mut self, name: String) -> ItemId {
        *self.item_ids.entry(name).or_insert_with_key(|name| {
            self.plan.items.push(name.clone());
            self.plan.cells.push(Vec::new());
            ItemId(self.plan.items.len() as u32 - 1)
        })
    }
}

fn taken(what: &str, name: &str) -> Diagnostic {
    Diagnostic::error("duplicate_name", format!("another {what} is called `{name}`"))
        .with_hint("give each its own name")
}
