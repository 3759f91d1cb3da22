//! The physical colony: where pawns and goods are. It knows nothing of agreements.

use std::borrow::Cow;

use crewlab_haul::{Need, Needs, Tick, World};

use crate::grid::Position;
use crate::nearby::Nearby;
use crate::plan::{ItemId, Job, PawnId, Pile, PileId, Plan};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub(crate) tick: Tick,
    pub(crate) pawns: Vec<Pawn>,
    /// Units in each pile.
    pub(crate) quantities: Vec<u32>,
    /// The piles after the declared ones: at most one for each tile and item.
    dropped: Vec<Pile>,
    dropped_nearby: Nearby<PileId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pawn {
    pub(crate) at: Position,
    pub(crate) food: u8,
    pub(crate) rest: u8,
    pub(crate) doing: Doing,
    pub(crate) cargo: Option<(ItemId, u32)>,
    /// The steps still to take, last first.
    pub(crate) route: Vec<Position>,
    pub(crate) script_used: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Doing {
    Nothing,
    Hauling(Job),
    /// Walking to food or a bed, and then eating or sleeping.
    Tending(Need),
}

impl Pawn {
    pub(crate) fn needs(&self) -> Needs {
        Needs::new(self.food, self.rest)
    }

    pub(crate) fn level(&mut self, need: Need) -> &mut u8 {
        if need == Need::Food { &mut self.food } else { &mut self.rest }
    }

    pub(crate) fn carrying(&self) -> u32 {
        self.cargo.map_or(0, |(_, quantity)| quantity)
    }
}

impl Site {
    pub(crate) fn new(plan: &Plan) -> Self {
        let pawns = plan.pawns.iter().map(|character| Pawn {
            at: character.home,
            food: character.food,
            rest: character.rest,
            doing: Doing::Nothing,
            cargo: None,
            route: Vec::new(),
            script_used: 0,
        });
        Self {
            tick: 0,
            pawns: pawns.collect(),
            quantities: plan.piles.iter().map(|declared| declared.quantity).collect(),
            dropped: Vec::new(),
            dropped_nearby: Nearby::default(),
        }
    }

    pub(crate) fn pawn_mut(&mut self, pawn: PawnId) -> &mut Pawn {
        &mut self.pawns[pawn.0 as usize]
    }

    pub(crate) fn quantity_mut(&mut self, pile: PileId) -> &mut u32 {
        &mut self.quantities[pile.0 as usize]
    }

    /// Leaves goods on the floor, and says in which stack.
    pub(crate) fn drop_at(
        &mut self,
        plan: &Plan,
        at: Position,
        item: ItemId,
        units: u32,
    ) -> PileId {
        let here = self.dropped_nearby.within(at, 0).map(|(_, id)| id);
        let known = { here }.find(|&id| Facts { plan, site: self }.pile(id).item == item);
        let id = known.unwrap_or_else(|| {
            let id = PileId(self.quantities.len() as u32);
            self.quantities.push(0);
            self.dropped.push(Pile { at, item, capacity: 0, priority: 0 });
            self.dropped_nearby.insert(at, id);
            id
        });
        *self.quantity_mut(id) += units;
        id
    }
}

/// The site together with its plan: all that can be looked at.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) site: &'a Site,
}

impl<'a> Facts<'a> {
    pub(crate) fn pawn(self, pawn: PawnId) -> &'a Pawn {
        &self.site.pawns[pawn.0 as usize]
    }

    pub(crate) fn pawn_name(self, pawn: PawnId) -> &'a str {
        &self.plan.character(pawn).name
    }

    pub(crate) fn pile(self, id: PileId) -> &'a Pile {
        match self.plan.piles.get(id.0 as usize) {
            Some(declared) => &declared.pile,
            None => &self.site.dropped[id.0 as usize - self.plan.piles.len()],
        }
    }

    pub(crate) fn quantity(self, id: PileId) -> u32 {
        self.site.quantities[id.0 as usize]
    }

    pub(crate) fn item_name(self, id: PileId) -> &'a str {
        self.plan.item(self.pile(id).item)
    }

    /// Cargo that was put down is called `ITEM@X,Y`; a declared name has no `@`.
    pub(crate) fn pile_name(self, id: PileId) -> Cow<'a, str> {
        match self.plan.piles.get(id.0 as usize) {
            Some(declared) => Cow::Borrowed(&declared.name),
            None => {
                let Position { x, y } = self.pile(id).at;
                Cow::Owned(format!("{}@{x},{y}", self.item_name(id)))
            }
        }
    }

    pub(crate) fn every_pile(self) -> impl Iterator<Item = PileId> + use<> {
        (0..self.site.quantities.len() as u32).map(PileId)
    }

    /// The piles that a pawn at `at` can see and walk to.
    pub(crate) fn piles_near(self, at: Position) -> impl Iterator<Item = PileId> {
        let sight = self.plan.planner.sight;
        (self.plan.piles_nearby.within(at, sight))
            .chain(self.site.dropped_nearby.within(at, sight))
            .filter(move |&(there, _)| self.plan.grid.connects(at, there))
            .map(|(_, id)| id)
    }

    /// Units of each item, in piles and in hand.
    pub(crate) fn census(self) -> Vec<u64> {
        let piled = self.every_pile().map(|id| (self.pile(id).item, self.quantity(id)));
        let mut units = vec![0; self.plan.items.len()];
        for (item, quantity) in piled.chain(self.site.pawns.iter().filter_map(|pawn| pawn.cargo)) {
            units[item.0 as usize] += u64::from(quantity);
        }
        units
    }
}

impl World<PawnId, PileId, PileId> for Facts<'_> {
    fn now(&self) -> Tick {
        self.site.tick
    }

    fn supply(&self, stack: &PileId) -> u32 {
        self.quantity(*stack)
    }

    fn room(&self, cell: &PileId) -> u32 {
        self.pile(*cell).capacity.saturating_sub(self.quantity(*cell))
    }

    fn needs(&self, pawn: &PawnId) -> Needs {
        self.pawn(*pawn).needs()
    }
}
