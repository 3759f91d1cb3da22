//! Seeded choices.

use std::ops::RangeInclusive;

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub(crate) fn any(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub(crate) fn roll(&mut self, range: RangeInclusive<u32>) -> u32 {
        range.start() + self.0.next_u32() % (range.end() - range.start() + 1)
    }

    pub(crate) fn percent(&mut self, chance: u32) -> bool {
        self.roll(0..=99) < chance
    }

    pub(crate) fn flip(&mut self) -> bool {
        self.percent(50)
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items: Vec<T> = items.into_iter().collect();
        let last = u32::try_from(items.len()).ok()?.checked_sub(1)?;
        Some(items[self.roll(0..=last) as usize])
    }

    pub(crate) fn of<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.roll(1..=N as u32) as usize - 1]
    }

    /// One of four, usually the first, so that senders and listeners meet.
    pub(crate) fn mostly_first<T: Copy>(&mut self, items: [T; 4]) -> T {
        if self.percent(65) { items[0] } else { self.of(items) }
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for end in 1..items.len() {
            items.swap(end, self.roll(0..=end as u32) as usize);
        }
    }
}
