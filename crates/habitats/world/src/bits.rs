//! A set of small numbers.

#[derive(Debug)]
pub(crate) struct Bits {
    words: Vec<u64>,
}

crate::clone_in_place!(Bits { words });

impl Bits {
    pub(crate) fn new(len: usize) -> Self {
        Self { words: vec![0; len.div_ceil(64)] }
    }

    #[inline(always)]
    pub(crate) fn get(&self, at: usize) -> bool {
        self.words[at / 64] >> (at % 64) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, at: usize) {
        prefetch_index::prefetch_index(&self.words, at / 64);
    }

    #[inline(always)]
    pub(crate) fn flip(&mut self, at: usize) {
        self.words[at / 64] ^= 1 << (at % 64);
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, at: usize, value: bool) {
        let word = &mut self.words[at / 64];
        *word = *word & !(1 << (at % 64)) | u64::from(value) << (at % 64);
    }
}
