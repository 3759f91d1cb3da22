//! Random choices that are the same on every machine.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

/// A stream named by a path of numbers, such as seed, island, walker and step. Each step has its
/// own, so a checkpoint holds no generator and no result depends on who ran first.
pub(crate) struct Dice(SplitMix64);

impl Dice {
    pub(crate) fn at(path: &[u64]) -> Self {
        let mix = |sum: u64, &part: &u64| SplitMix64::seed_from_u64(sum ^ part).next_u64();
        Self(SplitMix64::seed_from_u64(path.iter().fold(0, mix)))
    }

    pub(crate) fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// 0 if `bound` is.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> 64) as usize
    }

    pub(crate) fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// How much dearer a crew may be and still be accepted, by the Metropolis rule.
    pub(crate) fn allowance(&mut self, temperature: f64) -> f64 {
        let uniform = ((self.word() >> 11) + 1) as f64 / (1u64 << 53) as f64;
        -temperature * libm::log(uniform)
    }
}
