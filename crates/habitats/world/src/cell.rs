//! What changes about one cell.

use crewlab_experiment::{Cell, Heading, Point, Port, Slot, Spark, SparkId, TokenId};
use crewlab_rules::{Place, Senses};

use crate::grid::{Grid, Station};

/// What every turn of a cell reads. A large world visits its cells in random order, so this is
/// small, and what few turns need is kept apart in a `Load`.
#[derive(Clone, Copy, Debug)]
pub struct LiveCell {
    /// The only copy of heading and memory. It also says what is held, and what is underfoot.
    pub(crate) senses: Senses,
    pub(crate) position: Point,
    /// The position in its list of the station that `senses` names.
    station: u16,
    /// One bit for each slot that has evidence.
    pub(crate) witnessed: u8,
    pub(crate) mobile: bool,
}

const _: () = assert!(size_of::<LiveCell>() == 16);

/// The ids of what a cell holds. Each means something only while its [`LiveCell`] says so.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Load {
    pub(crate) cargo: Spark,
    pub(crate) material: TokenId,
    pub(crate) evidence: [SparkId; 4],
}

impl Load {
    pub(crate) const EMPTY: Self = Self {
        cargo: Spark { id: SparkId(0), bit: false },
        material: TokenId(0),
        evidence: [SparkId(0); 4],
    };
}

impl LiveCell {
    pub(crate) fn new(declared: &Cell, grid: &Grid) -> Self {
        let senses = Senses::default().with_heading(declared.heading);
        let (position, mobile) = (declared.position, declared.mobile);
        let mut cell = Self { senses, position, station: 0, witnessed: 0, mobile };
        cell.stand(declared.position, grid.station(grid.tile(declared.position)));
        Slot::ALL.into_iter().for_each(|slot| cell.write(slot, declared.memory[slot.index()]));
        cell
    }

    /// All that it senses, except which ways are blocked.
    #[inline]
    pub fn senses(&self) -> Senses {
        self.senses
    }

    /// Its tile.
    #[inline]
    pub fn position(&self) -> Point {
        self.position
    }

    /// Whether it can move.
    #[inline]
    pub fn is_mobile(&self) -> bool {
        self.mobile
    }

    /// Sets a byte of memory, and clears its evidence.
    #[inline]
    pub fn write(&mut self, slot: Slot, value: u8) {
        self.senses = self.senses.with_memory(slot, value);
        self.witnessed &= !(1 << slot.index());
    }

    /// Clears all of its memory and evidence.
    pub fn forget(&mut self) {
        Slot::ALL.into_iter().for_each(|slot| self.write(slot, 0));
    }

    /// Turns it.
    #[inline]
    pub fn face(&mut self, heading: Heading) {
        self.senses = self.senses.with_heading(heading);
    }

    /// Sets what it senses at `port`.
    #[inline]
    pub fn hear(&mut self, port: Port, bit: Option<bool>) {
        self.senses = self.senses.with_message(port, bit);
    }

    #[inline]
    pub(crate) fn station(&self) -> (Place, usize) {
        (self.senses.place(), self.station.into())
    }

    #[inline]
    pub(crate) fn stand(&mut self, position: Point, (place, station): Station) {
        (self.position, self.station) = (position, station);
        self.senses = self.senses.with_place(place);
    }
}
