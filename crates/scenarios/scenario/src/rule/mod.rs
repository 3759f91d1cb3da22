//! Decision rules: the `when` language, and what it says of the events that a role knows.

pub(crate) mod arrivals;
mod parse;
pub(crate) mod tally;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde_json::Value;

use crate::event::{ACKNOWLEDGES, CORRECTION, Event, Received};
use crate::field::{Field, Scalar};

pub(crate) use parse::parse;

/// One choice between two options, made once, on what one role knows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// The rule's name.
    pub id: String,
    /// Who decides.
    pub actor: String,
    /// The role through whose view the actor decides.
    pub role: String,
    /// When the choice is made.
    pub at_ns: i64,
    /// How far back, by receipt time, the rule looks.
    pub window_ns: i64,
    /// The condition as it was written.
    pub when: String,
    /// The option if the condition holds.
    pub then: String,
    /// The option if it does not.
    pub otherwise: String,
    pub(crate) condition: Condition,
    /// The position of `role` among the scenario's roles.
    pub(crate) view: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Any(Vec<Condition>),
    All(Vec<Condition>),
    Not(Box<Condition>),
    Test(Call, Option<(Comparator, Value)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) function: Function,
    pub(crate) filters: Vec<Filter>,
    /// What each flag demands: `true` for `corrected`, `false` for `not_corrected`.
    pub(crate) flags: Vec<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Function {
    Count,
    Exists,
    Acknowledged {
        ack_kind: String,
        within_ns: Option<i64>,
    },
    /// Whether the match that was received last passes this test. With none, its field is null.
    Last(Box<Filter>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Filter {
    pub(crate) field: Field,
    pub(crate) comparator: Comparator,
    pub(crate) literal: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Rule {
    /// The first receipt time inside the window.
    pub fn window_start_ns(&self) -> i64 {
        self.at_ns.saturating_sub(self.window_ns)
    }

    /// The id of the event that records this rule's decision.
    pub fn decision_id(&self) -> String {
        format!("decision:{}:{}", self.actor, self.id)
    }

    /// The option that follows from whether the condition `holds`.
    pub fn option(&self, holds: bool) -> &str {
        if holds { &self.then } else { &self.otherwise }
    }

    /// Whether the condition holds for a role that knows `known`.
    pub(crate) fn holds<'a>(&self, known: impl Iterator<Item = Received<'a>> + Clone) -> bool {
        self.condition.holds(&|call| call.value(known.clone(), self.window_start_ns()))
    }

    /// Whether `event` could bear on the condition, whenever it came and whatever its payload.
    pub fn reads(&self, event: &Event) -> bool {
        self.condition.reads(event)
    }

    pub(crate) fn calls(&self) -> Vec<&Call> {
        self.condition.tests().into_iter().map(|(call, _)| call).collect()
    }

    /// Whether the order of arrivals can change its answer.
    pub(crate) fn sees_order(&self) -> bool {
        self.calls().iter().any(|call| call.last().is_some())
    }

    /// The kinds that WORLDLINE takes the rule to depend on.
    pub(crate) fn dependency_kinds(&self) -> BTreeSet<&str> {
        let calls = self.calls();
        let mut kinds: BTreeSet<&str> =
            calls.iter().flat_map(|call| call.kinds().chain(call.ack_kind())).collect();
        if !kinds.is_empty() || calls.iter().any(|call| !call.flags.is_empty()) {
            kinds.insert(CORRECTION);
        }
        kinds
    }

    /// The receipt times at which an event starts to count differently, in order.
    pub(crate) fn cuts(&self) -> Vec<i64> {
        let mut cuts = BTreeSet::from([self.window_start_ns(), self.at_ns.saturating_add(1)]);
        let filters = self.calls().into_iter().flat_map(Call::tests);
        for filter in filters.filter(|filter| filter.field == Field::ReceivedTime) {
            let floor = || filter.literal.as_f64().map(|time| time.floor() as i64);
            if let Some(time) = filter.literal.as_i64().or_else(floor) {
                cuts.extend([time, time.saturating_add(1)]);
            }
        }
        cuts.into_iter().collect()
    }
}

impl Condition {
    fn holds(&self, value_of: &impl Fn(&Call) -> Scalar<'static>) -> bool {
        match self {
            Self::Any(parts) => parts.iter().any(|part| part.holds(value_of)),
            Self::All(parts) => parts.iter().all(|part| part.holds(value_of)),
            Self::Not(part) => !part.holds(value_of),
            Self::Test(call, comparison) => passes(value_of(call), comparison.as_ref()),
        }
    }

    fn reads(&self, event: &Event) -> bool {
        match self {
            Self::Any(parts) | Self::All(parts) => parts.iter().any(|part| part.reads(event)),
            Self::Not(part) => part.reads(event),
            Self::Test(call, _) => call.may_count(event) || call.follows_links_of(event),
        }
    }

    /// Each call, with what it is compared with.
    pub(crate) fn tests(&self) -> Vec<(&Call, Option<&(Comparator, Value)>)> {
        match self {
            Self::Any(parts) | Self::All(parts) => parts.iter().flat_map(Self::tests).collect(),
            Self::Not(part) => part.tests(),
            Self::Test(call, comparison) => vec![(call, comparison.as_ref())],
        }
    }
}

/// Whether a call's value passes its comparison or, standing alone, is true.
pub(crate) fn passes(value: Scalar<'_>, comparison: Option<&(Comparator, Value)>) -> bool {
    match comparison {
        Some((comparator, number)) => comparator.holds(value, number.into()),
        None => !matches!(value, Scalar::Bool(false) | Scalar::Integer(0)),
    }
}

impl Call {
    fn value<'a>(
        &self,
        known: impl Iterator<Item = Received<'a>> + Clone,
        window_start_ns: i64,
    ) -> Scalar<'static> {
        let corrected = if self.flags.is_empty() { Vec::new() } else { corrected(known.clone()) };
        let mut matches = known.clone().filter(|received| {
            received.at_ns >= window_start_ns
                && self.filters_pass(*received)
                && self.flags.iter().all(|&flag| flag == names(&corrected, &received.event.id))
        });
        match &self.function {
            Function::Last(test) => {
                Scalar::Bool(test.passes_or_null(matches.max_by_key(|got| got.place())))
            }
            Function::Count => Scalar::Integer(matches.count() as i128),
            Function::Exists => Scalar::Bool(matches.next().is_some()),
            Function::Acknowledged { .. } => {
                let acks = self.acknowledgements(known);
                let mut matches = matches.peekable();
                let any = matches.peek().is_some();
                Scalar::Bool(any && matches.all(|one| self.is_acknowledged(one.event, &acks)))
            }
        }
    }

    /// For `last`, the test of that event.
    pub(crate) fn last(&self) -> Option<&Filter> {
        if let Function::Last(test) = &self.function { Some(test) } else { None }
    }

    /// Every test that it makes of a field.
    pub(crate) fn tests(&self) -> impl Iterator<Item = &Filter> {
        self.filters.iter().chain(self.last())
    }

    pub(crate) fn filters_pass(&self, received: Received<'_>) -> bool {
        self.filters.iter().all(|filter| filter.passes(received))
    }

    /// The id that each acknowledgement names and its event time, sorted.
    pub(crate) fn acknowledgements<'a>(
        &self,
        known: impl Iterator<Item = Received<'a>>,
    ) -> Vec<(Cow<'a, str>, i64)> {
        let mut acks: Vec<_> = known
            .filter(|ack| Some(&*ack.event.kind) == self.ack_kind())
            .filter_map(|ack| Some((ack.event.link(ACKNOWLEDGES)?, ack.event.event_time_ns)))
            .collect();
        acks.sort_unstable();
        acks
    }

    pub(crate) fn is_acknowledged(&self, event: &Event, acks: &[(Cow<'_, str>, i64)]) -> bool {
        let Function::Acknowledged { within_ns, .. } = self.function else { return false };
        let sent = (&*event.id, event.event_time_ns);
        let first = acks.partition_point(|(id, at_ns)| (&**id, *at_ns) < sent);
        acks.get(first).is_some_and(|(id, at_ns)| {
            *id == sent.0 && within_ns.is_none_or(|limit| at_ns.saturating_sub(sent.1) <= limit)
        })
    }

    pub(crate) fn ack_kind(&self) -> Option<&str> {
        match &self.function {
            Function::Acknowledged { ack_kind, .. } => Some(ack_kind),
            _ => None,
        }
    }

    /// The kinds that its `kind =` filters name.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &str> {
        self.filters
            .iter()
            .filter(|filter| filter.field == Field::Kind && filter.comparator == Comparator::Equal)
            .filter_map(|filter| filter.literal.as_str())
    }

    /// Whether `event` passes the filters on what it is, as against its id, payload and arrival.
    pub(crate) fn may_count(&self, event: &Event) -> bool {
        let fixed = [Field::Kind, Field::Source, Field::EventTime, Field::Priority, Field::Unit];
        let received = Received { event, at_ns: event.event_time_ns, origin: 0 };
        self.filters.iter().all(|filter| !fixed.contains(&filter.field) || filter.passes(received))
    }

    /// Whether `event` is a correction or an acknowledgement that this call looks at.
    pub(crate) fn follows_links_of(&self, event: &Event) -> bool {
        (event.kind == CORRECTION && !self.flags.is_empty())
            || Some(&*event.kind) == self.ack_kind()
    }
}

/// The ids that the corrections among `known` name, sorted.
pub(crate) fn corrected<'a>(known: impl Iterator<Item = Received<'a>>) -> Vec<Cow<'a, str>> {
    let mut ids: Vec<_> = known.filter_map(|received| received.event.corrects()).collect();
    ids.sort_unstable();
    ids
}

/// Whether the sorted `ids` hold `id`.
pub(crate) fn names(ids: &[Cow<'_, str>], id: &str) -> bool {
    ids.binary_search_by(|named| (**named).cmp(id)).is_ok()
}

impl Filter {
    pub(crate) fn is(field: Field, literal: impl Into<Value>) -> Self {
        Self { field, comparator: Comparator::Equal, literal: literal.into() }
    }

    pub(crate) fn passes(&self, received: Received<'_>) -> bool {
        self.comparator.holds(self.field.of(received), (&self.literal).into())
    }

    /// As [`passes`](Self::passes), where every field of no event is null.
    pub(crate) fn passes_or_null(&self, received: Option<Received<'_>>) -> bool {
        let value = received.map_or(Scalar::Null, |received| self.field.of(received));
        self.comparator.holds(value, (&self.literal).into())
    }
}

impl Comparator {
    pub(crate) fn holds(self, left: Scalar<'_>, right: Scalar<'_>) -> bool {
        match self {
            Self::Equal => left.equals(right),
            Self::Unequal => !left.equals(right),
            Self::Less => left.order(right).is_some_and(Ordering::is_lt),
            Self::AtMost => left.order(right).is_some_and(Ordering::is_le),
            Self::Greater => left.order(right).is_some_and(Ordering::is_gt),
            Self::AtLeast => left.order(right).is_some_and(Ordering::is_ge),
        }
    }
}
