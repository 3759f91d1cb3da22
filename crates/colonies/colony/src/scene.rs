//! A colony as it can be drawn or listed.

use crewlab_haul::{Need, Stage};
use serde::Serialize;

use crate::NamedTerms;
use crate::grid::Position;
use crate::plan::{Coordinator, PawnId, PileId, Plan};
use crate::site::{Doing, Facts};

/// Where everything is at one tick. Tiles are `[x, y]`, from the top left.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Scene {
    /// The tick.
    pub tick: u64,
    /// Every pawn, in the file's order.
    pub pawns: Vec<PawnView>,
    /// Every stack and storage cell, empty ones too. Each keeps its place; cargo that is put down
    /// joins at the end.
    pub piles: Vec<PileView>,
    /// Every hold, oldest first.
    pub holds: Vec<HoldView>,
}

/// A pawn in a [`Scene`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PawnView {
    /// Its name.
    pub name: String,
    /// Its tile.
    pub at: [u16; 2],
    /// Percent fed.
    pub food: u8,
    /// Percent rested.
    pub rest: u8,
    /// `idle`, `deciding`, `waiting` (for a dispatch), `fetching`, `carrying`, `eating` or `sleeping`.
    pub doing: &'static str,
    /// Units in its hands.
    pub carrying: u32,
    /// Its open agreement, such as `a1`.
    pub agreement: Option<String>,
    /// Whether it has consented to that. If not, it is only an offer or a counter.
    #[serde(skip)]
    pub has_consented: bool,
    /// The terms of that agreement.
    pub terms: Option<NamedTerms>,
    /// How many of those trips are completed.
    pub trips_completed: u32,
}

/// A stack or a storage cell in a [`Scene`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PileView {
    /// What offers call it.
    pub name: String,
    /// What lies there.
    pub item: String,
    /// Its tile.
    pub at: [u16; 2],
    /// Units there now.
    pub quantity: u32,
    /// The most that it stores; `None` for a loose stack.
    pub capacity: Option<u32>,
}

/// A hold in a [`Scene`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HoldView {
    /// Whose it is.
    pub pawn: String,
    /// The stack's name.
    pub stack: String,
    /// Units held there.
    pub supply: u32,
    /// The cell's name.
    pub cell: String,
    /// Room held there.
    pub room: u32,
    /// The tick at which it lapses.
    pub expires: u64,
}

/// The part of a colony that never changes, row by row.
pub(crate) fn map(plan: &Plan) -> Vec<String> {
    let tile = |x, y| if plan.grid.is_floor(Position { x, y }) { b'.' } else { b'#' };
    let row = |y| Vec::from_iter((0..plan.grid.width).map(|x| tile(x, y)));
    let mut rows = Vec::from_iter((0..plan.grid.height).map(row));
    for (at, need) in plan.amenities.all() {
        rows[usize::from(at.y)][usize::from(at.x)] = if need == Need::Food { b'F' } else { b'B' };
    }
    rows.into_iter().map(|row| row.into_iter().map(char::from).collect()).collect()
}

impl Scene {
    pub(crate) fn of(facts: Facts<'_>, haul: &Coordinator) -> Self {
        let holds = haul.holds().map(|hold| HoldView {
            pawn: facts.pawn_name(hold.pawn).to_owned(),
            stack: facts.pile_name(hold.stack).into_owned(),
            supply: hold.supply,
            cell: facts.pile_name(hold.cell).into_owned(),
            room: hold.room,
            expires: hold.expires,
        });
        Self {
            tick: facts.site.tick,
            pawns: facts.plan.every_pawn().map(|id| PawnView::of(facts, haul, id)).collect(),
            piles: facts.every_pile().map(|id| PileView::of(facts, id)).collect(),
            holds: holds.collect(),
        }
    }
}

impl PawnView {
    fn of(facts: Facts<'_>, haul: &Coordinator, id: PawnId) -> Self {
        let (pawn, agreement) = (facts.pawn(id), haul.agreement_of(&id));
        let doing = match (&pawn.doing, agreement.map(|it| it.stage())) {
            (Doing::Hauling(_), _) if pawn.cargo.is_some() => "carrying",
            (Doing::Hauling(_), _) => "fetching",
            (Doing::Tending(Need::Food), _) => "eating",
            (Doing::Tending(_), _) => "sleeping",
            (Doing::Nothing, Some(Stage::Offered | Stage::Countered)) => "deciding",
            (Doing::Nothing, Some(_)) => "waiting",
            (Doing::Nothing, None) => "idle",
        };
        Self {
            name: facts.pawn_name(id).to_owned(),
            at: pawn.at.pair(),
            food: pawn.food,
            rest: pawn.rest,
            doing,
            carrying: pawn.carrying(),
            agreement: agreement.map(|it| it.id().to_string()),
            has_consented: agreement.is_some_and(|it| it.stage() >= Stage::Agreed),
            terms: agreement.map(|it| NamedTerms::of(facts, it.terms())),
            trips_completed: agreement.map_or(0, |it| it.trips_completed()),
        }
    }
}

impl PileView {
    fn of(facts: Facts<'_>, id: PileId) -> Self {
        let pile = facts.pile(id);
        Self {
            name: facts.pile_name(id).into_owned(),
            item: facts.item_name(id).to_owned(),
            at: pile.at.pair(),
            quantity: facts.quantity(id),
            capacity: (pile.capacity > 0).then_some(pile.capacity),
        }
    }
}
