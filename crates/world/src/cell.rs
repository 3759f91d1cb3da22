//! What changes about one cell.

use std::hash::Hasher;

use crewlab_experiment::{Cell, Heading, Point, Port, Slot, Spark, SparkId, TokenId};
use crewlab_rules::Senses;

use crate::grid::{Grid, Station};

/// A cell's place, memory and load. It fills one cache line, since a large world visits its cells
/// in random order.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct LiveCell {
    /// The only copy of heading and memory, and a mirror of the fields below.
    senses: Senses,
    position: Point,
    station: Station,
    cargo: Option<Spark>,
    material: Option<TokenId>,
    evidence: [Option<SparkId>; 4],
}

const _: () = assert!(size_of::<LiveCell>() == 64);

impl LiveCell {
    pub(crate) fn new(declared: &Cell, grid: &Grid) -> Self {
        let mut cell = Self {
            senses: Senses::default().with_heading(declared.heading),
            position: declared.position,
            station: Station::None,
            cargo: None,
            material: None,
            evidence: [None; 4],
        };
        cell.stand(declared.position, grid.station(grid.tile(declared.position)));
        for slot in Slot::ALL {
            cell.write(slot, declared.memory[slot.index()], None);
        }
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

    /// The spark that it carries.
    #[inline]
    pub fn cargo(&self) -> Option<Spark> {
        self.cargo
    }

    /// The token that it holds.
    #[inline]
    pub fn material(&self) -> Option<TokenId> {
        self.material
    }

    /// The provenance of each byte of memory.
    #[inline]
    pub fn evidence(&self) -> &[Option<SparkId>; 4] {
        &self.evidence
    }

    /// Sets a byte of memory, and its provenance.
    #[inline]
    pub fn write(&mut self, slot: Slot, value: u8, evidence: Option<SparkId>) {
        self.senses = self.senses.with_memory(slot, value);
        self.evidence[slot.index()] = evidence;
    }

    /// Clears all of its memory and provenance.
    pub fn forget(&mut self) {
        Slot::ALL.into_iter().for_each(|slot| self.write(slot, 0, None));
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

    /// Gives it a token, or takes one away.
    #[inline]
    pub fn hold(&mut self, material: Option<TokenId>) {
        self.material = material;
        self.senses = self.senses.with_material(material.is_some());
    }

    #[inline]
    pub(crate) fn station(&self) -> Station {
        self.station
    }

    #[inline]
    pub(crate) fn stand(&mut self, position: Point, station: Station) {
        (self.position, self.station) = (position, station);
        self.senses = self.senses.with_place(station.place());
    }

    #[inline]
    pub(crate) fn carry(&mut self, cargo: Option<Spark>) {
        self.cargo = cargo;
        self.senses = self.senses.with_cargo(cargo.is_some());
    }

    /// A spark's id fixes its bit, and messages expire before the cell next acts.
    #[inline]
    pub(crate) fn write_key(&self, mobile: bool, key: &mut impl Hasher) {
        let [a, b, c, d] = self.evidence.map(|spark| spark.map(u32::from));
        let held = [self.cargo.map(|spark| spark.id.0), self.material.map(u32::from), a, b, c, d];
        let flag = |flags: u8, id: &Option<u32>| flags << 1 | u8::from(id.is_some());
        key.write_u8(held.iter().fold(self.senses.heading() as u8, flag));
        key.write_u32(u32::from_le_bytes(Slot::ALL.map(|slot| self.senses.memory(slot))));
        held.into_iter().flatten().for_each(|id| key.write_u32(id));
        if mobile {
            key.write_u32(self.position.x.into());
            key.write_u32(self.position.y.into());
        }
    }
}
