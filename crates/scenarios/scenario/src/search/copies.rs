//! The duplicates worth trying: of any count, at any spacing.
//!
//! A check can tell only how many copies land between each two of its cuts. That changes with the
//! spacing only where some copy meets a cut, and with the count only until every `count` in the
//! rule has passed the number that it is compared with.

use std::collections::BTreeSet;

use super::candidates::{Candidates, Group};
use super::role_check::Question;
use crate::event::{Event, Received};
use crate::fault::{Intervention, Op};

/// The copies of one group, on their way in one direction.
struct Series<'t> {
    id: &'t str,
    /// A copy of each delivery, due when that is.
    copies: &'t [Received<'t>],
    /// 1 or -1.
    way: i64,
    /// Where each stretch between cuts ends, as a distance from the original. The last is the bound.
    ends_ns: Vec<i64>,
    /// For each stretch, the number of copies beyond which more change nothing.
    enough: Vec<i64>,
    /// The most copies that a run accepts.
    most: i64,
    /// How many landed in each stretch, for each series offered for later faults to build on.
    seen: BTreeSet<Vec<i64>>,
}

impl<'a> Candidates<'a> {
    pub(super) fn duplicates(&mut self, (id, hit): &Group<'a>) {
        let events: Vec<Event> = hit.iter().map(|got| got.event.duplicate(1)).collect();
        let copies: Vec<_> =
            hit.iter().zip(&events).map(|(got, event)| Received { event, ..*got }).collect();
        let (most, enough) = (self.views.room_for(&events), self.enough());
        let series = |way, ends_ns, enough| Series {
            id,
            copies: &copies,
            way,
            ends_ns,
            enough,
            most,
            seen: BTreeSet::new(),
        };
        if most == 0 {
            return;
        }
        self.try_counts(&mut series(1, vec![0], vec![enough]), 0);
        for limit_ns in self.limits_ns(hit).into_iter().filter(|limit_ns| *limit_ns != 0) {
            let mut sizes: Vec<i64> =
                self.steps(&copies, limit_ns).iter().map(|step| step.0).collect();
            sizes.dedup();
            for spacing_ns in sizes {
                let later = copies.iter().map(|got| got.later(spacing_ns));
                let outcome = self.weigh(&[], &later.collect::<Vec<_>>());
                self.offer((Op::Duplicate, 0), outcome, || {
                    Intervention::duplicate(id, 1, spacing_ns)
                });
            }
            // No other check can fail through two copies and not through one.
            if !self.tally.rules.is_empty() || matches!(self.check.question, Question::Once(_)) {
                let (way, ends_ns) = (limit_ns.signum(), self.ends_ns(hit, limit_ns));
                let counted = self.check.from_ns..self.check.deadline_ns;
                let counts = |end_ns: &i64| {
                    hit.iter().any(|got| counted.contains(&got.later(way * end_ns).at_ns))
                };
                let enough = ends_ns.iter().map(|end_ns| if counts(end_ns) { enough } else { 0 });
                let enough = enough.collect();
                self.try_spacings(&mut series(way, ends_ns, enough));
            }
        }
    }

    fn counts(&self) -> Vec<(i64, i64)> {
        self.tally.rules.iter().flat_map(|rule| rule.counts()).collect()
    }

    /// The number of copies in one stretch beyond which more change nothing.
    fn enough(&self) -> i64 {
        let least = match self.check.question {
            Question::Outside(_) => 3,
            Question::Once(_) => 2,
            _ => 1,
        };
        // A later fault may take away one copy.
        let past = |(_, number): (i64, i64)| number.saturating_add(1 + i64::from(!self.is_last));
        self.counts().into_iter().map(past).fold(least, i64::max)
    }

    fn ends_ns(&self, hit: &[Received<'_>], limit_ns: i64) -> Vec<i64> {
        let mut ends = BTreeSet::from([limit_ns.abs()]);
        for (got, cut) in itertools::iproduct!(hit, &self.check.cuts) {
            let ahead_ns = cut.saturating_sub(got.at_ns);
            ends.insert(if limit_ns > 0 {
                ahead_ns.saturating_sub(1)
            } else {
                ahead_ns.saturating_neg()
            });
        }
        ends.into_iter().filter(|end_ns| (1..=limit_ns.abs()).contains(end_ns)).collect()
    }

    /// Tries one spacing for each way to share copies among the stretches, widest first.
    fn try_spacings(&mut self, series: &mut Series<'_>) {
        let counted: Vec<usize> =
            (0..series.ends_ns.len()).filter(|&at| series.enough[at] > 0).collect();
        let Some(&last) = counted.last() else { return };
        // Later stretches add nothing that a single copy sent there does not.
        series.ends_ns.truncate(last + 1);
        let length_ns = |at: usize| {
            series.ends_ns[at] - at.checked_sub(1).map_or(0, |before| series.ends_ns[before])
        };
        let shortest_ns = counted.iter().map(|&at| length_ns(at)).min().unwrap_or(0);
        let (enough, is_simple) =
            (series.enough[last], counted.len() == 1 && series.copies.len() == 1);
        let at_ns = series.copies[0].at_ns;
        let is_inside = self
            .check
            .cuts
            .iter()
            .all(|&cut| (cut <= at_ns) == (cut <= at_ns.saturating_add(series.way)));
        if is_simple && last == 0 && is_inside {
            return;
        }
        let (mut widest_ns, mut best, mut tried) = (series.ends_ns[last], 0, BTreeSet::new());
        while widest_ns > 0 {
            let meets = series.ends_ns.iter().filter(|&&end_ns| end_ns / widest_ns < series.most);
            let next_ns = meets.map(|end_ns| end_ns / (end_ns / widest_ns + 1)).max().unwrap_or(0);
            let spacing_ns = if next_ns == 0 { widest_ns } else { next_ns + 1 };
            let shares = series.shares(series.most, spacing_ns);
            best = best.max(shares[last]);
            if tried.insert(shares) {
                self.try_counts(series, spacing_ns);
            }
            if widest_ns <= shortest_ns / enough || (is_simple && best >= enough) {
                return;
            }
            widest_ns = next_ns;
            // With one stretch that counts, only a spacing that fits more copies into it is new.
            if is_simple {
                let is_known =
                    self.is_last && at_ns < self.check.deadline_ns && !self.tally.rules.is_empty();
                let short =
                    self.counts().into_iter().map(|(count, number)| number.saturating_sub(count));
                let turns = short.flat_map(|short| [short, short.saturating_add(1)]).chain([1]);
                let wanted =
                    if is_known { turns.filter(|&n| n > best).min() } else { Some(best + 1) };
                let Some(wanted) = wanted else { return };
                widest_ns =
                    widest_ns.min((shortest_ns - 1).checked_div(wanted - 1).unwrap_or(widest_ns));
            }
        }
    }

    /// Tries each count at which copies this far apart start to act differently.
    fn try_counts(&mut self, series: &mut Series<'_>, spacing_ns: i64) {
        let (id, mut made, mut added) = (series.id, 0, Vec::new());
        for stretch in 0..series.ends_ns.len() {
            let (start, end) = (made, series.fitting(stretch, series.most, spacing_ns));
            let (offset_ns, mut step) = (series.way * spacing_ns.saturating_mul(start + 1), 1);
            while made < end {
                let (before, n) = (self.counts(), step.min(end - made));
                for got in series.copies {
                    self.tally.change(got.later(offset_ns), n);
                    added.push((got.later(offset_ns), n));
                }
                made += n;
                let outcome = self.tally.outcome();
                // The last step through a stretch only leads to the next one.
                let is_turn = n == step
                    && (self.is_last && outcome.is_some()
                        || series.seen.insert(series.shares(made, spacing_ns)));
                if is_turn {
                    self.offer((Op::Duplicate, 0), outcome, || {
                        Intervention::duplicate(id, made as u32, series.way * spacing_ns)
                    });
                }
                // The first copy may also correct or acknowledge. From the second on, each adds the same.
                let rates = before
                    .into_iter()
                    .zip(self.counts())
                    .filter(|(old, new)| new.0 > old.0 && new.0 <= new.1);
                let turn = rates
                    .map(|(old, new)| ((new.1 - new.0) / ((new.0 - old.0) / n).max(1)).max(1))
                    .min();
                step = match made - start {
                    done if done >= series.enough[stretch] => i64::MAX,
                    done if done < 2 || !self.is_last || outcome.is_none() => 1,
                    _ => turn.unwrap_or(i64::MAX),
                };
            }
        }
        added.into_iter().for_each(|(got, n)| self.tally.change(got, -n));
    }
}

impl Series<'_> {
    /// How many of `count` copies land by the end of a stretch.
    fn fitting(&self, stretch: usize, count: i64, spacing_ns: i64) -> i64 {
        self.ends_ns[stretch].checked_div(spacing_ns).map_or(count, |fit| fit.min(count))
    }

    /// How many of them land in each stretch, as far as that matters.
    fn shares(&self, count: i64, spacing_ns: i64) -> Vec<i64> {
        let mut before = 0;
        let share = |stretch| {
            let by_now = self.fitting(stretch, count, spacing_ns);
            (by_now - std::mem::replace(&mut before, by_now)).min(self.enough[stretch])
        };
        (0..self.ends_ns.len()).map(share).collect()
    }
}
