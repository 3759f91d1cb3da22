//! The count that `--metrics` reports.

use std::sync::atomic::{AtomicU64, Ordering};

static STARTED: AtomicU64 = AtomicU64::new(0);

/// How many habitats this process has run or replayed for a receipt or a save. The steps of a search
/// and the drawing of a story do not count.
pub fn executions() -> u64 {
    STARTED.load(Ordering::Relaxed)
}

pub(crate) fn count_one() {
    STARTED.fetch_add(1, Ordering::Relaxed);
}
