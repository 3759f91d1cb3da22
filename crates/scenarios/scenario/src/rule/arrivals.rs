//! The matches of one `last`, kept in receipt order as deliveries come, go and move.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::event::Received;

/// A delivery's place in receipt order, and whether it passes the test of `last`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Arrival {
    pub(crate) at_ns: i64,
    pub(crate) event_time_ns: i64,
    pub(crate) priority: Reverse<i64>,
    pub(crate) id: String,
    origin: usize,
    pub(super) passes: bool,
}

/// How many there are of each: those that stand still, and those that move together, by the time
/// that they started from.
#[derive(Clone, Default)]
pub(super) struct Arrivals([BTreeMap<Arrival, i64>; 2]);

impl Arrivals {
    /// The count of `got`, to change. A moving one has the time that it `started` from.
    pub(super) fn of(
        &mut self,
        got: Received<'_>,
        started_ns: Option<i64>,
        passes: bool,
    ) -> (&mut BTreeMap<Arrival, i64>, Arrival) {
        let (at_ns, (event_time_ns, priority, id), origin) = got.place();
        let at_ns = started_ns.unwrap_or(at_ns);
        let arrival = Arrival { at_ns, event_time_ns, priority, id: id.into(), origin, passes };
        (&mut self.0[usize::from(started_ns.is_some())], arrival)
    }

    /// The last of all, when those that move have come `shift_ns`.
    pub(super) fn last(&self, shift_ns: i64) -> Option<Arrival> {
        let [still, moving] = self.0.each_ref().map(|counts| counts.keys().next_back().cloned());
        still.max(moving.map(|it| Arrival { at_ns: it.at_ns.saturating_add(shift_ns), ..it }))
    }

    /// Those that stand still, from the last back.
    pub(super) fn latest(&self) -> impl Iterator<Item = &Arrival> {
        self.0[0].keys().rev()
    }
}
