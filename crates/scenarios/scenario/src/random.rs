//! Named random streams that draw exactly what Python's `random.Random` draws.
//!
//! Jitter, and so every trace digest, depends on these draws: they must never change.

use std::fmt::Display;

use sha2::{Digest, Sha256};

const WORDS: usize = 624;

/// A 32-bit Mersenne Twister.
pub(crate) struct Stream {
    state: [u32; WORDS],
    next: usize,
    spare_normal: Option<f64>,
}

impl Stream {
    pub(crate) fn new(seed: impl Display, path: impl Display) -> Self {
        let hash = Sha256::digest(format!("{seed}|{path}"));
        let word = |at: usize| u32::from_be_bytes([0, 1, 2, 3].map(|byte| hash[at + byte]));
        let key = [word(4), word(0)];
        Self::keyed(if key[1] == 0 { &key[..1] } else { &key })
    }

    /// The reference implementation's `init_by_array`.
    fn keyed(key: &[u32]) -> Self {
        let spread = |word: u32, factor: u32| (word ^ (word >> 30)).wrapping_mul(factor);
        let mut state = [19_650_218; WORDS];
        for at in 1..WORDS {
            state[at] = spread(state[at - 1], 1_812_433_253).wrapping_add(at as u32);
        }
        let mut at = 1;
        for round in 0..2 * WORDS - 1 {
            state[at] = if round < WORDS {
                let slot = round % key.len();
                (state[at] ^ spread(state[at - 1], 1_664_525))
                    .wrapping_add(key[slot])
                    .wrapping_add(slot as u32)
            } else {
                (state[at] ^ spread(state[at - 1], 1_566_083_941)).wrapping_sub(at as u32)
            };
            at += 1;
            if at == WORDS {
                state[0] = state[WORDS - 1];
                at = 1;
            }
        }
        state[0] = 0x8000_0000;
        Self { state, next: 0, spare_normal: None }
    }

    /// Twists one word at a time, because most streams give only three or four.
    fn word(&mut self) -> u32 {
        let at = self.next;
        self.next = (at + 1) % WORDS;
        let joined = (self.state[at] & 0x8000_0000) | (self.state[self.next] & 0x7fff_ffff);
        let mut word =
            self.state[(at + 397) % WORDS] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        self.state[at] = word;
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^ (word >> 18)
    }

    /// Uniform in [0, 1).
    pub(crate) fn float(&mut self) -> f64 {
        let (high, low) = (u64::from(self.word() >> 5), u64::from(self.word() >> 6));
        ((high << 26) + low) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in `0..bound`, which must not be empty.
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        let bits = bound.ilog2() + 1;
        loop {
            let drawn = match bits {
                ..=32 => u64::from(self.word() >> (32 - bits)),
                _ => u64::from(self.word()) | u64::from(self.word() >> (64 - bits)) << 32,
            };
            if drawn < bound {
                return drawn;
            }
        }
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len() as u64) as usize]
    }

    /// A standard normal draw.
    pub(crate) fn normal(&mut self) -> f64 {
        self.spare_normal.take().unwrap_or_else(|| {
            let angle = self.float() * std::f64::consts::TAU;
            let radius = (-2.0 * libm::log(1.0 - self.float())).sqrt();
            self.spare_normal = Some(radius * libm::sin(angle));
            radius * libm::cos(angle)
        })
    }

    /// `count` of `items` without repeats; all of them, with no draw, if there are no more.
    pub(crate) fn sample<T: Copy>(&mut self, mut items: Vec<T>, count: usize) -> Vec<T> {
        if items.len() <= count {
            return items;
        }
        let power_of_four = 4usize.pow((3 * count).next_power_of_two().ilog2().div_ceil(2));
        if items.len() <= 21 + if count > 5 { power_of_four } else { 0 } {
            let take = |_| items.swap_remove(self.below(items.len() as u64) as usize);
            return (0..count).map(take).collect();
        }
        let mut taken = vec![false; items.len()];
        std::iter::repeat_with(|| self.below(items.len() as u64) as usize)
            .filter(|&index| !std::mem::replace(&mut taken[index], true))
            .take(count)
            .map(|index| items[index])
            .collect()
    }
}
