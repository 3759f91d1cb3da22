//! One fault for each class of faults that no check can tell apart.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use crewlab_explore::{Limits, Stop};
use crewlab_model::Outcome;
use indexmap::IndexSet;

use super::bounds::Bounds;
use super::candidates::{Candidates, FaultSpace};
use super::role_check::{self, Question, RoleCheck};
use super::values::TestedValues;
use crate::delivery::Views;
use crate::event::{COPY_MARK, Event, Received};
use crate::fault::{Intervention, Op};
use crate::field::Field;
use crate::model::ScenarioModel;
use crate::rule::{Call, Function};
use crate::scenario::Scenario;

/// Each fault that is offered costs a run, which looks at every event. So of faults that differ only
/// in the event that they hit, a search runs this many divided by the number of events.
const ALIKE_EVENTS: usize = 10_000;
const ALIKE_MIN: usize = 10;

pub(crate) struct Reduced<'a> {
    scenario: &'a Scenario,
    checks: Vec<(RoleCheck<'a>, TestedValues)>,
    pub(super) space: FaultSpace<'a>,
    /// Schedules grow shortest first, so the first list to be cut short is the one that counts.
    short: OnceLock<(u32, Stop)>,
}

impl<'a> Reduced<'a> {
    pub(crate) fn new(model: &'a ScenarioModel, bounds: &'a Bounds) -> Self {
        let scenario = &*model.scenario;
        let mut is_revocable = vec![true; scenario.roles.len()];
        let mut unskewable = BTreeSet::new();
        for (view, role) in scenario.roles.iter().enumerate() {
            let events = scenario.deliveries[view].iter().map(|due| &scenario.truth[due.origin]);
            for event in events.filter(|event| !bounds.reaches(&role.id, &event.kind)) {
                unskewable.insert(&*event.source_id);
                is_revocable[view] = false;
            }
        }
        // No delay does more than one that carries an event past the horizon.
        let first_ns = scenario.truth.first().map_or(0, |event| event.event_time_ns.min(0));
        let past_horizon_ns = scenario.horizon_ns.saturating_sub(first_ns).saturating_add(1);
        let space = FaultSpace {
            bounds,
            longest_ns: bounds.max_delay_ns.unwrap_or(i64::MAX).min(past_horizon_ns),
            gaps_ns: scenario.gaps_ns(),
            is_revocable,
            unskewable,
            alike_max: ALIKE_MIN.max(ALIKE_EVENTS / scenario.truth.len().max(1)),
            limits: Limits::default(),
        };
        let with_values = |check| {
            let tested = TestedValues::of(&check);
            (check, tested)
        };
        let mut checks = role_check::of(model);
        // It takes a false event time, and then another fault, to get an event past a run early.
        checks.retain(|one| bounds.max_faults > 1 || !matches!(one.question, Question::Timely));
        Self {
            scenario,
            checks: checks.into_iter().map(with_values).collect(),
            space,
            short: OnceLock::new(),
        }
    }

    /// The skews and revocations that were asked for, but could touch what the bounds spare.
    pub(crate) fn left_out(&self) -> Option<String> {
        let (scenario, FaultSpace { bounds, is_revocable, unskewable, .. }) =
            (self.scenario, &self.space);
        let (mut sources, mut roles) = (BTreeSet::new(), BTreeSet::new());
        for (view, role) in scenario.roles.iter().enumerate() {
            let events = scenario.deliveries[view].iter().map(|due| &scenario.truth[due.origin]);
            for event in events.filter(|event| bounds.reaches(&role.id, &event.kind)) {
                if bounds.allows(Op::ClockSkew) && unskewable.contains(&*event.source_id) {
                    sources.insert(&*event.source_id);
                }
                if bounds.allows(Op::Revoke) && !is_revocable[view] {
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

    /// Where the classes are not known to hold every schedule: up to how many faults they do, and
    /// what they may miss. No proof goes beyond that.
    pub(crate) fn gap(&self) -> Option<(u32, &'static str)> {
        let bounds = self.space.bounds;
        let checks = || self.checks.iter().map(|(check, _)| check);
        let tests = || checks().flat_map(|check| &check.tests);
        let is_copy = |id: &str| id.contains(COPY_MARK);
        let names_a_copy = |event: &Event| {
            let mut links = checks().flat_map(|check| &check.links);
            is_copy(&event.id) || links.any(|key| event.link(key).is_some_and(|id| is_copy(&id)))
        };
        let (corrupts, repeats) = (bounds.allows(Op::Corrupt), bounds.allows(Op::Duplicate));
        let ordered = || checks().filter_map(|it| it.question.rule()).filter(|it| it.sees_order());
        let tells_copies_apart = |call: &&Call| {
            call.function == Function::Count
                || call.tests().any(|it| it.field == Field::ReceivedTime)
        };
        let reranks = ["id", "priority", "event_time_ns"].iter().any(|it| bounds.may_corrupt(it));
        let gap = if corrupts && self.checks.iter().any(|one| one.1.is_cut) {
            (0, "some corruptions of a mapping whose many fields are tested")
        } else if repeats
            && (tests().any(|test| test.literal.as_str().is_some_and(is_copy))
                || self.scenario.truth.iter().any(names_a_copy))
        {
            (0, "some duplicates, because the scenario itself names a copy (`#dup`)")
        } else if repeats && ordered().any(|rule| rule.calls().iter().any(tells_copies_apart)) {
            (0, "some duplicates, because a rule has `last` with `count` or `received_time_ns`")
        } else if repeats && tests().any(|test| test.field == Field::ReceivedTime) {
            (1, "some duplicates among other faults, because a rule tests `received_time_ns`")
        } else if corrupts && reranks && ordered().next().is_some() {
            (
                1,
                "some corruptions of ids, priorities and event times among other faults, because a rule has `last`",
            )
        } else {
            return None;
        };
        (gap.0 < bounds.max_faults).then_some(gap)
    }

    /// The faults worth adding to `schedule`. If those that later faults could build on are more than
    /// the limits allow, it gives those worth adding last, and notes that it is [short](Self::short).
    pub(crate) fn faults(&self, schedule: &[Intervention]) -> Vec<Intervention> {
        let is_last = schedule.len() + 1 >= self.space.bounds.max_faults as usize;
        let listed = self.list(schedule, is_last).or_else(|stop| {
            self.short.get_or_init(|| (schedule.len() as u32 + 1, stop));
            self.list(schedule, true)
        });
        listed.unwrap_or_default()
    }

    /// Up to how many faults the lists so far hold every schedule, if the limits cut one short.
    pub(crate) fn short(&self) -> Option<(u32, Stop)> {
        self.short.get().copied()
    }

    fn list(&self, schedule: &[Intervention], is_last: bool) -> Result<Vec<Intervention>, Stop> {
        let Ok(views) = Views::new(self.scenario, schedule) else { return Ok(Vec::new()) };
        let headroom_ns = self.headroom_ns(&views);
        let mut faults = IndexSet::new();
        for (check, tested) in self.touched_by(schedule) {
            let mut candidates = Candidates::new(&self.space, check, &views, is_last);
            // More faults cannot make a new way to fail out of one that fails already.
            if candidates.tally.outcome() != Some(Outcome::Fail) && candidates.focus_on(schedule) {
                let more = candidates.faults(schedule, tested, &headroom_ns);
                if let Some(stop) =
                    self.space.stop_at(faults.len() + more.len()).filter(|_| !is_last)
                {
                    return Err(stop);
                }
                faults.extend(more);
            }
        }
        Ok(faults.into_iter().collect())
    }

    /// The size of a fault that the search may resize. Beside delays, a reordering keeps its own.
    pub(crate) fn free_size_ns(&self, fault: &Intervention) -> Option<i64> {
        fault.size_ns().filter(|_| fault.op != Op::Reorder || !self.space.bounds.allows(Op::Delay))
    }

    /// The sizes of `fault`, a delay or a skew, at which some outcome changes after `rest`. They have
    /// its sign, and grow.
    pub(crate) fn sizes(&self, rest: &[Intervention], fault: &Intervention) -> Vec<i64> {
        let mut views = Views::root(self.scenario);
        if rest.iter().any(|fault| views.apply(fault).is_err()) {
            return Vec::new();
        }
        let is_early = fault.size_ns() < Some(0);
        let limit_ns = if is_early { -self.space.longest_ns } else { self.space.longest_ns };
        let mut sizes = BTreeSet::new();
        for (check, _) in self.touched_by(std::slice::from_ref(fault)) {
            let moved: Vec<Received<'_>> = views.hit_by(fault, check.view).collect();
            let mut candidates = Candidates::new(&self.space, check, &views, true);
            let mut before = candidates.tally.outcome();
            for (size, outcome) in candidates.sweep(&moved, limit_ns) {
                if std::mem::replace(&mut before, outcome) != outcome || outcome.is_none() {
                    sizes.insert(size);
                }
            }
        }
        let mut sizes: Vec<i64> = sizes.into_iter().collect();
        sizes.sort_by_key(|size| size.abs());
        sizes
    }

    fn touched_by(
        &self,
        faults: &[Intervention],
    ) -> impl Iterator<Item = &(RoleCheck<'a>, TestedValues)> {
        self.checks.iter().filter(move |(check, _)| {
            let own = &self.scenario.roles[check.view].id;
            faults.iter().all(|fault| fault.role().is_none_or(|role| role == own))
        })
    }

    /// For each source, how much earlier all its events can come and not be early.
    fn headroom_ns<'v>(&self, views: &'v Views<'_>) -> BTreeMap<&'v str, i64> {
        let mut headroom_ns = BTreeMap::new();
        let roles =
            (0..self.scenario.roles.len()).filter(|_| self.space.bounds.allows(Op::ClockSkew));
        for got in roles.flat_map(|role| views.known(role, i64::MAX)) {
            let room = headroom_ns.entry(&*got.event.source_id).or_insert(i64::MAX);
            *room = got.lag_ns().min(*room);
        }
        headroom_ns
    }
}
