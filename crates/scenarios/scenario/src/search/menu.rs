//! Each kind of fault in turn, as offered after the faults so far.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::candidates::{Candidates, Group};
use super::values::TestedValues;
use crate::event::Received;
use crate::fault::{Intervention, Op};

impl<'a> Candidates<'a> {
    /// The bluntest operations come first.
    pub(super) fn faults(
        mut self,
        schedule: &[Intervention],
        tested: &TestedValues,
        headroom_ns: &BTreeMap<&str, i64>,
    ) -> Vec<Intervention> {
        let (bounds, scenario) = (self.space.bounds, self.views.scenario);
        let mut groups = IndexMap::<&str, Vec<_>>::new();
        for got in self.due.iter().rev() {
            if bounds.reaches(self.role(), &scenario.truth[got.origin].kind) {
                let is_true = std::ptr::eq(got.event, &scenario.truth[got.origin]);
                let id = if is_true { &got.event.id } else { got.event.original_id() };
                groups.entry(id).or_default().insert(0, *got);
            }
        }
        let groups: Vec<Group<'a>> = groups.into_iter().collect();
        let is_live = |got: &Received<'_>| self.check.reads(got.event) && self.is_near(got.event);
        let live: Vec<_> = groups.iter().filter(|group| group.1.iter().any(is_live)).collect();
        // A drop does the same wherever it stands, so drops come first and in order.
        let may_drop = |id: &str| {
            schedule.iter().all(|earlier| earlier.op == Op::Drop && earlier.subject() < Some(id))
        };
        let mut each = |op, try_on: &dyn Fn(&mut Self, &Group<'a>)| {
            for group in live.iter().filter(|_| bounds.allows(op)) {
                if self.is_full() {
                    break;
                }
                self.next_target();
                try_on(&mut self, group);
            }
        };
        each(Op::Drop, &|candidates, (id, hit)| {
            if may_drop(id) {
                let outcome = candidates.weigh(hit, &[]);
                candidates.offer((Op::Drop, 0), outcome, || Intervention::lose(id));
            }
        });
        each(Op::Delay, &|candidates, group| candidates.delays(Op::Delay, group));
        each(Op::Duplicate, &Self::duplicates);
        each(Op::Reorder, &Self::reorderings);
        if bounds.allows(Op::Corrupt) {
            self.corruptions(&groups, tested);
        }
        if bounds.allows(Op::Revoke) && self.space.is_revocable[self.check.view] {
            self.revocations();
        }
        if bounds.allows(Op::ClockSkew) {
            self.skews(headroom_ns);
        }
        self.offered
    }

    fn delays(&mut self, op: Op, (id, hit): &Group<'a>) {
        for (way, limit_ns) in self.limits_ns(hit).into_iter().enumerate() {
            for (by_ns, outcome) in self.sweep(hit, limit_ns) {
                self.offer((op, way), outcome, || Intervention::delay(op, id, by_ns));
            }
        }
    }

    /// A reordering may be as long as any delay. Beside delays, only its usual length is news.
    fn reorderings(&mut self, group: &Group<'a>) {
        let (id, hit) = group;
        if !self.space.bounds.allows(Op::Delay) {
            return self.delays(Op::Reorder, group);
        }
        let usual_ns = self.space.gaps_ns[hit[0].origin].map(|gap_ns| gap_ns.saturating_add(1));
        if let Some(by_ns) = usual_ns.filter(|&by_ns| by_ns <= self.space.longest_ns) {
            let outcome =
                self.weigh(hit, &hit.iter().map(|got| got.later(by_ns)).collect::<Vec<_>>());
            self.offer((Op::Reorder, 0), outcome, || Intervention::delay(Op::Reorder, id, by_ns));
        }
    }

    fn revocations(&mut self) {
        let (due, role) = (self.due.clone(), self.role());
        for instant in due.chunk_by(|one, other| one.at_ns == other.at_ns).rev() {
            instant.iter().for_each(|got| self.tally.change(*got, -1));
            let from_ns = instant[0].at_ns;
            // What is too late already can matter only to a fault that is still to come.
            if instant.iter().any(|got| self.check.reads(got.event) && self.is_near(got.event))
                && (!self.is_last || from_ns < self.check.deadline_ns)
            {
                self.next_target();
                self.offer((Op::Revoke, 0), self.tally.outcome(), || {
                    Intervention::revoke(role, from_ns)
                });
            }
        }
        due.iter().for_each(|got| self.tally.change(*got, 1));
    }

    fn skews(&mut self, headroom_ns: &BTreeMap<&str, i64>) {
        let mut by_source: BTreeMap<&str, Vec<Received<'a>>> = BTreeMap::new();
        for got in self.due.iter().filter(|got| self.check.reads(got.event)) {
            by_source.entry(&got.event.source_id).or_default().push(*got);
        }
        by_source.retain(|source, hit| {
            !self.space.unskewable.contains(source) && hit.iter().any(|got| self.is_near(got.event))
        });
        for (source, hit) in by_source {
            self.next_target();
            let [latest_ns, earliest_ns] = self.limits_ns(&hit);
            let limits = [latest_ns, earliest_ns.max(-headroom_ns[source].max(0))];
            for (way, limit_ns) in limits.into_iter().enumerate() {
                for (offset_ns, outcome) in self.sweep(&hit, limit_ns) {
                    self.offer((Op::ClockSkew, way), outcome, || {
                        Intervention::skew(source, offset_ns)
                    });
                }
            }
        }
    }
}
