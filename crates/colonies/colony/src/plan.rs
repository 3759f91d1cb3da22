//! What a colony file declares, checked and indexed. Nothing here changes during a run.

use std::collections::BTreeMap;

use crewlab_haul::{Limits, Need, Tick};
use serde::{Deserialize, Serialize};

use crate::Answer;
use crate::grid::{Grid, Position};
use crate::nearby::Nearby;

/// A pawn's place in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct PawnId(pub(crate) u32);

/// A stack or a storage cell: the declared ones in order, then cargo as it is put down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct PileId(pub(crate) u32);

/// A kind of goods, in order of first mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ItemId(pub(crate) u32);

pub(crate) type Terms = crewlab_haul::Terms<PileId, PileId>;
pub(crate) type Job = crewlab_haul::Job<PawnId, PileId, PileId>;
pub(crate) type Hold = crewlab_haul::Hold<PawnId, PileId, PileId>;
pub(crate) type Coordinator = crewlab_haul::Coordinator<PawnId, PileId, PileId>;

#[derive(Debug)]
pub(crate) struct Plan {
    /// The file, which is what receipts and saves store.
    pub(crate) text: String,
    pub(crate) name: String,
    pub(crate) ticks: Tick,
    pub(crate) grid: Grid,
    /// Where each need can be met.
    pub(crate) amenities: Nearby<Need>,
    pub(crate) limits: Limits,
    pub(crate) planner: Planner,
    /// Ticks in which food, and rest, fall by one percent.
    pub(crate) food_ticks: Tick,
    pub(crate) rest_ticks: Tick,
    pub(crate) items: Vec<String>,
    pub(crate) pawns: Vec<DeclaredPawn>,
    pub(crate) pawn_ids: BTreeMap<String, PawnId>,
    pub(crate) piles: Vec<DeclaredPile>,
    pub(crate) pile_ids: BTreeMap<String, PileId>,
    pub(crate) piles_nearby: Nearby<PileId>,
    /// For each item, the cells that store it.
    pub(crate) cells: Vec<Vec<PileId>>,
}

#[derive(Debug)]
pub(crate) struct Planner {
    /// Whether it makes offers of its own, beside those listed.
    pub(crate) automatic: bool,
    pub(crate) offers_counters_back: bool,
    pub(crate) every: Tick,
    pub(crate) sight: u32,
    pub(crate) time_limit: Tick,
}

#[derive(Debug)]
pub(crate) struct DeclaredPawn {
    pub(crate) name: String,
    pub(crate) persona: Option<String>,
    pub(crate) home: Position,
    pub(crate) food: u8,
    pub(crate) rest: u8,
    pub(crate) quantity_max: u32,
    pub(crate) trips_max: u32,
    pub(crate) think_ticks: Tick,
    pub(crate) script: Vec<Answer>,
}

#[derive(Debug)]
pub(crate) struct DeclaredPile {
    pub(crate) name: String,
    pub(crate) quantity: u32,
    pub(crate) pile: Pile,
}

/// A place where one kind of goods lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pile {
    pub(crate) at: Position,
    pub(crate) item: ItemId,
    /// 0 for a loose stack, which takes no deliveries.
    pub(crate) capacity: u32,
    /// 0 for a loose stack.
    pub(crate) priority: u8,
}

impl Pile {
    /// Goods only ever move to a strictly higher priority, so they cannot go back and forth.
    pub(crate) fn feeds(&self, cell: &Self) -> bool {
        self.item == cell.item && self.priority < cell.priority
    }
}

impl Plan {
    pub(crate) fn character(&self, pawn: PawnId) -> &DeclaredPawn {
        &self.pawns[pawn.0 as usize]
    }

    pub(crate) fn item(&self, item: ItemId) -> &str {
        &self.items[item.0 as usize]
    }

    pub(crate) fn every_pawn(&self) -> impl Iterator<Item = PawnId> + use<> {
        (0..self.pawns.len() as u32).map(PawnId)
    }
}
