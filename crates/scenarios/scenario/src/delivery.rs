//! What each role receives under a schedule.

use std::borrow::Cow;

use crewlab_model::Rejected;

use crate::duration::show_duration;
use crate::event::{Event, Received, typed};
use crate::fault::{Intervention, Op, Target};
use crate::scenario::{Delivery, Scenario};

/// Duplicating duplicates grows without bound from a schedule of a few lines. So a schedule may make
/// this many copies, and a few more for each delivery that the scenario has anyway.
const COPIES_MAX: usize = 10_000;
const COPIES_PER_DELIVERY_MAX: usize = 4;
/// A copy holds its own payload, so a large one counts once more for each so many bytes.
const COPY_BYTES: usize = 16 * 1024;

/// Every role's deliveries in receipt order, past the horizon too. A view that no fault touches
/// is borrowed from the scenario.
#[derive(Clone, Debug)]
pub(crate) struct Views<'a> {
    pub(crate) scenario: &'a Scenario,
    altered: Vec<Event>,
    /// How many more copies the schedule may make.
    copies_left: usize,
    roles: Vec<Cow<'a, [Delivery]>>,
}

/// The deliveries that a fault is aimed at.
enum Aim<'a> {
    Everything,
    Id(&'a str),
    Origins(Vec<usize>),
    Source(Option<&'a str>),
    From(i64),
}

impl<'a> Views<'a> {
    pub(crate) fn root(scenario: &'a Scenario) -> Self {
        let roles = scenario.deliveries.iter().map(|view| Cow::Borrowed(&view[..])).collect();
        Self { scenario, altered: Vec::new(), copies_left: scenario.copies_max, roles }
    }

    pub(crate) fn new(scenario: &'a Scenario, schedule: &[Intervention]) -> Result<Self, Rejected> {
        let mut views = Self::root(scenario);
        for (index, fault) in schedule.iter().enumerate() {
            let refuse = |why| Rejected::new(format!("fault {} ({fault}): {why}", index + 1));
            views.apply(fault).map_err(refuse)?;
        }
        (0..views.roles.len()).try_for_each(|role| views.settle(role))?;
        Ok(views)
    }

    /// What `role` has received by `at_ns`, in receipt order.
    pub(crate) fn known(
        &self,
        role: usize,
        at_ns: i64,
    ) -> impl DoubleEndedIterator<Item = Received<'_>> + ExactSizeIterator + Clone {
        let view = &self.roles[role];
        view[..view.partition_point(|delivery| delivery.at_ns <= at_ns)].iter().map(|delivery| {
            Received { event: self.event(delivery), at_ns: delivery.at_ns, origin: delivery.origin }
        })
    }

    /// What `role` receives in the whole run.
    pub(crate) fn view(&self, role: usize) -> impl ExactSizeIterator<Item = Received<'_>> + Clone {
        self.known(role, self.scenario.horizon_ns)
    }

    /// The deliveries to `role` that `fault` would hit, however late they are due.
    pub(crate) fn hit_by<'v>(
        &'v self,
        fault: &'v Intervention,
        role: usize,
    ) -> impl Iterator<Item = Received<'v>> {
        let aim = Aim::of(fault, self.scenario);
        let all = self.roles[role].iter().zip(self.known(role, i64::MAX));
        all.filter(move |(delivery, got)| aim.hits(delivery, got.event)).map(|(_, got)| got)
    }

    /// How many more times the schedule may copy all of `events`.
    pub(crate) fn room_for(&self, events: &[Event]) -> i64 {
        let times = self.copies_left / events.iter().map(weight).sum::<usize>().max(1);
        u32::try_from(times).unwrap_or(u32::MAX).into()
    }

    pub(crate) fn is_touched(&self, role: usize) -> bool {
        matches!(self.roles[role], Cow::Owned(_))
    }

    fn event(&self, delivery: &Delivery) -> &Event {
        let truth = &self.scenario.truth;
        truth.get(delivery.copy).unwrap_or_else(|| &self.altered[delivery.copy - truth.len()])
    }

    /// Applies one fault, and says whether it hit anything.
    pub(crate) fn apply(&mut self, fault: &Intervention) -> Result<bool, String> {
        let aim = Aim::of(fault, self.scenario);
        let mut has_hit = false;
        for (index, role) in self.scenario.roles.iter().enumerate() {
            if fault.role().is_some_and(|only| only != role.id) {
                continue;
            }
            let is_hit = |delivery: &Delivery| aim.hits(delivery, self.event(delivery));
            let Some(first) = self.roles[index].iter().position(is_hit) else { continue };
            let before = std::mem::take(&mut self.roles[index]);
            let mut after = Vec::with_capacity(before.len() + 3);
            after.extend_from_slice(&before[..first]);
            for delivery in &before[first..] {
                if aim.hits(delivery, self.event(delivery)) {
                    self.strike(fault, *delivery, &mut after)?;
                } else {
                    after.push(*delivery);
                }
            }
            self.roles[index] = Cow::Owned(after);
            has_hit = true;
        }
        Ok(has_hit)
    }

    /// Puts what `fault` leaves of `delivery` into `out`.
    fn strike(
        &mut self,
        fault: &Intervention,
        mut delivery: Delivery,
        out: &mut Vec<Delivery>,
    ) -> Result<(), String> {
        let params = &fault.params;
        match fault.op {
            Op::Drop | Op::Revoke => {}
            Op::Delay => out.push(delivery.later(params.by_ns.unwrap_or(0))?),
            Op::ClockSkew => out.push(delivery.later(params.offset_ns.unwrap_or(0))?),
            Op::Reorder => {
                let gap = || self.scenario.gap_ns(delivery.origin);
                let past_next = || Some(gap()?.saturating_add(params.margin_ns.unwrap_or(1)));
                out.push(delivery.later(params.by_ns.or_else(past_next).unwrap_or(0))?);
            }
            Op::Duplicate => {
                out.push(delivery);
                for number in 1..=params.count.unwrap_or(1) {
                    let copy = self.event(&delivery).duplicate(number);
                    let after_ns = params.spacing_ns.unwrap_or(0).saturating_mul(number.into());
                    out.push(Delivery { copy: self.keep(copy)?, ..delivery.later(after_ns)? });
                }
            }
            Op::Corrupt => {
                let field = params.field.as_deref().ok_or("name the field in `params.field`")?;
                let value = params.value.clone().unwrap_or_default();
                // Two fields are not the event's own, so it only gets the mark.
                let field = match field {
                    "scenario_id" if value == self.scenario.id => "quality",
                    "received_time_ns" => {
                        delivery.at_ns = typed(value.clone())?;
                        "quality"
                    }
                    field => field,
                };
                let copy = self.event(&delivery).corrupted(field, value, params.quality.clone())?;
                out.push(Delivery { copy: self.keep(copy)?, ..delivery });
            }
        }
        Ok(())
    }

    fn keep(&mut self, copy: Event) -> Result<usize, String> {
        self.copies_left = self.copies_left.checked_sub(weight(&copy)).ok_or_else(|| {
            let most = self.scenario.copies_max;
            format!(
                "a schedule may make at most {most} copies of these events, and fewer of large ones"
            )
        })?;
        self.altered.push(copy);
        Ok(self.scenario.truth.len() + self.altered.len() - 1)
    }

    /// Restores receipt order, and refuses a view that knows the future.
    fn settle(&mut self, role: usize) -> Result<(), Rejected> {
        let Cow::Owned(view) = &mut self.roles[role] else { return Ok(()) };
        let mut view = std::mem::take(view);
        view.sort_by(|one, other| {
            let rank = |delivery: &Delivery| (self.event(delivery).rank(), delivery.origin);
            one.at_ns.cmp(&other.at_ns).then_with(|| rank(one).cmp(&rank(other)))
        });
        self.roles[role] = Cow::Owned(view);
        let Some(early) = self.view(role).find(|got| got.at_ns < got.event.event_time_ns) else {
            return Ok(());
        };
        Err(Rejected::new(format!(
            "{} would reach {} at {}, before it happens at {}; move it earlier by less",
            early.event.id,
            self.scenario.roles[role].id,
            show_duration(early.at_ns),
            show_duration(early.event.event_time_ns),
        )))
    }
}

/// The most copies that a schedule may make of `truth`, when each role gets one of `views`.
pub(crate) fn copies_max(truth: &[Event], views: &[Vec<Delivery>]) -> usize {
    let weights: Vec<usize> = truth.iter().map(weight).collect();
    let delivered: usize = views.iter().flatten().map(|delivery| weights[delivery.origin]).sum();
    COPIES_MAX + COPIES_PER_DELIVERY_MAX * delivered
}

/// How many copies one of `event` counts as.
fn weight(event: &Event) -> usize {
    1 + event.bytes() / COPY_BYTES
}

impl Delivery {
    fn later(self, by_ns: i64) -> Result<Self, String> {
        let at_ns = self.at_ns.checked_add(by_ns).ok_or("times end at 292 years; use less")?;
        Ok(Self { at_ns, ..self })
    }
}

impl<'a> Aim<'a> {
    fn of(fault: &'a Intervention, scenario: &Scenario) -> Self {
        match (fault.op, &fault.target.event_id) {
            (Op::Revoke, _) => Self::From(fault.params.from_ns.unwrap_or(0)),
            (Op::ClockSkew, _) => Self::Source(fault.params.source_id.as_deref()),
            (_, Some(id)) => Self::Id(id),
            _ if fault.target.is_abstract() => Self::Origins(scenario.select(&fault.target)),
            _ => Self::Everything,
        }
    }

    fn hits(&self, delivery: &Delivery, event: &Event) -> bool {
        match self {
            Self::Everything => true,
            Self::Id(id) => {
                event.id == *id || (delivery.copy != delivery.origin && event.original_id() == *id)
            }
            Self::Origins(origins) => origins.binary_search(&delivery.origin).is_ok(),
            Self::Source(source) => *source == Some(&event.source_id),
            Self::From(from_ns) => delivery.at_ns >= *from_ns,
        }
    }
}

impl Scenario {
    /// The positions of the faults in `schedule` that hit no delivery, often for a misspelt name.
    pub fn idle_faults(&self, schedule: &[Intervention]) -> Vec<usize> {
        let mut views = Views::root(self);
        (0..schedule.len()).filter(|&index| views.apply(&schedule[index]) == Ok(false)).collect()
    }

    /// The time from a true event to the next of its kind.
    pub(crate) fn gap_ns(&self, origin: usize) -> Option<i64> {
        let event = &self.truth[origin];
        let next = self.truth[origin + 1..].iter().find(|next| next.kind == event.kind)?;
        Some(next.event_time_ns.saturating_sub(event.event_time_ns))
    }

    /// The same for every true event.
    pub(crate) fn gaps_ns(&self) -> Vec<Option<i64>> {
        let mut next_ns = std::collections::BTreeMap::new();
        let gaps = self.truth.iter().rev().map(|event| {
            let next_ns = next_ns.insert(&event.kind, event.event_time_ns);
            Some(next_ns?.saturating_sub(event.event_time_ns))
        });
        let mut gaps: Vec<_> = gaps.collect();
        gaps.reverse();
        gaps
    }

    /// The positions of the true events that an abstract target picks.
    pub(crate) fn select(&self, target: &Target) -> Vec<usize> {
        let fits = |event: &Event| {
            target.kind.as_ref().is_none_or(|kind| *kind == event.kind)
                && target.source_id.as_ref().is_none_or(|source| *source == event.source_id)
                && target.payload_match.as_ref().is_none_or(|wanted| event.carries(wanted))
        };
        let all: Vec<usize> = (0..self.truth.len()).filter(|&at| fits(&self.truth[at])).collect();
        let Some(nth) = target.nth else { return all };
        let index = usize::try_from(if nth < 0 { nth + all.len() as i64 } else { nth });
        index.ok().and_then(|index| all.get(index).copied()).into_iter().collect()
    }
}
