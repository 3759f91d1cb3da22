//! A scenario: what truly happens, who may learn of it and how late, and who decides what.

use std::collections::BTreeMap;

use crewlab_source::Diagnostic;
use serde_json::{Number, Value};

use crate::event::{Event, Received};
use crate::invariant::Invariants;
use crate::random::Stream;
use crate::rule::Rule;

/// A scenario that has been read and found whole. Make one with [`Scenario::read`].
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) id: String,
    pub(crate) seed: Number,
    pub(crate) horizon_ns: i64,
    pub(crate) roles: Vec<Role>,
    /// Each role's place in `roles`, by id.
    pub(crate) views: BTreeMap<String, usize>,
    /// By time, actor and id.
    pub(crate) rules: Vec<Rule>,
    /// In canonical order.
    pub(crate) truth: Vec<Event>,
    /// Each true event's place in `truth`, by id.
    pub(crate) positions: BTreeMap<String, usize>,
    /// What each role gets when nothing goes wrong, in receipt order, past the horizon too.
    pub(crate) deliveries: Vec<Vec<Delivery>>,
    /// The most copies of events that one schedule may make.
    pub(crate) copies_max: usize,
    /// The ids of the invariants to check, and those that the file itself declares.
    pub(crate) listed: Vec<String>,
    pub(crate) declared: Invariants,
    /// The file with its defaults filled in and its durations as integers, in canonical JSON.
    pub(crate) document: String,
    /// The clock, as a trace states it.
    pub(crate) clock_end: Value,
    pub(crate) doubts: Vec<Diagnostic>,
}

/// An observer, and the channel by which it learns of events.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Role {
    /// The role's name.
    pub id: String,
    /// The labels that it may see; `*` stands for all.
    pub(crate) visibility: Vec<String>,
    pub(crate) latency_ns: i64,
    pub(crate) jitter_ns: i64,
    pub(crate) drop_probability: f64,
    pub(crate) is_fifo: bool,
}

/// A stretch of event times, both ends included, whose events are lost.
#[derive(Clone, Debug)]
pub(crate) struct Outage {
    pub(crate) from_ns: i64,
    pub(crate) to_ns: i64,
    pub(crate) source_id: Option<String>,
    pub(crate) roles: Vec<String>,
}

impl Scenario {
    /// The scenario's name.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The last instant of a run.
    pub fn horizon_ns(&self) -> i64 {
        self.horizon_ns
    }

    /// The roles, as declared.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// The rules, in the order in which they decide.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// What truly happens up to the horizon: by time, then priority, then id.
    pub fn truth(&self) -> &[Event] {
        &self.truth
    }

    /// Warnings about what the file holds and a run ignores, such as a misspelt key.
    pub fn doubts(&self) -> &[Diagnostic] {
        &self.doubts
    }

    /// The scenario as one JSON document, which [`Scenario::read`] reads back.
    pub fn to_json(&self) -> &str {
        &self.document
    }

    pub(crate) fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    pub(crate) fn view_of(&self, role: &str) -> Option<usize> {
        self.views.get(role).copied()
    }

    /// A true event, received the instant it happens.
    pub(crate) fn at_once(&self, origin: usize) -> Received<'_> {
        let event = &self.truth[origin];
        Received { event, at_ns: event.event_time_ns, origin }
    }

    /// What someone who missed nothing would know at `at_ns`.
    pub(crate) fn truth_as_of(&self, at_ns: i64) -> impl Iterator<Item = Received<'_>> + Clone {
        let count = self.truth.partition_point(|event| event.event_time_ns <= at_ns);
        (0..count).map(|origin| self.at_once(origin))
    }

    /// What reaches `role` before any fault, in receipt order.
    pub(crate) fn deliver(&self, role: &Role, outages: &[Outage]) -> Vec<Delivery> {
        let mut deliveries: Vec<Delivery> = Vec::new();
        for (origin, event) in self.truth.iter().enumerate() {
            if !role.may_see(event) || outages.iter().any(|outage| outage.silences(role, event)) {
                continue;
            }
            let Some(lag_ns) = self.lag_ns(role, event) else { continue };
            let ahead = deliveries.last().filter(|_| role.is_fifo);
            let at_ns = event.event_time_ns.saturating_add(lag_ns);
            let at_ns = ahead.map_or(at_ns, |ahead| at_ns.max(ahead.at_ns));
            deliveries.push(Delivery { at_ns, origin, copy: origin });
        }
        deliveries.sort_by_key(|delivery| delivery.at_ns);
        deliveries
    }

    /// `None` if the channel loses the event.
    fn lag_ns(&self, role: &Role, event: &Event) -> Option<i64> {
        if role.jitter_ns == 0 && role.drop_probability == 0.0 {
            return Some(role.latency_ns);
        }
        let mut stream = Stream::new(&self.seed, format_args!("deliver/{}/{}", role.id, event.id));
        let arrives = stream.float() >= role.drop_probability;
        let jitter_ns = stream.below(role.jitter_ns as u64 + 1) as i64;
        arrives.then_some(role.latency_ns.saturating_add(jitter_ns))
    }
}

impl Role {
    /// Whether the role holds every label of `event`.
    pub fn may_see(&self, event: &Event) -> bool {
        self.sees_all() || event.policy_labels.iter().all(|label| self.visibility.contains(label))
    }

    pub(crate) fn sees_all(&self) -> bool {
        self.visibility.iter().any(|label| label == "*")
    }
}

impl Outage {
    pub(crate) fn silences(&self, role: &Role, event: &Event) -> bool {
        (self.from_ns..=self.to_ns).contains(&event.event_time_ns)
            && self.source_id.as_ref().is_none_or(|source| *source == event.source_id)
            && (self.roles.is_empty() || self.roles.contains(&role.id))
    }
}

/// One arrival. It is a few integers, so that a run can copy a view and leave the events alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Delivery {
    pub(crate) at_ns: i64,
    /// The true event's position.
    pub(crate) origin: usize,
    /// What arrives: `origin`, or a number past the truth's end for a copy that a fault made.
    pub(crate) copy: usize,
}
