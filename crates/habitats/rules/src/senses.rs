//! All that a cell can sense about itself, in one word.

use crate::{Condition, Heading, Port, Relative, Slot, Stage};

// Memory takes bits 0 to 31. Each constant is the first bit of its field.
const MESSAGE: u32 = 32;
const MESSAGE_BIT: u32 = 36;
const BLOCKED: u32 = 40;
const HEADING: u32 = 44;
const CARRYING: u32 = 46;
const MATERIAL: u32 = 47;
const AT_SOURCE: u32 = 48;
const AT_DEPOT: u32 = 49;
const AT_BEACON: u32 = 50;
const AT_RECEIVER: u32 = 51;

/// What a cell stands on, as far as it can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// Nothing that it can sense.
    Floor,
    /// A source.
    Source,
    /// A depot.
    Depot,
    /// A beacon.
    Beacon,
}

/// What a cell senses of a building site beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// How far the building has come.
    pub stage: Stage,
    /// How often it was edited; `None` if another cell began it.
    pub edits: Option<u8>,
}

impl Site {
    /// Whether `condition`, which is about this site, holds.
    #[inline]
    pub fn satisfies(self, condition: Condition) -> bool {
        matches!(condition, Condition::AssemblyStage { stage, .. } if stage == self.stage)
            || matches!(condition, Condition::AssemblyEdits { count, .. } if Some(count) == self.edits)
    }
}

/// The facts that conditions test. The default faces north on open floor, with nothing in hand,
/// no messages and a memory of zeros.
///
/// They fit one word so that a condition is one comparison, and a decision can be looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Senses(u64);

impl Senses {
    /// How many of the low [`bits`](Self::bits) are in use.
    pub const BITS: u32 = AT_RECEIVER + 1;

    /// The byte in `slot`.
    #[inline]
    pub const fn memory(self, slot: Slot) -> u8 {
        (self.0 >> (8 * slot.index())) as u8
    }

    /// The way the cell faces.
    #[inline]
    pub const fn heading(self) -> Heading {
        Heading::from_quarters((self.0 >> HEADING) as u8)
    }

    /// The bit of the message at `port`, if one waits there.
    #[inline]
    pub const fn message(self, port: Port) -> Option<bool> {
        let shifted = self.0 >> port.index();
        if shifted >> MESSAGE & 1 == 1 { Some(shifted >> MESSAGE_BIT & 1 == 1) } else { None }
    }

    /// What the cell stands on.
    #[inline]
    pub const fn place(self) -> Place {
        match self.0 >> AT_SOURCE & 7 {
            0 => Place::Floor,
            1 => Place::Source,
            2 => Place::Depot,
            _ => Place::Beacon,
        }
    }

    /// Sets one byte of memory.
    #[inline]
    #[must_use]
    pub const fn with_memory(self, slot: Slot, value: u8) -> Self {
        self.with(8 * slot.index() as u32, 0xff, value as u64)
    }

    /// Sets the way the cell faces.
    #[inline]
    #[must_use]
    pub const fn with_heading(self, heading: Heading) -> Self {
        self.with(HEADING, 3, heading as u64)
    }

    /// Puts a message with this bit at `port`, or empties the port.
    #[inline]
    #[must_use]
    pub const fn with_message(self, port: Port, bit: Option<bool>) -> Self {
        const SET: u64 = 1 << (MESSAGE_BIT - MESSAGE);
        let heard = match bit {
            Some(bit) => 1 | (bit as u64 * SET),
            None => 0,
        };
        self.with(MESSAGE + port.index() as u32, 1 | SET, heard)
    }

    /// Says whether a step in `direction` is obstructed.
    #[inline]
    #[must_use]
    pub const fn with_blocked(self, direction: Relative, blocked: bool) -> Self {
        self.with(BLOCKED + direction as u32, 1, blocked as u64)
    }

    /// Says whether the cell holds a spark.
    #[inline]
    #[must_use]
    pub const fn with_cargo(self, carrying: bool) -> Self {
        self.with(CARRYING, 1, carrying as u64)
    }

    /// Says whether the cell holds a token.
    #[inline]
    #[must_use]
    pub const fn with_material(self, holding: bool) -> Self {
        self.with(MATERIAL, 1, holding as u64)
    }

    /// Says what the cell stands on.
    #[inline]
    #[must_use]
    pub const fn with_place(self, place: Place) -> Self {
        let bits: u64 = match place {
            Place::Floor => 0,
            Place::Source => 1 << AT_SOURCE,
            Place::Depot => 1 << AT_DEPOT | 1 << AT_RECEIVER,
            Place::Beacon => 1 << AT_BEACON | 1 << AT_RECEIVER,
        };
        self.with(AT_SOURCE, 0xf, bits >> AT_SOURCE)
    }

    /// The facts as one number, equal exactly when they are. The layout may change between
    /// releases, so it is for comparing and hashing, not for storing.
    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Whether `condition` holds. No site is in sight, so a test of one never does.
    #[inline]
    pub fn satisfy(self, condition: Condition) -> bool {
        pattern(condition).is_some_and(|(mask, wanted)| self.0 & mask == wanted)
    }

    #[inline]
    const fn with(self, first_bit: u32, mask: u64, value: u64) -> Self {
        Self(self.0 & !(mask << first_bit) | value << first_bit)
    }
}

/// The bits that `condition` reads, and what they must be.
#[inline]
pub(crate) fn pattern(condition: Condition) -> Option<(u64, u64)> {
    let (first_bit, mask, wanted) = match condition {
        Condition::Carrying { value } => (CARRYING, 1, value.into()),
        Condition::AtSource { value } => (AT_SOURCE, 1, value.into()),
        Condition::AtDepot { value } => (AT_DEPOT, 1, value.into()),
        Condition::AtBeacon { value } => (AT_BEACON, 1, value.into()),
        Condition::AtReceiver { value } => (AT_RECEIVER, 1, value.into()),
        Condition::HasMaterial { value } => (MATERIAL, 1, value.into()),
        Condition::Blocked { direction, value } => (BLOCKED + direction as u32, 1, value.into()),
        Condition::HasMessage { port, value } => (MESSAGE + port.index() as u32, 1, value.into()),
        Condition::MessageBit { port, value } => {
            let gap = MESSAGE_BIT - MESSAGE;
            (MESSAGE + port.index() as u32, 1 | 1 << gap, 1 | u64::from(value) << gap)
        }
        Condition::Memory { slot, value } => (8 * slot.index() as u32, 0xff, value.into()),
        Condition::Heading { direction } => (HEADING, 3, direction as u64),
        Condition::AssemblyStage { .. } | Condition::AssemblyEdits { .. } => return None,
    };
    Some((mask << first_bit, wanted << first_bit))
}
