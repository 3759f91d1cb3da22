//! What a monitor knows about signals in flight.

use crewlab_experiment::Tick;
use smallvec::SmallVec;

/// A set of sends, each named by its tick and a number of the monitor's choosing.
///
/// Every fault keeps a signal's `sent_tick`, and so does a copy. A tag therefore follows its signal
/// through any of them without the monitor hearing of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tags {
    /// Sorted between ticks. Within one, this tick's tags come last, and nothing looks for them.
    sends: SmallVec<[(Tick, u32); 8]>,
    /// How many survived the last sweep.
    kept: usize,
}

impl Tags {
    #[inline]
    pub(crate) fn add(&mut self, tick: Tick, sender: u32) {
        self.sends.push((tick, sender));
    }

    #[inline]
    pub(crate) fn contains(&self, tick: Tick, sender: u32) -> bool {
        self.sends.binary_search(&(tick, sender)).is_ok()
    }

    /// Ends a tick. Now and then it forgets all but the sends `in_flight`, which keeps the set in
    /// proportion to the `pending` signals at a constant cost for each tag.
    #[inline]
    pub(crate) fn settle<I: Iterator<Item = (Tick, u32)>>(
        &mut self,
        tick: Tick,
        pending: usize,
        in_flight: impl FnOnce() -> I,
    ) {
        if self.sends.last().is_none_or(|&(sent, _)| sent < tick) {
            return;
        }
        let fresh = self.sends.partition_point(|&(sent, _)| sent < tick);
        self.sends[fresh..].sort_unstable();
        if self.sends.len() > 4 + 2 * self.kept + pending / 8 {
            let mut live: SmallVec<_> =
                in_flight().filter(|&(sent, sender)| self.contains(sent, sender)).collect();
            live.sort_unstable();
            live.dedup();
            (self.kept, self.sends) = (live.len(), live);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_only_about_as_many_tags_as_are_in_flight() {
        let mut tags = Tags::default();
        for tick in 1..=10_000 {
            tags.add(tick, 1);
            tags.add(tick, 0);
            tags.settle(tick, 2, || [(1, 0), (tick, 1)].into_iter());
            assert!(tags.contains(1, 0) && tags.contains(tick, 1));
            assert!(tags.sends.len() <= 10);
        }
    }
}
