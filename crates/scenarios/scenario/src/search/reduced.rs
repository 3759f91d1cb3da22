//! One fault for each class of faults that no check can tell apart.
//!
//! A check compares receipt times only with fixed instants and with each other. Those instants cut
//! every delay and skew into intervals within which nothing can differ. The last fault of a
//! schedule needs just the least value of each interval. An earlier one needs both ends, and the
//! bound itself, because what a later fault can still reach depends on it. Faults are offered in
//! every order, so whichever of them is pinned by a fixed instant gets to go first.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde_json::Value;

use super::bounds::{Bounds, COPIES_MAX, corruptions};
use super::concern::{self, Concern};
use crate::delivery::Views;
use crate::drill::Drill;
use crate::event::Event;
use crate::fault::{Intervention, Op};
use crate::field::Field;
use crate::scenario::Scenario;

/// The order in which operations are tried: the bluntest first.
const ORDER: [Op; 7] =
    [Op::Drop, Op::Delay, Op::Duplicate, Op::Corrupt, Op::Revoke, Op::ClockSkew, Op::Reorder];

pub(crate) struct Reduced<'a> {
    scenario: &'a Scenario,
    bounds: &'a Bounds,
    concerns: Vec<Concern>,
    /// For each source that may be skewed, how much earlier its events can come and not be early.
    headroom_ns: BTreeMap<&'a str, i64>,
    /// Whether each role may be revoked.
    is_revocable: Vec<bool>,
}

/// One concern, after the faults so far.
struct Stem<'a> {
    space: &'a Reduced<'a>,
    concern: &'a Concern,
    schedule: &'a [Intervention],
    /// The concern's events that are still on their way, each with its receipt time.
    due: Vec<(&'a Event, i64)>,
    is_last: bool,
}

impl<'a> Reduced<'a> {
    pub(crate) fn new(drill: &'a Drill, bounds: &'a Bounds) -> Self {
        let scenario = &*drill.scenario;
        let (mut headroom_ns, mut barred) = (BTreeMap::new(), BTreeSet::new());
        let mut is_revocable = vec![true; scenario.roles.len()];
        for (view, role) in scenario.roles.iter().enumerate() {
            for delivery in &scenario.deliveries[view] {
                let event = &scenario.truth[delivery.origin];
                let room = headroom_ns.entry(&*event.source_id).or_insert(i64::MAX);
                *room = delivery.at_ns.saturating_sub(event.event_time_ns).min(*room);
                if !bounds.reaches(&role.id, &event.kind) {
                    barred.insert(&*event.source_id);
                    is_revocable[view] = false;
                }
            }
        }
        headroom_ns.retain(|source, _| !barred.contains(source));
        Self { scenario, bounds, concerns: concern::of(drill), headroom_ns, is_revocable }
    }

    /// The skews and revocations that were asked for, but could touch what the bounds spare.
    pub(crate) fn left_out(&self) -> Option<String> {
        let Self { scenario, bounds, .. } = self;
        let (mut sources, mut roles) = (BTreeSet::new(), BTreeSet::new());
        for (view, role) in scenario.roles.iter().enumerate() {
            let events = scenario.deliveries[view].iter().map(|due| &scenario.truth[due.origin]);
            for event in events.filter(|event| bounds.reaches(&role.id, &event.kind)) {
                if bounds.allows(Op::ClockSkew) && !self.headroom_ns.contains_key(&*event.source_id)
                {
                    sources.insert(&*event.source_id);
                }
                if bounds.allows(Op::Revoke) && !self.is_revocable[view] {
                    roles.insert(&*role.id);
                }
            }
        }
        let parts: Vec<String> = [("skews", sources), ("revocations", roles)]
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(what, names)| format!("{what} of {}", Vec::from_iter(names).join(", ")))
            .collect();
        let why = "which could touch other events or roles";
        (!parts.is_empty()).then(|| format!("{}, {why}", parts.join(" and ")))
    }

    /// The faults worth adding to `schedule`.
    pub(crate) fn faults(&self, schedule: &[Intervention]) -> Vec<Intervention> {
        let is_last = schedule.len() + 1 >= self.bounds.max_faults as usize;
        let mut faults = IndexSet::new();
        self.each_stem(schedule, schedule, is_last, |stem| {
            let ops = ORDER
                .into_iter()
                .filter(|op| self.bounds.allows(*op) && stem.concern.ops.contains(op));
            faults.extend(ops.flat_map(|op| stem.faults(op)).filter(|fault| stem.admits(fault)));
        });
        faults.into_iter().collect()
    }

    /// The sizes of `fault`, a delay or a skew, at which it starts to act differently after `rest`.
    /// They have its sign, and grow.
    pub(crate) fn sizes(&self, rest: &[Intervention], fault: &Intervention) -> Vec<i64> {
        let mut sizes = BTreeSet::new();
        self.each_stem(rest, std::slice::from_ref(fault), true, |stem| {
            let moves = |event: &Event| is_aimed_at(fault, event);
            let moved: Vec<i64> =
                stem.due.iter().filter(|due| moves(due.0)).map(|due| due.1).collect();
            sizes.extend(stem.shifts(&moved, moves, i64::MIN + 1..=self.longest_ns()));
        });
        let sign = fault.size_ns().unwrap_or(0).signum();
        let mut sizes: Vec<i64> = sizes.into_iter().filter(|size| size.signum() == sign).collect();
        sizes.sort_by_key(|size| size.abs());
        sizes
    }

    /// No delay does more than one that carries an event past the horizon.
    pub(crate) fn longest_ns(&self) -> i64 {
        let first_ns = self.scenario.truth.first().map_or(0, |event| event.event_time_ns.min(0));
        let past_horizon_ns = self.scenario.horizon_ns.saturating_sub(first_ns).saturating_add(1);
        self.bounds.max_delay_ns.map_or(past_horizon_ns, |most| most.min(past_horizon_ns))
    }

    /// Visits each concern that all of `touching` touch, as it stands after `schedule`.
    fn each_stem(
        &self,
        schedule: &[Intervention],
        touching: &[Intervention],
        is_last: bool,
        mut visit: impl FnMut(&Stem<'_>),
    ) {
        let mut views = Views::root(self.scenario);
        if schedule.iter().any(|fault| views.apply(fault).is_err()) {
            return;
        }
        let mut times: BTreeMap<usize, Vec<Option<i64>>> = BTreeMap::new();
        let touching: Vec<_> =
            touching.iter().map(|fault| (fault, self.origin_of(fault))).collect();
        for concern in &self.concerns {
            if !touching.iter().all(|&(fault, origin)| self.touches(fault, origin, concern)) {
                continue;
            }
            let times = times.entry(concern.view).or_insert_with(|| views.due_times(concern.view));
            let due = concern
                .events
                .iter()
                .filter_map(|&at| Some((&self.scenario.truth[at], times[at]?)));
            visit(&Stem { space: self, concern, schedule, due: due.collect(), is_last });
        }
    }

    fn origin_of(&self, fault: &Intervention) -> Option<usize> {
        self.scenario.position(fault.target.event_id.as_ref()?)
    }

    fn touches(&self, fault: &Intervention, origin: Option<usize>, concern: &Concern) -> bool {
        let is_from = |&at: &usize| {
            Some(&self.scenario.truth[at].source_id) == fault.params.source_id.as_ref()
        };
        fault.role().is_none_or(|role| role == self.scenario.roles[concern.view].id)
            && match fault.op {
                Op::ClockSkew => concern.events.iter().any(is_from),
                _ => origin.is_none_or(|origin| concern.events.binary_search(&origin).is_ok()),
            }
    }
}

impl Stem<'_> {
    fn role(&self) -> &String {
        &self.space.scenario.roles[self.concern.view].id
    }

    fn faults(&self, op: Op) -> Vec<Intervention> {
        // What is too late already can matter only to a fault that is still to come.
        let live =
            self.due.iter().rev().filter(|due| !self.is_last || due.1 < self.concern.deadline_ns);
        match op {
            Op::ClockSkew => self.skews(),
            Op::Revoke if !self.space.is_revocable[self.concern.view] => Vec::new(),
            Op::Revoke => live.map(|due| Intervention::revoke(self.role(), due.1)).collect(),
            _ => live
                .filter(|(event, _)| self.space.bounds.reaches(self.role(), &event.kind))
                .flat_map(|&(event, at_ns)| self.aimed(op, event, at_ns))
                .map(|fault| fault.in_role(self.role()))
                .collect(),
        }
    }

    fn aimed(&self, op: Op, event: &Event, at_ns: i64) -> Vec<Intervention> {
        let (id, scenario) = (&event.id, self.space.scenario);
        let delay = |by_ns| Intervention::delay(op, id, by_ns);
        match op {
            Op::Delay => {
                let shifts =
                    self.shifts(&[at_ns], |other| other.id == *id, 0..=self.space.longest_ns());
                shifts.into_iter().map(delay).collect()
            }
            Op::Reorder => (scenario.position(id).and_then(|origin| scenario.gap_ns(origin)))
                .map(|gap_ns| gap_ns.saturating_add(1))
                .filter(|&by_ns| by_ns <= self.space.longest_ns())
                .map(delay)
                .into_iter()
                .collect(),
            Op::Duplicate => {
                (1..=COPIES_MAX).map(|count| Intervention::duplicate(id, count)).collect()
            }
            Op::Corrupt => self.corruptions(event),
            _ => vec![Intervention::lose(id)],
        }
    }

    fn skews(&self) -> Vec<Intervention> {
        let mut by_source: BTreeMap<&str, Vec<i64>> = BTreeMap::new();
        for (event, at_ns) in &self.due {
            by_source.entry(&event.source_id).or_default().push(*at_ns);
        }
        // A check that no delay can break cannot be broken by a skew that delays.
        let longest_ns = self.space.longest_ns();
        let latest_ns = if self.concern.ops.contains(&Op::Delay) { longest_ns } else { 0 };
        let mut skews = Vec::new();
        for (source, times) in by_source {
            let Some(&headroom_ns) = self.space.headroom_ns.get(source) else { continue };
            let earliest_ns = headroom_ns.min(self.space.bounds.max_delay_ns.unwrap_or(i64::MAX));
            let mut offsets =
                self.shifts(&times, |event| event.source_id == source, -earliest_ns..=latest_ns);
            offsets.sort_by_key(|offset| offset.abs());
            skews.extend(offsets.into_iter().map(|offset| Intervention::skew(source, offset)));
        }
        skews
    }

    /// The amounts in `range` by which to move the deliveries that are due at `times`.
    fn shifts(
        &self,
        times: &[i64],
        moves: impl Fn(&Event) -> bool,
        range: std::ops::RangeInclusive<i64>,
    ) -> Vec<i64> {
        let cuts = self.cuts(times.len(), moves);
        let mut shifts = BTreeSet::new();
        for to_cut in
            times.iter().flat_map(|&at_ns| cuts.iter().map(move |cut| cut.saturating_sub(at_ns)))
        {
            let (on, before) = (to_cut, to_cut.saturating_sub(1));
            let (crossing, short) = if to_cut > 0 { (on, before) } else { (before, on) };
            shifts.insert(crossing);
            shifts.extend((!self.is_last).then_some(short));
        }
        if !self.is_last {
            shifts.extend([*range.start(), *range.end()]);
        }
        shifts.into_iter().filter(|shift| *shift != 0 && range.contains(shift)).collect()
    }

    /// The receipt times from which one of the `moving` deliveries counts differently.
    fn cuts(&self, moving: usize, moves: impl Fn(&Event) -> bool) -> Vec<i64> {
        let mut cuts = self.concern.cuts.clone();
        cuts.retain(|&cut| cut < self.concern.deadline_ns);
        cuts.push(self.concern.deadline_ns);
        // A later revocation takes whatever is last, so it too can tell the order of deliveries.
        let may_be_revoked = moving > 1 && !self.is_last && self.space.bounds.allows(Op::Revoke);
        let slacks =
            self.concern.slack_ns.into_iter().flat_map(|slack| [slack, slack.saturating_neg()]);
        for slack_ns in slacks.chain(may_be_revoked.then_some(0)) {
            for (_, at_ns) in self.due.iter().filter(|due| !moves(due.0)) {
                let level_ns = at_ns.saturating_add(slack_ns);
                cuts.extend([level_ns, level_ns.saturating_add(1)]);
            }
        }
        cuts
    }

    /// One corruption for each field and each way in which the check could see it.
    fn corruptions(&self, event: &Event) -> Vec<Intervention> {
        let mut wants_a_mark = self.concern.sees_quality;
        let mut faults = Vec::new();
        for (path, original) in event.leaves() {
            let unchanged = self.appearance(&path, original);
            let mut seen = Vec::new();
            for value in corruptions(original) {
                let appearance = self.appearance(&path, &value);
                let is_new = match appearance == unchanged {
                    true => std::mem::take(&mut wants_a_mark),
                    false => !seen.contains(&appearance),
                };
                if is_new {
                    seen.push(appearance);
                    faults.push(Intervention::corrupt(&event.id, &path, value));
                }
            }
        }
        faults
    }

    /// All that the check can tell of `value` at `path`.
    fn appearance(&self, path: &str, value: &Value) -> (Vec<bool>, Option<usize>, Option<Value>) {
        let Concern { filters, links, is_opaque, .. } = self.concern;
        let tests = filters
            .iter()
            .filter(|filter| matches!(&filter.field, Field::Payload(at) if at == path));
        let results =
            tests.map(|filter| filter.comparator.holds(value.into(), (&filter.literal).into()));
        let is_link = links.iter().any(|link| link == path);
        let named = self.space.scenario.named_by(value).filter(|_| is_link);
        (results.collect(), named, is_opaque.then(|| value.clone()))
    }

    /// Whether `fault` repeats nothing in the schedule, and is not just another order of it.
    fn admits(&self, fault: &Intervention) -> bool {
        fn slot(fault: &Intervention) -> (&Option<String>, Op, &Option<String>, &Option<String>) {
            let op = if fault.op == Op::Reorder { Op::Delay } else { fault.op };
            (&fault.target.event_id, op, &fault.params.field, &fault.params.source_id)
        }
        let commutes =
            |fault: &Intervention| matches!(fault.op, Op::Drop | Op::Duplicate | Op::Corrupt);
        let is_swapped = |last| commutes(last) && commutes(fault) && slot(fault) < slot(last);
        self.schedule.iter().all(|earlier| slot(earlier) != slot(fault))
            && !self.schedule.last().is_some_and(is_swapped)
    }
}

fn is_aimed_at(fault: &Intervention, event: &Event) -> bool {
    match fault.op {
        Op::ClockSkew => fault.params.source_id.as_ref() == Some(&event.source_id),
        _ => fault.target.event_id.as_ref().is_none_or(|id| *id == event.id),
    }
}
