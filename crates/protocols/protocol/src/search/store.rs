//! Every state reached, in a few bytes each.

use prefetch_index::prefetch_index;

use crate::machine::members;

/// The most states that can be numbered.
pub(super) const STATES_MAX: usize = u32::MAX as usize - 1;

/// How many keys are fetched from memory before the first of them is needed.
const AHEAD: usize = 16;

/// Packs a row into a key, which holds all of it.
///
/// A column has only as many bits as its numbers need so far. When it needs more it takes them from
/// the end of the key, where every older key has zeros, so that no key ever has to be packed again.
pub(super) struct Packing {
    /// For each column, the place in a key of each pair of its bits, lowest first.
    columns: Vec<Vec<u16>>,
    /// For each place in a key, its column and the shift within that.
    places: Vec<(u8, u8)>,
}

impl Packing {
    const PLACES_PER_WORD: usize = 16;

    pub(super) fn new(columns: usize) -> Self {
        Self { columns: vec![Vec::new(); columns], places: Vec::new() }
    }

    /// The length of a key.
    pub(super) fn words(&self) -> usize {
        self.places.len().div_ceil(Self::PLACES_PER_WORD).max(1)
    }

    /// Makes room in `column` for the numbers below `count`.
    pub(super) fn fit(&mut self, column: usize, count: usize) {
        let places = &mut self.columns[column];
        while (count as u64) > 1 << (2 * places.len()) {
            self.places.push((column as u8, 2 * places.len() as u8));
            places.push(self.places.len() as u16 - 1);
        }
    }

    #[inline]
    pub(super) fn unpack(&self, key: &[u32], row: &mut [u32]) {
        row.fill(0);
        for (word, places) in key.iter().zip(self.places.chunks(Self::PLACES_PER_WORD)) {
            let mut word = *word;
            for (column, shift) in places {
                row[usize::from(*column)] |= (word & 3) << shift;
                word >>= 2;
            }
        }
    }

    /// Turns the key of `before` into that of `after`, which differs only in the columns `changed`.
    #[inline]
    pub(super) fn repack(&self, key: &mut [u32], before: &[u32], after: &[u32], changed: u128) {
        for column in members(changed) {
            let mut difference = before[column] ^ after[column];
            for place in &self.columns[column] {
                let place = usize::from(*place);
                key[place / Self::PLACES_PER_WORD] ^=
                    (difference & 3) << (2 * (place % Self::PLACES_PER_WORD));
                difference >>= 2;
            }
        }
    }
}

/// A set of keys, numbered in the order that they were added.
pub(super) struct Store {
    keys: Vec<u32>,
    words: usize,
    len: usize,
    /// Open addressing. A slot is 0, or has a key's number plus one under the `number_mask` and
    /// spare bits of its hash above, which save most comparisons of whole keys.
    slots: Vec<u32>,
    number_mask: u32,
}

impl Store {
    pub(super) fn new() -> Self {
        Self { keys: Vec::new(), words: 1, len: 0, slots: vec![0; 15], number_mask: 15 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The memory that it may hold after it next grows.
    pub(super) fn bytes(&self) -> usize {
        4 * self.keys.len() + 4 * self.slots.len().max(Self::slots_for(self.len))
    }

    #[inline]
    pub(super) fn key(&self, number: usize) -> &[u32] {
        &self.keys[number * self.words..][..self.words]
    }

    /// Lengthens every key to `words`, with zeros.
    pub(super) fn widen(&mut self, words: usize) {
        let old = std::mem::replace(&mut self.words, words);
        if old < words {
            self.keys.resize(self.len * words, 0);
            for number in (0..self.len).rev() {
                self.keys.copy_within(number * old..(number + 1) * old, number * words);
                self.keys[number * words + old..(number + 1) * words].fill(0);
            }
        }
    }

    pub(super) fn find(&self, key: &[u32]) -> Option<usize> {
        self.probe(key, hash(key)).ok()
    }

    /// Adds those of `keys` that are new, in order, and calls `added` with the place of each.
    pub(super) fn extend(&mut self, keys: &[u32], hashes: &[u64], mut added: impl FnMut(usize)) {
        if 5 * (self.len + hashes.len()) > 4 * self.slots.len() {
            self.grow(self.len + hashes.len());
        }
        for (place, (key, hash)) in keys.chunks_exact(self.words).zip(hashes).enumerate() {
            if let Some(later) = hashes.get(place + AHEAD) {
                prefetch_index(&self.slots, self.home(*later));
            }
            if let Err(slot) = self.probe(key, *hash) {
                self.keys.extend_from_slice(key);
                self.len += 1;
                self.slots[slot] = *hash as u32 & !self.number_mask | self.len as u32;
                added(place);
            }
        }
    }

    /// The number of `key`, or else the empty slot where it belongs.
    #[inline]
    fn probe(&self, key: &[u32], hash: u64) -> Result<usize, usize> {
        let mut slot = self.home(hash);
        loop {
            let entry = self.slots[slot];
            if entry == 0 {
                return Err(slot);
            }
            if (entry ^ hash as u32) & !self.number_mask == 0 {
                let number = (entry & self.number_mask) as usize - 1;
                if self.key(number).iter().zip(key).all(|(one, other)| one == other) {
                    return Ok(number);
                }
            }
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    fn slots_for(keys: usize) -> usize {
        keys * 5 / 2
    }

    /// The old slots are freed first, since the keys alone can fill the new ones.
    fn grow(&mut self, keys: usize) {
        self.slots = Vec::new();
        self.slots = vec![0; Self::slots_for(keys)];
        self.number_mask = u32::try_from(self.slots.len())
            .map_or(u32::MAX, |most| u32::MAX >> most.leading_zeros());
        let mut hashes = Vec::new();
        for start in (0..self.len).step_by(4 * AHEAD) {
            hashes.clear();
            hashes.extend(
                (start..self.len.min(start + 4 * AHEAD)).map(|number| hash(self.key(number))),
            );
            hashes.iter().for_each(|hash| prefetch_index(&self.slots, self.home(*hash)));
            for (hash, number) in hashes.iter().zip(start as u32 + 1..) {
                let mut slot = self.home(*hash);
                while self.slots[slot] != 0 {
                    slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
                }
                self.slots[slot] = *hash as u32 & !self.number_mask | number;
            }
        }
    }
}

/// Only chooses a slot. Zeros at the end of a key do not change it, so keys can be widened in place.
#[inline]
pub(super) fn hash(key: &[u32]) -> u64 {
    let mix = |value: u64| {
        let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    mix(key.iter().rev().fold(0, |hash, word| mix(hash ^ u64::from(*word))))
}
