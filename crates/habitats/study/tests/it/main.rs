//! A small study of our alternating-bit world, run, interrupted, and forged.

mod admission;
mod common;
mod contest;
mod kills;
mod procedure;
mod protocol;
mod transcripts;
