//! What changes about one cell.

use std::hash::Hasher;

use crewlab_experiment::{Cell, Heading, Point, Port, Slot, Spark, SparkId, TokenId};
use crewlab_rules::{Condition, Place, Senses};

use crate::Physics;
use crate::grid::{Grid, Station};

/// What every turn of a cell reads. A large world visits its cells in random order, so this is
/// small, and what few turns need is kept apart in a `Load`.
#[derive(Clone, Copy, Debug)]
pub struct LiveCell {
    /// The only copy of heading and memory. It also says what is held, and what is underfoot.
    senses: Senses,
    position: Point,
    /// The position in its list of the station that `senses` names.
    station: u16,
    /// One bit for each slot that has evidence.
    witnessed: u8,
    mobile: bool,
}

const _: () = assert!(size_of::<LiveCell>() == 16);

/// The ids of what a cell holds. Each means something only while its [`LiveCell`] says so.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Load {
    cargo: Spark,
    material: TokenId,
    evidence: [SparkId; 4],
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

impl Physics {
    /// The spark that a cell carries.
    #[inline(always)]
    pub fn cargo(&self, cell: usize) -> Option<Spark> {
        self.cells[cell]
            .senses
            .satisfy(Condition::Carrying { value: true })
            .then(|| self.loads[cell].cargo)
    }

    /// The token that a cell holds.
    #[inline(always)]
    pub fn material(&self, cell: usize) -> Option<TokenId> {
        self.cells[cell]
            .senses
            .satisfy(Condition::HasMaterial { value: true })
            .then(|| self.loads[cell].material)
    }

    /// The provenance of one byte of a cell's memory.
    #[inline(always)]
    pub fn evidence(&self, cell: usize, slot: Slot) -> Option<SparkId> {
        (self.cells[cell].witnessed >> slot.index() & 1 == 1)
            .then(|| self.loads[cell].evidence[slot.index()])
    }

    /// Gives a byte of a cell's memory its provenance, until it is next written.
    #[inline(always)]
    pub fn witness(&mut self, cell: usize, slot: Slot, spark: SparkId) {
        self.cells[cell].witnessed |= 1 << slot.index();
        self.loads[cell].evidence[slot.index()] = spark;
    }

    /// Gives a cell a token, or takes one away.
    pub fn hold(&mut self, cell: usize, material: Option<TokenId>) {
        self.cells[cell].senses = self.cells[cell].senses.with_material(material.is_some());
        material.into_iter().for_each(|token| self.loads[cell].material = token);
    }

    #[inline(always)]
    pub(crate) fn carry(&mut self, cell: usize, cargo: Option<Spark>) {
        self.cells[cell].senses = self.cells[cell].senses.with_cargo(cargo.is_some());
        cargo.into_iter().for_each(|spark| self.loads[cell].cargo = spark);
    }

    /// A spark's id fixes its bit, and messages expire before the cell next acts.
    #[inline]
    pub(crate) fn write_cell_key(&self, cell: usize, key: &mut impl Hasher) {
        let LiveCell { senses, position, witnessed, mobile, .. } = self.cells[cell];
        let (cargo, material) = (self.cargo(cell), self.material(cell));
        let held = u8::from(cargo.is_some()) << 1 | u8::from(material.is_some());
        key.write_u8(witnessed << 4 | held << 2 | senses.heading() as u8);
        key.write_u32(u32::from_le_bytes(Slot::ALL.map(|slot| senses.memory(slot))));
        cargo.into_iter().for_each(|spark| key.write_u32(spark.id.0));
        material.into_iter().for_each(|token| key.write_u32(token.0));
        if witnessed != 0 {
            Slot::ALL
                .into_iter()
                .filter_map(|slot| self.evidence(cell, slot))
                .for_each(|spark| key.write_u32(spark.0));
        }
        if mobile {
            key.write_u32(position.x.into());
            key.write_u32(position.y.into());
        }
    }
}
