//! The faults worth trying on one check, after the faults so far.
//!
//! A check compares receipt times only with fixed instants and with each other. Those instants cut
//! every delay and skew into intervals within which nothing can differ. The last fault of a
//! schedule needs just the least value of each interval. An earlier one needs both ends, and the
//! bound itself, because what a later fault can still reach depends on it. Faults are offered in
//! every order, so whichever of them is pinned by a fixed instant gets to go first.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_explore::{Limits, Stop};
use crewlab_model::Outcome;

use super::bounds::Bounds;
use super::role_check::{Question, RoleCheck};
use super::tally::Tally;
use crate::delivery::Views;
use crate::event::{Event, Received};
use crate::fault::{Intervention, Op};
use crate::rule::Rule;

/// What the bounds leave open in one scenario.
pub(super) struct FaultSpace<'a> {
    pub(super) bounds: &'a Bounds,
    /// The furthest that one fault moves a delivery.
    pub(super) longest_ns: i64,
    /// For each true event, the time to the next of its kind.
    pub(super) gaps_ns: Vec<Option<i64>>,
    /// Whether each role may be revoked.
    pub(super) is_revocable: Vec<bool>,
    pub(super) unskewable: BTreeSet<&'a str>,
    /// How many faults are run of those that differ only in the event that they hit.
    pub(super) alike_max: usize,
    /// What ends a list of faults that later ones build on. Such a list can be very long.
    pub(super) limits: Limits,
}

/// What a listed fault is taken to weigh, with the copies that a search makes of it.
const FAULT_BYTES: u64 = 2560;

impl FaultSpace<'_> {
    /// Why a list may not hold this many faults, if it may not.
    pub(super) fn stop_at(&self, faults: usize) -> Option<Stop> {
        self.limits.exceeded(faults as u64 * FAULT_BYTES, 0)
    }
}

pub(super) struct Candidates<'a> {
    pub(super) space: &'a FaultSpace<'a>,
    pub(super) check: &'a RoleCheck<'a>,
    pub(super) views: &'a Views<'a>,
    /// All that is on its way to the role, however late.
    pub(super) due: Vec<Received<'a>>,
    pub(super) tally: Tally<'a>,
    pub(super) is_last: bool,
    /// The ids under which the next fault must meet the earlier ones, if they narrow it.
    focus: Option<BTreeSet<String>>,
    pub(super) offered: Vec<Intervention>,
    /// For each sort of fault and its outcome: how many were offered, and the target of the last.
    alike: BTreeMap<(Sort, u8), (usize, usize)>,
    /// Counts the events, sources and instants that faults have been aimed at.
    target: usize,
}

/// An operation, and a number that stands for its direction or its field.
pub(super) type Sort = (Op, usize);

/// The deliveries that a fault aimed at one id hits.
pub(super) type Group<'a> = (&'a str, Vec<Received<'a>>);

impl<'a> Candidates<'a> {
    pub(super) fn new(
        space: &'a FaultSpace<'a>,
        check: &'a RoleCheck<'a>,
        views: &'a Views<'a>,
        is_last: bool,
    ) -> Self {
        let due: Vec<_> = views.known(check.view, i64::MAX).collect();
        let mut tally = Tally::new(check);
        due.iter().for_each(|got| tally.change(*got, 1));
        let (focus, offered, alike, target) = Default::default();
        Self { space, check, views, due, tally, is_last, focus, offered, alike, target }
    }

    /// Narrows the next fault to events that meet those which `schedule` hits. False if none can.
    pub(super) fn focus_on(&mut self, schedule: &[Intervention]) -> bool {
        let scenario = self.views.scenario;
        for fault in schedule {
            let Some(id) = &fault.target.event_id else { continue };
            let origin = scenario.position(id);
            let copies =
                self.due.iter().filter(|got| Some(got.origin) == origin || got.event.id == *id);
            let events = copies.map(|got| got.event).chain(origin.map(|at| &scenario.truth[at]));
            let ids = events.flat_map(|event| self.check.meets_under(event)).map(String::from);
            let ids: BTreeSet<String> = ids.filter(|id| self.is_in_focus(id)).collect();
            // A corruption may be the first of two that bring an event into play.
            match (ids.is_empty(), fault.op) {
                (true, Op::Corrupt) => {}
                (true, _) => return false,
                (false, _) => self.focus = Some(ids),
            }
        }
        true
    }

    fn is_in_focus(&self, id: &str) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.contains(id))
    }

    /// Whether `event` can fail the check together with the faults so far.
    pub(super) fn is_near(&self, event: &Event) -> bool {
        self.focus.is_none() || self.check.meets_under(event).iter().any(|id| self.is_in_focus(id))
    }

    pub(super) fn role(&self) -> &'a String {
        &self.views.scenario.roles[self.check.view].id
    }

    /// Whether the list has passed the limits, and so will be thrown away.
    pub(super) fn is_full(&self) -> bool {
        !self.is_last && self.space.stop_at(self.offered.len()).is_some()
    }

    pub(super) fn next_target(&mut self) {
        self.target += 1;
    }

    /// Takes a fault whose outcome is foreseen. It is run if a later fault may build on it, or if
    /// too few like it have been.
    pub(super) fn offer(
        &mut self,
        sort: Sort,
        outcome: Option<Outcome>,
        fault: impl FnOnce() -> Intervention,
    ) {
        if let Some(outcome) = outcome.filter(|&it| self.is_last || it == Outcome::Fail) {
            let (count, target) = self.alike.entry((sort, outcome as u8)).or_default();
            if *target == self.target || *count >= self.space.alike_max {
                return;
            }
            (*count, *target) = (*count + 1, self.target);
        }
        if self.is_full() {
            return;
        }
        let fault = fault();
        let is_aimed = fault.target.event_id.is_some();
        self.offered.push(if is_aimed { fault.in_role(self.role()) } else { fault });
    }

    /// The outcome if `new` came in place of `old`.
    pub(super) fn weigh(&mut self, old: &[Received<'_>], new: &[Received<'_>]) -> Option<Outcome> {
        let mut swap = |from: &[Received<'_>], to: &[Received<'_>]| {
            from.iter().for_each(|got| self.tally.change(*got, -1));
            to.iter().for_each(|got| self.tally.change(*got, 1));
            self.tally.outcome()
        };
        let outcome = swap(old, new);
        swap(new, old);
        outcome
    }

    /// How far `hit` may be moved: later, and then earlier.
    pub(super) fn limits_ns(&self, hit: &[Received<'_>]) -> [i64; 2] {
        let room = hit.iter().map(|got| got.lag_ns());
        let earliest_ns = room.chain(self.space.bounds.max_delay_ns).min().unwrap_or(0);
        [self.space.longest_ns, -earliest_ns.max(0)]
    }

    /// Moves `hit` together from where it is up to `limit_ns`, and gives the outcome at each size
    /// worth trying, least first.
    pub(super) fn sweep(
        &mut self,
        hit: &[Received<'_>],
        limit_ns: i64,
    ) -> Vec<(i64, Option<Outcome>)> {
        hit.iter().for_each(|got| self.tally.change(*got, -1));
        let steps = self.steps(hit, limit_ns);
        let mut moved_ns = vec![0; hit.len()];
        hit.iter().for_each(|got| self.tally.change_moving(*got, Some(0), 1));
        let mut outcomes = Vec::new();
        for step in steps.chunk_by(|one, other| one.0 == other.0) {
            let size_ns = step[0].0;
            self.tally.shift_ns = size_ns;
            for &(_, at) in step {
                let before_ns = std::mem::replace(&mut moved_ns[at], size_ns);
                self.tally.change_moving(hit[at], Some(before_ns), -1);
                self.tally.change_moving(hit[at], Some(size_ns), 1);
            }
            outcomes.push((size_ns, self.tally.outcome()));
        }
        self.tally.shift_ns = 0;
        for (got, moved_ns) in hit.iter().zip(moved_ns) {
            self.tally.change_moving(*got, Some(moved_ns), -1);
            self.tally.change(*got, 1);
        }
        outcomes
    }

    /// The sizes up to `limit_ns` that are worth trying, least first, each with the place in `hit`
    /// of the delivery that then meets a cut. The tally must not be counting `hit`.
    pub(super) fn steps(&self, hit: &[Received<'_>], limit_ns: i64) -> Vec<(i64, usize)> {
        // A later revocation takes whatever is last, so it too can tell the order of deliveries.
        let may_be_revoked = hit.len() > 1 && !self.is_last && self.space.bounds.allows(Op::Revoke);
        // A later fault may make any match the last.
        let may_be_last = !self.is_last && self.check.question.rule().is_some_and(Rule::sees_order);
        let sees_order =
            may_be_revoked || may_be_last || matches!(self.check.question, Question::Outside(_));
        let others = self.due.iter().take_while(|_| sees_order).filter(|other| {
            self.check.reads(other.event)
                && !hit.iter().any(|got| std::ptr::eq(got.event, other.event))
        });
        let ties: Vec<i64> =
            others.flat_map(|got| [got.at_ns, got.at_ns.saturating_add(1)]).collect();
        let mut steps = Vec::new();
        for (at, got) in hit.iter().enumerate() {
            for cut in self.tally.cuts(*got).iter().chain(&ties) {
                let on = cut.saturating_sub(got.at_ns);
                let before = on.saturating_sub(1);
                let (crossing, short) = if on > 0 { (on, before) } else { (before, on) };
                steps.push((crossing, at));
                steps.extend((!self.is_last).then_some((short, at)));
            }
            steps.extend((!self.is_last).then_some((limit_ns, at)));
        }
        steps.retain(|(size, _)| *size != 0 && (limit_ns.min(0)..=limit_ns.max(0)).contains(size));
        steps.sort_unstable_by_key(|&(size, at)| (size.abs(), at));
        steps.dedup();
        steps
    }
}
