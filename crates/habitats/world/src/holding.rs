//! What cells hold: sparks, tokens and evidence.

use std::hash::Hasher;

use crewlab_experiment::{Slot, Spark, SparkId, TokenId};
use crewlab_rules::Condition;

use crate::{LiveCell, Physics};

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
